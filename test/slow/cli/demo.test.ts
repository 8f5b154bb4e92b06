import assert from 'node:assert/strict';
import { it } from 'node:test';
import { execa } from 'execa';
import { serverEnv } from '../../support/server.ts';

it('signs up in the demo', async () => {
  const options = { env: serverEnv(), extendEnv: false, timeout: 60_000 };
  const { stdout } = await execa(process.execPath, ['--import=tsx', 'examples/demo.ts'], options);
  assert.match(stdout, /^< .*Welcome, Ada Lovelace\. Your plan is Team\./m);
});
