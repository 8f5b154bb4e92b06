import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { startChrome } from '../../support/chrome/index.ts';
import { fakePlatform, runCli, startServer, tempFolder } from '../../support/server.ts';

async function start(test, env) {
  const server = await startServer({ ...env, ARC_MCP_BROWSER: 'default' });
  test.after(() => server.stop());
  return server;
}

/** The details of doctor's checks that have this name. */
async function doctorSays(name: string, env) {
  const { checks } = JSON.parse((await runCli(['doctor', '--json'], { env })).stdout);
  return checks.filter((check) => check.name === name).map(({ detail }) => detail);
}

describe('the browsers of a Mac', () => {
  let canary;
  before(async () => {
    canary = await startChrome({ name: 'Google Chrome Canary', bundleId: 'com.google.Chrome.canary' });
  });
  after(() => canary.stop());

  it('include the default one, which is driven under its own name', async (test) => {
    const { browser, available, otherTabCount } = await (await start(test, canary.env)).ok('arc_status');
    assert.deepEqual([browser, available, otherTabCount], ['chrome', true, 1]);
  });

  it('are found by doctor, with what each needs, and none is sent an event', async () => {
    canary.resetCounts();
    const env = { ...canary.env, ARC_MCP_BROWSER: 'chromium', ARC_MCP_CHROMIUM: '/usr/bin/false' };
    const [line, ...others] = await doctorSays('installed', env);
    assert.match(line, /ARC_MCP_BROWSER=chrome and ARC_MCP_APP="Google Chrome Canary".*View > Developer/);
    assert.deepEqual([others, canary.counts().events], [[], 0]);
  });

  it('are listed in the error where the default one cannot be driven', async (test) => {
    const opera = await startChrome({ name: 'Opera', bundleId: 'com.operasoftware.Opera' });
    test.after(() => opera.stop());
    const server = await start(test, opera.env);
    const listing = /com\.operasoftware\.Opera.*arc, chrome, brave, edge, vivaldi, dia, safari or chromium/;
    assert.match((await server.fails('browser_unavailable', 'open_url', { url: 'about:blank' })).error, listing);
    assert.match((await server.ok('arc_status')).problem.error, listing);
    assert.match((await doctorSays('browser', { ...opera.env, ARC_MCP_BROWSER: 'default' }))[0], listing);
  });
});

describe('the browsers of other systems', () => {
  /** A system on which the one program prints the text. The user data folder is empty, so no port is tried. */
  function systemWhere(platform: string, program: string, prints: string) {
    const PATH = tempFolder();
    writeFileSync(join(PATH, program), `#!/bin/sh\nprintf '${prints}'`, { mode: 0o755 });
    return { ...fakePlatform(platform), PATH, HOME: tempFolder(), ARC_MCP_USER_DATA_DIR: tempFolder() };
  }

  it("include the desktop's default on Linux", async (test) => {
    const statusWith = async (id) => (await start(test, systemWhere('linux', 'xdg-settings', id))).ok('arc_status');
    const [brave, flatpak, firefox, none] = await Promise.all(
      ['brave-browser.desktop\\n', 'com.google.Chrome.desktop', 'firefox.desktop', ''].map(statusWith),
    );
    assert.deepEqual([brave.browser, flatpak.browser], ['brave', 'chrome']);
    assert.match(firefox.problem.error, /is firefox,.*one of chrome, brave, edge, vivaldi or chromium/);
    assert.match(none.problem.error, /did not say/);
  });

  it('are reported by doctor with the switch to turn on, in words for the person', async () => {
    const env = { ...systemWhere('linux', 'google-chrome', ''), ARC_MCP_BROWSER: 'chrome' };
    const { stdout } = await runCli(['doctor'], { env });
    assert.match(stdout, /^FAIL +browser .*remote debugging is off.*\n +Fix: Open chrome:.*ARC_MCP_USER_DATA_DIR/m);
    assert.doesNotMatch(stdout, /the person/);
  });

  it('are found by doctor, which reads what each needs from its files', async () => {
    const env = systemWhere('linux', 'vivaldi-stable', '');
    const switchAt = (isOn) => JSON.stringify({ devtools: { remote_debugging: { 'user-enabled': isOn } } });
    const folders = {
      'google-chrome': [switchAt(true), '156.0.1.2'],
      'BraveSoftware/Brave-Browser': [switchAt(false), '150.1.2.3'],
      'microsoft-edge': ['{ cut', '139.0.1.2'],
    };
    for (const [name, [state, version]] of Object.entries(folders)) {
      const folder = join(env.HOME, '.config', name);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, 'Local State'), state);
      writeFileSync(join(folder, 'Last Version'), version);
    }
    const launching = { ...env, ARC_MCP_CHROMIUM: '/usr/bin/false' };
    assert.deepEqual(await doctorSays('installed', launching), [
      'Google Chrome. Set ARC_MCP_BROWSER=chrome. Its remote-debugging switch is on.',
      'Brave Browser. Set ARC_MCP_BROWSER=brave. Turn on the switch at chrome://inspect/#remote-debugging.',
      'Microsoft Edge. Set ARC_MCP_BROWSER=edge. Update it from version 139 to 144 or newer, and turn on chrome://inspect/#remote-debugging.',
      'Vivaldi. Set ARC_MCP_BROWSER=vivaldi. Turn on the switch at chrome://inspect/#remote-debugging, if it is off.',
    ]);
    assert.match((await doctorSays('settings', launching)).at(-1), /ARC_MCP_USER_DATA_DIR has no effect/);
  });
});
