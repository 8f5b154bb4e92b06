import assert from 'node:assert/strict';
import { it } from 'node:test';
import { startChromium } from '../../../support/chromium.ts';
import { onDrivers } from '../../../support/drivers.ts';
import { useFullChromium } from '../../../support/headless-shell.ts';

useFullChromium();

const COUNTER = '<button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>';

onDrivers(['arc with DevTools'], 'matching tabs to targets', (app) => {
  it('reports the tab that a link opens with no opener', async () => {
    for (const args of [{ modifiers: ['ControlOrMeta'] }, { button: 'middle' }]) {
      const url = app.site.page('<title>Next</title>');
      await app.open(`<a href="${url}">Next</a>`);
      const { newTab } = await app.ok('click', { selector: 'a', ...args });
      assert.equal(await app.read('location.href', newTab?.id), url);
    }
  });

  it('tells tabs with one URL apart, and makes no target of its own', async () => {
    const theirs = await app.personOpens(COUNTER, { path: '/same' });
    const first = (await app.open(COUNTER, { path: '/same' })).tab.id;
    const second = (await app.open(COUNTER, { path: '/same' })).tab.id;
    for (const tab_id of [first, second, second]) {
      assert.equal((await app.ok('click', { selector: 'button', tab_id })).trusted, true);
    }
    assert.deepEqual(await Promise.all([theirs, first, second].map((id) => app.read('clicks', id))), [0, 1, 2]);
    assert.deepEqual(await app.browser.strayTargets(), []);
    assert.equal((await app.browser.state()).windows[0].activeTabId, theirs);
    assert.equal((await app.ok('arc_status')).devtools.connected, true);
  });

  it("carries on with Apple Events when the port is another browser's", async (test) => {
    const otherBrowser = await startChromium();
    test.after(() => otherBrowser.stop());
    const url = app.site.page(COUNTER);
    const sameUrlTab = await otherBrowser.person.openTab(url);
    const server = await app.startServer({ ARC_MCP_CDP_URL: otherBrowser.env.ARC_MCP_CDP_URL });
    const { tab } = await server.ok('open_url', { url });
    assert.equal((await server.ok('click', { selector: 'button' })).trusted, false);
    assert.deepEqual([await app.read('clicks', tab.id), await otherBrowser.evaluate(sameUrlTab, 'clicks')], [1, 0]);
    const { devtools } = await server.ok('arc_status');
    assert.ok(!devtools.connected && devtools.problem);
  });
});
