import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { runCli, tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';
import { ownedIn } from './helpers.ts';

useFullChromium();

const [folder, faultFile] = [tempFolder(), join(tempFolder(), 'fault')];
const shared = { ARC_MCP_STATE_DIR: folder, ARC_MCP_TOOLSETS: 'browser,testing' };
const env = { ...shared, NODE_OPTIONS: `--import=${new URL('disk-fault.js', import.meta.url)}`, DISK_FAULT: faultFile };
const breakDisk = (code: string) => writeFileSync(faultFile, code);
const mendDisk = () => rmSync(faultFile, { force: true });
const FAULTS = {
  EROFS: /read-only.*writable/,
  EACCES: /permission is denied.*writable/,
  ENOSPC: /full.*Free some space/,
};

function assertExplains(message: string, code: string, variable: string) {
  assert.ok(message.includes(`The folder ${folder}`) && message.includes(variable), message);
  assert.match(message, FAULTS[code]);
}

onDrivers(
  ['chromium'],
  'a state folder that cannot be written',
  (app) => {
    afterEach(mendDisk);

    function saveFlow(name: string, url = app.site.page('<p>Work</p>'), text = 'Work') {
      const steps = [
        { tool: 'open_url', args: { url } },
        { tool: 'expect', args: { text, timeout_ms: 0 } },
      ];
      return app.call('flow', { action: 'save', name, steps, confirm: true });
    }

    for (const code of Object.keys(FAULTS)) {
      it(`is named with its remedy, and keeps what it had (${code})`, async () => {
        await saveFlow('kept');
        const { runId } = await app.ok('run_flows', { names: ['kept'] });
        const contents = () => readdirSync(folder, { recursive: true }).sort();
        const before = contents();
        breakDisk(code);

        assertExplains((await app.open('<p>Work</p>')).note, code, 'ARC_MCP_STATE_DIR');
        assert.equal((await app.ok('close_own_tabs')).closed, 1);
        assertExplains((await saveFlow('new')).error, code, 'ARC_MCP_FLOWS_DIR');
        const set = await app.fails('invalid_file', 'environment', { action: 'set', name: 'staging' });
        assertExplains(set.error, code, 'ARC_MCP_FLOWS_DIR');
        assertExplains((await app.fails('invalid_file', 'run_flows')).error, code, 'ARC_MCP_STATE_DIR');
        assertExplains((await runCli(['bug', 'keygen'], { env })).stderr, code, 'ARC_MCP_STATE_DIR');

        assert.deepEqual(contents(), before);
        assert.equal((await app.ok('runs', { action: 'get' })).runId, runId);
      });
    }

    it('ends a run during which the disk fills, and saves it once there is room', async () => {
      const fillsTheDisk = app.site.route('/fills', (_, response) => {
        breakDisk('ENOSPC');
        response.end('Work');
      });
      await saveFlow('fills', fillsTheDisk, 'Absent');
      const { runId, status, problem, results } = await app.ok('run_flows', { names: ['fills'], timeout_ms: 15_000 });
      assert.deepEqual([status, results[0].failure.code], ['failed', 'expectation_failed']);
      assert.equal(results[0].failure.evidence, undefined);
      assertExplains(problem, 'ENOSPC', 'ARC_MCP_STATE_DIR');

      const other = await app.startServer(shared);
      const seenByOther = () => other.ok('runs', { action: 'get', run_id: runId });
      assert.equal((await seenByOther()).status, 'cancelled');
      mendDisk();
      await eventually(async () => (await seenByOther()).status === 'failed');
      assert.match((await seenByOther()).problem, /evidence of a failure was not saved/);
    });

    it('reports a download where the browser put it', async () => {
      await app.open(`<a href="${app.site.file('Total', 'text/csv')}" download="report.csv">Export</a>`);
      breakDisk('EROFS');
      const { download } = await app.ok('click', { selector: 'a' });
      assert.equal(readFileSync(download.path, 'utf8'), 'Total');
      rmSync(download.path);
    });

    it('takes no empty folder for the newest run', async () => {
      await saveFlow('kept');
      const { runId } = await app.ok('run_flows', { names: ['kept'] });
      mkdirSync(join(folder, 'runs/29991231-235959999-abcd'));
      assert.equal((await app.ok('runs', { action: 'get' })).runId, runId);
    });

    it('takes over a lock that is dated in the future', async () => {
      const lock = join(folder, 'default.chromium.tabs.json.lock');
      const tomorrow = new Date(Date.now() + 86_400_000);
      mkdirSync(lock);
      utimesSync(lock, tomorrow, tomorrow);
      const { tab, note } = await app.open('<p>Work</p>');
      assert.deepEqual([note, ownedIn(folder, 'chromium').at(-1)], [undefined, [tab.id]]);
    });
  },
  { env },
);
