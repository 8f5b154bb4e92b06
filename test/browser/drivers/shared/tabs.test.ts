import assert from 'node:assert/strict';
import { sharedSuite } from './suite.ts';

const COUNTER = '<title>Theirs</title><button onclick="clicks++">Pay</button><script>var clicks = 0</script>';

sharedSuite('tabs', (app, it) => {
  it('lists tabs with ours first, and filters them', async () => {
    const theirs = await app.personOpens('<title>Holiday Plans</title>');
    const { tab } = await app.open('<title>Ours</title>');
    const all = await app.ok('list_tabs');
    assert.equal(all.scope, 'all');
    assert.equal(all.count, (await app.tabIds()).length);
    assert.deepEqual([all.tabs[0].id, all.tabs[0].mine], [tab.id, true]);
    for (const key of ['title', 'url', 'location', 'space', 'windowId', 'windowIndex', 'tabIndex', 'isActive']) {
      assert.ok(key in all.tabs[0], key);
    }
    const ids = async (args) => (await app.ok('list_tabs', args)).tabs.map((row) => row.id);
    assert.deepEqual(await ids({ scope: 'own' }), [tab.id]);
    assert.deepEqual(await ids({ query: 'hOLIDAY' }), [theirs]);
  });

  it('pages the list and cuts long URLs', async () => {
    await app.ok('open_url', { url: `${app.site.page('<title>Long</title>')}?q=${'x'.repeat(3000)}` });
    const first = await app.ok('list_tabs', { limit: 1 });
    assert.deepEqual([first.tabs.length, first.total, first.nextOffset], [1, 2, 1]);
    assert.ok(first.tabs[0].url.length < 1000);
    const second = await app.ok('list_tabs', { limit: 1, offset: 1 });
    assert.notEqual(second.tabs[0].id, first.tabs[0].id);
    assert.equal(second.nextOffset, undefined);
  });

  it('gives the current tab bare', async () => {
    const { tab } = await app.open('<title>Ours</title>');
    const { id, title, url, location, mine } = await app.ok('get_current_tab');
    assert.deepEqual([id, title, url, location, mine], [tab.id, 'Ours', tab.url, 'unpinned', true]);
  });

  it("reads the person's tab when we have none, but never changes it", async () => {
    const theirs = await app.personOpens(COUNTER);
    const { tab } = await app.ok('get_page_content');
    assert.deepEqual([tab.id, tab.mine], [theirs, false]);
    await app.fails('no_target_tab', 'click', { selector: 'button' });
    await app.fails('no_target_tab', 'execute_javascript', { code: '1' });
    await app.fails('no_target_tab', 'close_tab');
    assert.equal(await app.read('clicks', theirs), 0);
    const { resolvesTo } = await app.ok('arc_status');
    assert.deepEqual([resolvesTo.readOnly.tab.id, resolvesTo.mutating.tab], [theirs, null]);
  });

  it('lets a tab_id win without changing the current tab', async () => {
    await app.open(COUNTER);
    const theirs = await app.personOpens(COUNTER);
    await app.ok('click', { selector: 'button', tab_id: theirs });
    await app.ok('click', { selector: 'button' });
    assert.deepEqual([await app.read('clicks', theirs), await app.read('clicks')], [1, 1]);
    await app.fails('tab_not_found', 'click', { selector: 'button', tab_id: 'no-such-tab' });
    await app.fails('invalid_arguments', 'click', { selector: 'button', tabId: theirs });
    assert.equal(await app.read('clicks'), 1);
  });

  it("never takes over a person's tab by navigating or switching to it", async () => {
    const theirs = await app.personOpens(COUNTER);
    const url = app.site.page('<title>Moved</title>');
    const { action, tab } = await app.ok('open_url', { url, new_tab: false, tab_id: theirs });
    assert.deepEqual([action, tab.mine], ['navigated existing tab', false]);
    await app.ok('switch_to_tab', { tab_id: theirs });
    assert.equal((await app.ok('close_own_tabs')).closed, 0);
    assert.equal(await app.read('document.title', theirs), 'Moved');
  });

  it('makes an own tab current by switching to it', async () => {
    const { tab } = await app.open('<title>First</title>');
    await app.open('<title>Second</title>');
    assert.equal((await app.ok('switch_to_tab', { tab_id: tab.id })).action, 'switched');
    assert.equal((await app.ok('get_current_tab')).id, tab.id);
    await app.until("document.visibilityState === 'visible'", tab.id);
  });

  it('moves on to the newest own tab when the current one is closed by hand', async () => {
    const { tab } = await app.open(COUNTER);
    await app.open(COUNTER);
    await app.browser.person.closeTab(app.tabId);
    // A click sent before the server hears that the tab has closed would rightly give outcome_unknown.
    // The server hears it before this read is answered, and the read does not change the current tab.
    await app.ok('get_page_info', { tab_id: tab.id });
    await app.ok('click', { selector: 'button' });
    assert.equal(await app.read('clicks', tab.id), 1);
  });

  it('closes tabs before it says so, and only ours', async () => {
    const before = await app.tabIds();
    for (const title of ['A', 'B', 'C']) await app.open(`<title>${title}</title>`);
    await app.fails('invalid_arguments', 'close_tab', { tab_id: '' });
    assert.equal((await app.ok('close_tab')).tab.id, app.tabId);
    assert.ok(!(await app.tabIds()).includes(app.tabId));
    await app.fails('tab_not_found', 'close_tab', { tab_id: app.tabId });
    const { closed, tabs } = await app.ok('close_own_tabs');
    assert.deepEqual([closed, tabs.map((tab) => tab.title).sort()], [2, ['A', 'B']]);
    assert.deepEqual(await app.tabIds(), before);
  });

  it("leaves the person's tab in front", async () => {
    const theirs = await app.personOpens('<p>Reading</p>');
    await app.open('<button onclick="window.clicked = true">Go</button>');
    await app.ok('click', { selector: 'button' });
    assert.deepEqual([await app.read('clicked'), await app.read('document.hidden', theirs)], [true, false]);
  });

  it('tells tabs with one URL apart', async () => {
    const theirs = await app.personOpens(COUNTER, { path: '/same' });
    const first = (await app.open(COUNTER, { path: '/same' })).tab.id;
    const second = (await app.open(COUNTER, { path: '/same' })).tab.id;
    for (const tab_id of [first, second, second]) await app.ok('click', { selector: 'button', tab_id });
    assert.deepEqual(await Promise.all([theirs, first, second].map((id) => app.read('clicks', id))), [0, 1, 2]);
  });

  it('finds neither a closed tab nor an unknown one', async () => {
    await app.open(COUNTER);
    await app.ok('close_tab');
    for (const tab_id of [app.tabId, '"nothing"']) {
      for (const tool of ['get_current_tab', 'snapshot', 'screenshot', 'reload_tab', 'switch_to_tab', 'close_tab']) {
        await app.fails('tab_not_found', tool, { tab_id });
      }
    }
  });

  it('keeps every tab opened while listings run', async () => {
    const url = app.site.page('<title>Same</title>');
    const calls = [1, 2, 3].flatMap(() => [app.ok('list_tabs'), app.ok('open_url', { url })]);
    const opened = (await Promise.all(calls)).flatMap((result) => result.tab?.id ?? []);
    assert.equal(new Set(opened).size, 3);
    const { tabs } = await app.ok('list_tabs', { scope: 'own' });
    assert.deepEqual(tabs.map((tab) => tab.id).sort(), opened.sort());
  });

  it('reports the session, the browser and its own health', async () => {
    await app.open('<title>Ours</title>');
    const before = await app.ok('arc_status');
    assert.deepEqual(
      [before.browser, before.available, before.label],
      [app.browser.env.ARC_MCP_BROWSER, true, 'default'],
    );
    assert.deepEqual([before.ownTabs.length, before.otherTabCount, before.staleTabCount], [1, 1, 0]);
    assert.equal(before.resolvesTo.mutating.tab.id, app.tabId);
    await app.fails('invalid_selector', 'click', { selector: '<<' });
    const { health } = await app.ok('arc_status');
    assert.equal(health.calls, before.health.calls + 2);
    assert.equal(health.failures, before.health.failures + 1);
    assert.ok(health.uptimeMs > 0 && health.medianMs >= 0);
  });
});
