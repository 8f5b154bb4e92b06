import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { open, sees, step, workspace } from '../../../flows/shop.ts';
import { onDrivers } from '../../../support/drivers.ts';
import { useFullChromium } from '../../../support/headless-shell.ts';
import { eventually } from '../../../support/wait.ts';

useFullChromium();

onDrivers(['chromium'], 'attaching', (app) => {
  it('has no spaces and no Little Arc', async () => {
    await app.fails('unsupported', 'list_spaces');
    await app.fails('unsupported', 'focus_space', { space: 'Agent' });
    await app.fails('unsupported', 'open_url', { url: app.site.origin, little_arc: true });
    assert.equal((await app.ok('arc_status')).isolation, 'shared-window');
    const [{ location, space }] = (await app.ok('list_tabs')).tabs;
    assert.deepEqual([location, space], ['unpinned', null]);
  });

  it('saves a download in the state folder', async () => {
    const headers = { 'content-disposition': 'attachment; filename="report.csv"' };
    await app.open(`<a href="${app.site.file('a,b\n', 'text/csv', { headers })}">Export</a>`);
    const { download } = await app.ok('click', { selector: 'a' });
    assert.ok(download.path.startsWith(join(app.server.stateDir, 'downloads')), download.path);
  });

  it('does not guess which of two windows the person is looking at', async () => {
    const first = await app.personOpens('<p>First</p>');
    const second = await app.browser.person.openWindow(app.site.page('<p>Second</p>'));
    assert.match((await app.fails('no_target_tab', 'get_page_content')).error, /2 windows.*tab_id/);
    const { available, resolvesTo } = await app.ok('arc_status');
    assert.deepEqual([available, resolvesTo.readOnly.tab], [true, null]);
    assert.match(resolvesTo.readOnly.reason, /2 windows/);

    await app.browser.person.minimizeWindowOf(second);
    await eventually(async () => (await app.call('get_current_tab')).id === first);
  });

  it('knows the selected one among tabs with one address and title, in any window', async () => {
    const html = '<title>Same</title>';
    const twins = [];
    for (let count = 0; count < 4; count++) twins.push(await app.personOpens(html, { path: '/same' }));
    const alone = await app.browser.person.openWindow(`${app.site.origin}/same`);
    await app.until("document.title === 'Same'", alone);
    for (const [index, id] of twins.entries()) {
      await app.browser.person.selectTab(id);
      const active = (await app.ok('list_tabs')).tabs.filter((tab) => tab.isActive);
      const places = Object.fromEntries(active.map((tab) => [tab.id, tab.tabIndex]));
      assert.deepEqual(places, { [id]: index + 2, [alone]: 1 });
    }
    assert.ok((await app.browser.state()).tabs.every((tab) => !tab.attached));
  });

  it("keeps a flow's pop-up and cookies when its opener closes, and leaves nothing of the flow behind", async () => {
    const space = workspace();
    const server = await app.startServer(space.env);
    const before = await app.tabIds();
    const receipt = app.site.page('<p>Receipt</p>');
    const shop = app.site.page(`<a href="${receipt}" target="_blank">Pay</a>`, { headers: { 'set-cookie': 'cart=1' } });
    const pay = step('click', { selector: 'a' }, { opensTab: true });
    const later = open(app.site.page('<p>Later</p>', { path: '/later' }));
    space.write('pay', [open(shop), pay, step('close_tab', {}, { tab: 1 }), sees('Receipt'), step('close_tab'), later]);
    const run = await server.ok('run_flows', { names: ['pay'] });
    assert.equal(run.status, 'passed', run.text);
    assert.equal(app.site.requestsTo('/later')[0].headers.cookie, 'cart=1');
    assert.deepEqual(await app.tabIds(), before);
    await eventually(async () => (await app.browser.state()).contexts.length === 0);
  });

  it('neither touches nor waits for a tab that no call names', async () => {
    const { other } = app.site;
    const stuck = other.hanging();
    const frozen = await app.browser.person.openTab(
      other.page(`<script>const request = new XMLHttpRequest(); request.open('GET', '${stuck}', false); request.send()
      </script>`),
    );
    await eventually(() => other.requestsTo(new URL(stuck).pathname).length);
    const server = await app.startServer();
    const inTime = { timeout: 10_000 };
    assert.ok((await server.ok('list_tabs', {}, inTime)).tabs.some((tab) => tab.id === frozen));
    await server.ok('open_url', { url: app.site.page('<p>Ours</p>') }, inTime);
    assert.equal((await server.ok('get_page_content', {}, inTime)).text, 'Ours');
    const { tabs } = await app.browser.state();
    assert.equal(tabs.find((tab) => tab.id === frozen).attached, false);
  });
});
