import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';

useFullChromium();

/** The browser's own console keeps this many messages, with or without DevTools. */
const KEPT_BY_BROWSER = 1_000;

onDrivers(['chromium'], 'a DevTools session', (app) => {
  it('keeps no object alive that a tab logs or throws, in any frame', async () => {
    const script = `<script>
      var logged = [];
      const tracked = (object) => (logged.push(new WeakRef(object)), object);
      function log() {
        for (let index = 0; index < 1200; index++) console.log(tracked({ index }));
        for (let index = 0; index < 1200; index++) reportError(tracked({ index }));
      }
      const alive = () => logged.filter((each) => each.deref()).length;
    </script>`;
    const frame = app.site.other.page(script);
    // With this toolset the tab has a second session, which records its traffic.
    const server = await app.startServer({ ARC_MCP_TOOLSETS: 'browser,testing' });
    const { tab } = await server.ok('open_url', { url: app.site.page(`${script}<iframe src="${frame}"></iframe>`) });
    const tab_id = tab.id;
    const { targetInfos } = await app.browser.send(tab_id, 'Target.getTargets');
    for (const id of [tab_id, targetInfos.find(({ url }) => url === frame).targetId]) {
      await app.read('log()', id);
      await eventually(async () => {
        await app.browser.send(id, 'HeapProfiler.collectGarbage');
        return (await app.read('alive()', id)) <= KEPT_BY_BROWSER;
      });
    }
    assert.match((await server.ok('console_messages')).text, /Uncaught/);
  });

  it("does not take the person's new tab for a pop-up that was refused", async () => {
    const url = app.site.page('<title>Terms</title>');
    const asked = app.site.route('/asked', async (_, response) => {
      await app.browser.person.openTab(url);
      response.end();
    });
    await app.open(`<a href="${url}">Terms</a>`);
    await app.ok('click', { selector: 'a', button: 'middle' });
    // Moving the pointer does not entitle a page to a pop-up.
    const next = app.site.page(
      `<p>Next</p><button onmouseenter="window.open('/other'); fetch('${asked}')">Go</button>`,
    );
    await app.ok('open_url', { url: next, new_tab: false, tab_id: app.tabId });
    const { newTab } = await app.ok('hover', { selector: 'button' });
    assert.equal(app.site.requestsTo('/asked').length, 1);
    assert.equal(newTab, undefined);
    assert.equal((await app.ok('list_tabs', { scope: 'own' })).count, 2);
  });

  it('ends no script that is within its time', async () => {
    const url = app.site.route('/working', async (_, response) => {
      await app.call('stop_loading');
      response.end();
    });
    await app.open('<p>Work</p>');
    const code = `fetch('${url}'); for (const end = Date.now() + 1000; Date.now() < end; ); return 'finished'`;
    assert.equal((await app.ok('execute_javascript', { code })).result, 'finished');
  });

  it("ends the script of a stuck frame in that frame's process", async () => {
    const frame = app.site.other.page('<button onclick="for (;;);">Spin</button>');
    await app.open(`<iframe src="${frame}"></iframe>`);
    await app.fails('outcome_unknown', 'click', { selector: 'button' });
    await app.ok('stop_loading');
    assert.match((await app.ok('snapshot')).snapshot, /button Spin/);
  });
});
