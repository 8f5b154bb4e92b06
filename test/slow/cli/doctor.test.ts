import assert from 'node:assert/strict';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { startArc } from '../../support/arc/index.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { runCli, tempFolder } from '../../support/server.ts';
import { deadOrigin, startSite } from '../../support/site.ts';
import { doctor } from './doctor-report.ts';

useFullChromium();

describe('doctor', () => {
  it('works a real Chromium with --live, and prints no home folder or token', async () => {
    const home = tempFolder();
    const env = { HOME: home, ARC_MCP_STATE_DIR: join(home, 'state'), ARC_MCP_TOKEN: 'private-token' };
    const { exitCode, stdout } = await runCli(['doctor', '--live'], { env });
    assert.equal(exitCode, 0, stdout);
    for (const row of [/^ok +state folder +~\/state$/m, /^ok +acting .*real input/m, /^ok +call time +[\d.]+ ms/m]) {
      assert.match(stdout, row);
    }
    assert.doesNotMatch(stdout, new RegExp(`${home}|private-token`));
  });

  it('names every fault in one run', async () => {
    const folder = tempFolder();
    writeFileSync(join(folder, 'file'), '');
    const oldNode = join(folder, 'old.cjs');
    writeFileSync(oldNode, "Object.defineProperty(process.versions, 'node', { value: '20.9.0' });");
    const env = {
      NODE_OPTIONS: `--require ${oldNode}`,
      ARC_MCP_WINDOW: 'wide',
      ARC_MCP_SECRETS: join(folder, 'absent.env'),
      ARC_MCP_OAUTH_ISSUER: await deadOrigin(),
      ARC_MCP_READONLY: '1',
      ARC_MCP_STATE_DIR: join(folder, 'file'),
      ARC_MCP_CHROMIUM: '/usr/bin/false',
    };
    const { named, text } = await doctor(env, '--live');
    assert.deepEqual(named('fail'), ['node', 'settings', 'settings', 'settings', 'state folder', 'browser']);
    assert.deepEqual(named('untried'), ['live']);
    for (const cause of ['ARC_MCP_WINDOW', 'absent.env', 'ARC_MCP_PUBLIC_URL', 'READONLY is not', 'did not start']) {
      assert.ok(text.includes(cause), cause);
    }
  });

  it('prints the fix under a state folder that others can write, and under a dead port', async () => {
    const stateDir = tempFolder();
    chmodSync(stateDir, 0o777);
    const env = { ARC_MCP_STATE_DIR: stateDir, ARC_MCP_CDP_URL: await deadOrigin() };
    const { exitCode, stdout } = await runCli(['doctor'], { env });
    assert.equal(exitCode, 1);
    assert.match(stdout, /^FAIL +state folder .*\n +Fix: .*chmod 700.*\nFAIL +browser .*\n +Fix: .*debugging-port/m);
  });
});

describe('doctor on Arc', () => {
  let arc;
  let site;
  let start;
  const view = async () => {
    const { tabs, windows, frontmost } = await arc.state();
    return { tabs, frontmost, windows: windows.toSorted((one, other) => one.id.localeCompare(other.id)) };
  };
  before(async () => {
    [arc, site] = await Promise.all([startArc({ spaces: ['Private space', 'Agent'] }), startSite()]);
    await arc.person.openTab(site.page('<title>Private inbox</title>', { path: '/private-mail' }));
    await arc.person.openWindow();
    await arc.person.openTab(site.page('<title>Private diary</title>', { path: '/private-diary' }));
    start = await view();
  });
  afterEach(() => arc.set({ permission: 'granted', backgroundTabsHang: false, javascriptSwitchOff: false }));
  after(async () => {
    await arc.stop();
    site.stop();
  });

  async function live(env = {}) {
    const report = await doctor({ ...arc.env, ...env }, '--live');
    assert.deepEqual(await view(), start);
    assert.doesNotMatch(report.text, new RegExp(['private', ...start.tabs.map(({ id }) => id)].join('|'), 'i'));
    return report;
  }

  it('tries each assumption, leaves Arc as it was, and tells nothing of the person', async () => {
    const { named, text } = await live();
    assert.deepEqual([named('fail'), named('note'), named('untried')], [[], [], ['left alone']], text);
    for (const name of ['worker', 'addressing by id', 'hidden tabs', 'restoring the selection', 'call time']) {
      assert.ok(named('ok').includes(name), name);
    }
  });

  it('finds that hidden tabs hang, names the way out, and still tries the rest', async () => {
    await arc.set({ backgroundTabsHang: true });
    const { named, check, text } = await live();
    assert.deepEqual(named('fail'), ['hidden tabs'], text);
    assert.match(check('hidden tabs').fix, /ARC_MCP_WINDOW=dedicated/);
    assert.equal(check('acting').status, 'ok');
  });

  it('finds that scripts are switched off', async () => {
    await arc.set({ javascriptSwitchOff: true });
    assert.match((await live()).check('hidden tabs').detail, /Allow JavaScript from Apple Events/);
  });

  it('keeps to the guardrails', async () => {
    const { named, check } = await live({ ARC_MCP_READ_ONLY: '1' });
    assert.deepEqual(named('fail'), ['opening']);
    assert.match(check('opening').detail, /ARC_MCP_READ_ONLY/);
  });

  it('tells a refused permission from a dead port and a missing space', async () => {
    const env = { ...arc.env, ARC_MCP_SPACE: 'Absent', ARC_MCP_CDP_URL: await deadOrigin() };
    const permitted = await doctor(env);
    assert.deepEqual([permitted.named('fail'), permitted.named('note')], [['devtools'], ['space']]);
    await arc.set({ permission: 'refused' });
    const refused = await doctor(env);
    assert.deepEqual(refused.named('fail'), ['permission']);
    assert.match(refused.check('permission').fix, /Automation/);
  });

  it('passes in the dedicated window where hidden tabs hang', async () => {
    await arc.set({ backgroundTabsHang: true });
    const { named, text } = await doctor({ ...arc.env, ARC_MCP_WINDOW: 'dedicated' }, '--live');
    assert.deepEqual(named('fail'), [], text);
  });

  it('does not take a page that is still loading for one that runs no script', async (test) => {
    // Once doctor has read the title and selects the tab, the page starts loading, and stops when doctor asks about it.
    let isStalled;
    const stop = arc.onEvent(async ({ name, tabId }) => {
      if (name === 'select' && isStalled === false) {
        isStalled = true;
        await arc.evaluate(tabId, `document.body.insertAdjacentHTML('beforeend', '<iframe src="/never"></iframe>')`);
      } else if (name === 'loading' && isStalled) {
        stop();
        await arc.evaluate(tabId, `document.querySelector('iframe').remove()`);
      } else if (name === 'tabs.title') isStalled ??= false;
    });
    test.after(stop);
    const { named, text } = await doctor({ ...arc.env, ARC_MCP_WINDOW: 'dedicated' }, '--live');
    assert.deepEqual([isStalled, named('fail')], [true, []], text);
  });

  it('does not launch Arc', async () => {
    await arc.person.quit();
    assert.deepEqual((await doctor(arc.env, '--live')).named('fail'), ['browser']);
    assert.equal((await arc.state()).running, false);
  });
});
