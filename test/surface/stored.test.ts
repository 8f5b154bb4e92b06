import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { readSettings } from '../../src/core/settings.ts';
import { OwnershipFile } from '../../src/session/ownership-file.ts';
import { bugCli, secretsEnv, startShop } from '../bugs/shop.ts';
import { runCli, startServer, tempFolder } from '../support/server.ts';

const sample = (path: string) => fileURLToPath(new URL(`samples/${path}`, import.meta.url));
const RUN_ID = '20261226-065226398-2605';

describe('what version 0.5.0 stored', () => {
  const env = { ARC_MCP_STATE_DIR: tempFolder(), ARC_MCP_TOOLSETS: 'browser,testing', ...secretsEnv() };
  let server;
  before(async () => {
    cpSync(sample('state'), env.ARC_MCP_STATE_DIR, { recursive: true });
    server = await startServer(env);
  });
  after(() => server.stop());

  it('still tells which tabs a session left', async () => {
    const file = new OwnershipFile(readSettings({ ARC_MCP_STATE_DIR: sample('state') }), 'chromium');
    assert.deepEqual([...(await file.staleTabIds())], ['E0EBF4DA8EEDEDE60AEAEA649832EC08']);
  });

  it('still gives a run with its evidence, its key and its bug', async () => {
    const { status, environment, results } = await server.ok('runs', { action: 'get', run_id: RUN_ID });
    assert.deepEqual([status, environment, results[0].failure.failedIndex], ['failed', 'staging', 5]);
    const read = async (part) =>
      (await server.client.readResource({ uri: `arc-control://run/${RUN_ID}/${part}` })).contents[0];
    assert.match((await read('failure/0')).text, /Cart of Ada/);
    assert.equal((await read('screenshot/0')).blob, readFileSync(sample(`state/runs/${RUN_ID}/0.image`), 'base64'));
    assert.equal((await server.ok('run_flows', { idempotency_key: 'nightly-1' })).runId, RUN_ID);
    const path = join(tempFolder(), 'old.bug');
    assert.equal((await server.ok('bug', { action: 'capture', path, run_id: RUN_ID })).requests, 7);
  });

  it('still gives a whole flow, which runs in its environment', async (test) => {
    const { flow } = await server.ok('flow', { action: 'get', name: 'checkout' });
    assert.deepEqual(flow, JSON.parse(readFileSync(sample('state/flows/checkout.flow.json'), 'utf8')));
    assert.match((await server.ok('environment', { action: 'get', name: 'staging' })).text, /127\.0\.0\.1:37955/);

    const shop = await startShop(test, { isMended: true });
    const { exitCode, stdout } = await runCli(['run', '--env', 'staging', '--base-url', shop.origin], { env });
    assert.equal(exitCode, 0, stdout);
    assert.match(shop.requestsTo('/session')[0].body, /ada%40example\.com/);
  });

  it('still verifies and replays a signed bug file', async () => {
    const { verdict, failure } = await bugCli(['replay', sample('checkout.bug'), '--key', sample('bug-key.pub')]);
    assert.deepEqual([verdict, failure.fingerprint], ['reproduced', 'e27abe581491']);
  });
});
