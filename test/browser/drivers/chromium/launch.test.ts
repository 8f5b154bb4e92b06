import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { useFullChromium } from '../../../support/headless-shell.ts';
import { childrenOf, isRunning } from '../../../support/processes.ts';
import { startServer, tempFolder } from '../../../support/server.ts';
import { deadOrigin, startSite } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';

useFullChromium();

/** The promised 2 s, and room for a busy machine. */
const EXIT_MS = 4000;

describe('a Chromium that the server launches', () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site.stop());

  async function start(test, env = {}) {
    const server = await startServer(env);
    test.after(() => server.stop());
    return server;
  }

  it('starts with no tab, does the main job, and outlives its last tab', async (test) => {
    const server = await start(test);
    assert.deepEqual((await server.ok('list_tabs')).tabs, []);
    await server.fails('no_target_tab', 'get_page_content');
    const action = site.page('<h1>Thanks</h1>', { path: '/join' });
    const url = site.page(`<form method="post" action="${action}"><input name="who"><button>Join</button></form>`);
    await server.ok('open_url', { url });
    await server.ok('fill', { selector: 'input', value: 'Ada' });
    await server.ok('click', { selector: 'text=Join' });
    assert.equal((await server.ok('get_page_content')).text, 'Thanks');
    assert.equal(site.requestsTo('/join')[0].body, 'who=Ada');
    assert.equal((await server.ok('arc_status')).isolation, 'own-browser');
    await server.ok('close_tab');
    await server.ok('open_url', { url });
  });

  it("does not read a crawl's tab by default, although it is the only one", async (test) => {
    const server = await start(test, { ARC_MCP_TOOLSETS: 'browser,testing' });
    let held: ServerResponse | undefined;
    const url = site.route('/held', (_, response) => {
      held = response;
    });
    const crawl = server.ok('crawl_site', { url });
    await eventually(() => held);
    await server.fails('no_target_tab', 'get_page_content');
    held.end('Done');
    await crawl;
  });

  for (const hasProfile of [false, true]) {
    it(`stays signed in when its last tabs are closed, ${hasProfile ? 'with' : 'without'} a kept profile`, async (test) => {
      const server = await start(test, hasProfile ? { ARC_MCP_PROFILE: tempFolder() } : {});
      const cookiesSent = async () => {
        const url = site.page('<p>Account</p>');
        await server.ok('open_url', { url });
        return site.requestsTo(new URL(url).pathname)[0].headers.cookie;
      };
      const visitSetting = (cookie) =>
        server.ok('open_url', { url: site.page('<p>Done</p>', { headers: { 'set-cookie': cookie } }) });
      await visitSetting('user=ada; HttpOnly; SameSite=Strict');
      await server.ok('close_tab');
      assert.deepEqual((await server.ok('list_tabs')).tabs, []);
      assert.equal(await cookiesSent(), 'user=ada');
      await server.ok('close_own_tabs');
      assert.deepEqual(await Promise.all([cookiesSent(), cookiesSent()]), ['user=ada', 'user=ada']);
      await visitSetting('user=; Max-Age=0');
      await server.ok('close_own_tabs');
      assert.equal(await cookiesSent(), undefined);
    });
  }

  it('keeps a tab drawing while it is alone, behind another, and alone again', async (test) => {
    const server = await start(test);
    const url =
      site.page(`<button onclick="step(40)">Draw</button><a href="${site.page('<p>Help</p>')}" target="_blank">Help</a>
      <progress id="bar" max="40"></progress><output id="rounds">0</output><script>
      const step = (left) => ((bar.value = left) > 0 ? requestAnimationFrame(() => step(left - 1)) : rounds.value++);
    </script>`);
    const tab_id = (await server.ok('open_url', { url })).tab.id;
    // A tab that is not kept drawing needs a second for each frame that changes the page.
    const draws = async (round: string) => {
      await server.ok('click', { selector: 'text=Draw', tab_id });
      await server.ok('expect', { selector: 'output', text: round, tab_id, timeout_ms: 10_000 });
    };
    await draws('1');
    const { newTab } = await server.ok('click', { selector: 'text=Help', tab_id });
    assert.equal((await server.ok('list_tabs')).tabs.find((tab) => tab.isActive).id, newTab.id);
    await draws('2');
    await server.ok('close_tab', { tab_id: newTab.id });
    await draws('3');
  });

  it('leaves nothing in the temporary folder', async (test) => {
    const TMPDIR = tempFolder();
    const server = await start(test, { TMPDIR });
    await server.ok('open_url', { url: site.page('<p>Brief</p>') });
    assert.notDeepEqual(readdirSync(TMPDIR), []);
    await server.stop();
    assert.deepEqual(readdirSync(TMPDIR), []);
  });

  const endings = {
    'stdin closes': (server) => void server.stop(),
    'SIGTERM comes': (server) => process.kill(server.pid, 'SIGTERM'),
    'SIGINT comes': (server) => process.kill(server.pid, 'SIGINT'),
  };
  for (const [name, end] of Object.entries(endings)) {
    it(`is gone with the server when ${name} in the middle of a wait`, async (test) => {
      const server = await start(test);
      await server.ok('open_url', { url: site.page('<p>Busy</p>') });
      const processTree = [server.pid, ...childrenOf(server.pid)];
      assert.ok(processTree.length > 1);
      const waiting = server.call('wait_for_selector', { selector: 'table', timeout_ms: 30_000 });
      const answered = Promise.allSettled([waiting]);
      end(server);
      await eventually(() => !processTree.some(isRunning), EXIT_MS);
      await answered;
    });
  }

  it('keeps a sign-in in its profile', async (test) => {
    const env = { ARC_MCP_PROFILE: tempFolder() };
    const first = await start(test, env);
    await first.ok('open_url', { url: site.page('<p>In</p>', { headers: { 'set-cookie': 'who=ada; Max-Age=600' } }) });
    await first.stop();
    const second = await start(test, env);
    await second.ok('open_url', { url: site.page('<p>Me</p>', { path: '/me' }) });
    assert.equal(site.requestsTo('/me')[0].headers.cookie, 'who=ada');
  });

  it('launches again after a crash', async (test) => {
    const server = await start(test);
    const url = site.page('<p>Back</p>');
    await server.ok('open_url', { url });
    for (const pid of childrenOf(server.pid)) process.kill(pid, 'SIGKILL');
    await eventually(async () => !(await server.call('get_page_content')).ok);
    await server.ok('open_url', { url });
    assert.equal((await server.ok('get_page_content')).text, 'Back');
  });

  it('names the remedy when there is no browser to launch or attach to', async (test) => {
    const cases = [
      [{ ARC_MCP_CHROMIUM: join(tempFolder(), 'absent') }, /install-browser|ARC_MCP_CHROMIUM/],
      [{ ARC_MCP_CDP_URL: await deadOrigin() }, /ARC_MCP_CDP_URL/],
    ];
    for (const [env, remedy] of cases) {
      const server = await start(test, env);
      assert.match((await server.fails('browser_unavailable', 'open_url', { url: site.origin })).error, remedy);
      const { available, problem } = await server.ok('arc_status');
      assert.deepEqual([available, problem.code], [false, 'browser_unavailable']);
    }
  });
});
