import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  assertHoldsNone,
  bugCli,
  captureSteps,
  checkoutSteps,
  PLANTED,
  secretsEnv,
  startShop,
  watchPort,
} from '../bugs/shop.ts';

const RUNS = 20;

test('a checkout failure is reproduced in 20 replays of 20, with its server gone', async (t) => {
  const shop = await startShop(t);
  const { path } = await captureSteps(checkoutSteps(shop.origin), secretsEnv());
  assertHoldsNone(path, Object.values(PLANTED));
  shop.stop();
  const oldPort = await watchPort(t, shop.origin);

  for (let run = 1; run <= RUNS; run++) {
    const result = await bugCli(['replay', path]);
    assert.deepEqual(
      [result.exitCode, result.verdict, result.unrecorded],
      [0, 'reproduced', []],
      `Run ${run}: ${JSON.stringify(result)}`,
    );
    assert.match(JSON.stringify(result.failure.actual), /Something went wrong/);
  }
  assert.equal(oldPort.connections, 0);

  const mended = await startShop(t, { isMended: true });
  const live = await bugCli(['replay', path, '--base-url', mended.origin, '--secret', 'SHOP_PASSWORD'], secretsEnv());
  assert.deepEqual([live.exitCode, live.verdict], [1, 'passed']);
});
