import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { startApp } from '../../support/drivers.ts';
import { tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';
import { assertRecovers, ownedIn } from './helpers.ts';

const PRELOAD = `--import=${new URL('signal-at-write.js', import.meta.url)}`;
const isPaused = (pid) => execFileSync('ps', ['-o', 'stat=', '-p', String(pid)]).includes('T');

// These run at the same time, since two of them wait for a lock to go stale.
describe('the state folder', { concurrency: true }, () => {
  async function startPair(test, signalAtWrite) {
    const app = await startApp(test, 'chromium');
    const folder = app.server.stateDir;
    const env = { ARC_MCP_STATE_DIR: folder, NODE_OPTIONS: PRELOAD, SIGNAL_AT_WRITE: signalAtWrite };
    return { app, folder, signalledServer: await app.startServer(env), url: app.site.page('<p>Work</p>') };
  }

  it('is whole after SIGKILL in the middle of a write, and shows the tabs as stale', async (test) => {
    const { app, folder, signalledServer, url } = await startPair(test, 'SIGKILL 2');
    const { tab } = await signalledServer.ok('open_url', { url });
    await assert.rejects(signalledServer.call('open_url', { url }), /closed/);
    assert.deepEqual(ownedIn(folder, 'chromium'), [[tab.id]]);
    assert.equal((await app.ok('arc_status')).staleTabCount, 1);
    assert.equal((await app.ok('close_own_tabs', { include_stale: true })).staleClosed, 1);
    assert.deepEqual(readdirSync(folder), ['default.chromium.tabs.json']);
    await assertRecovers(app.server, app.site);
  });

  it('loses no tab when the holder of its lock is paused past the stale time', async (test) => {
    const { app, folder, signalledServer, url } = await startPair(test, 'SIGSTOP 1');
    const opening = signalledServer.ok('open_url', { url });
    await eventually(() => isPaused(signalledServer.pid));
    const meanwhile = await app.ok('open_url', { url }).finally(() => process.kill(signalledServer.pid, 'SIGCONT'));
    const ids = [meanwhile.tab.id, (await opening).tab.id];
    assert.deepEqual(ownedIn(folder, 'chromium').flat().sort(), ids.sort());
    await assertRecovers(signalledServer, app.site);
  });

  it('is named when it cannot be written, and the session carries on', async (test) => {
    const file = join(tempFolder(), 'file');
    writeFileSync(file, '');
    const app = await startApp(test, 'arc', { env: { ARC_MCP_STATE_DIR: join(file, 'state') } });
    assert.match((await app.open('<p>Work</p>')).note, /could not be written.*ARC_MCP_STATE_DIR/);
    assert.equal((await app.ok('close_own_tabs', { include_stale: true })).closed, 1);
    await assertRecovers(app.server, app.site);
  });
});
