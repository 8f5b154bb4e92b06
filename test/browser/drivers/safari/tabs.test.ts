import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { tempFolder } from '../../../support/server.ts';
import { deadOrigin } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';
import { COUNTER, helpersFor } from './helpers.ts';

onDrivers(['safari'], 'tabs without ids', (app) => {
  const click = (tab_id?: string) => app.call('click', { selector: 'button', tab_id });
  const clicksIn = (...ids: string[]) => Promise.all(ids.map((id) => app.read('clicks', id)));
  const { before, isOpen } = helpersFor(app);

  it('follows a tab to another site and back, and through pages that it goes to by itself', async () => {
    const [abroad, home] = [app.site.other.page(COUNTER), app.site.page(COUNTER)];
    const first = (await app.open(`<a href="${abroad}">Go</a>`)).tab.url;
    assert.equal((await app.ok('click', { selector: 'a' })).navigated.to, abroad);
    await click();
    assert.deepEqual(await clicksIn(app.tabId), [1]);
    assert.equal((await app.ok('go_back')).to, first);

    for (const url of [app.site.other.page('<p>Sign in</p>'), home]) {
      await app.read(`location.href = '${url}'`);
      await app.until(`location.href === '${url}' && document.readyState === 'complete'`);
    }
    await app.browser.person.moveTab(app.tabId, { index: 0 });
    await click();
    assert.deepEqual(await clicksIn(app.tabId), [1]);
  });

  it('refuses a tab that went to another site and was moved, and does not turn to the next own tab', async () => {
    const other = (await app.open(COUNTER)).tab.id;
    await app.open('<p>Leaving</p>');
    await app.read(`location.href = '${app.site.other.page(COUNTER)}'`);
    await app.until('window.clicks === 0');
    await app.browser.person.moveTab(app.tabId, { index: 0 });
    const { code, error } = await click();
    assert.deepEqual([code, /list_tabs/.test(error)], ['tab_unresponsive', true]);
    assert.deepEqual(await clicksIn(other, app.tabId), [0, 0]);

    const [listed] = (await app.ok('list_tabs', { query: 'localhost' })).tabs;
    assert.equal(listed.mine, false);
  });

  for (const [which, isReplaced] of [
    ['its neighbour', false],
    ['its neighbour, in a window that has kept its size,', true],
  ]) {
    it(`does not take ${which} for a closed tab when that leaves for another site`, async () => {
      const { person } = app.browser;
      const abroad = app.site.other.page(COUNTER);
      const theirs = await app.personOpens('<p>Theirs</p>');
      const { tab } = await app.open(COUNTER);
      await person.moveTab(theirs, { index: 2 });
      await app.ok('get_page_info');
      await person.closeTab(tab.id);
      if (isReplaced) await person.openTab(`${app.site.other.origin}/new`, { asleep: true });
      await app.read(`location.href = '${abroad}'`, theirs);
      await app.until('window.clicks === 0', theirs);
      const { ok } = await click(tab.id);
      assert.deepEqual([await clicksIn(theirs), ok], [[0], false]);
    });
  }

  it('does not take another tab that left for a site for one that followed it there and traded places', async () => {
    const abroad = app.site.other.page(COUNTER);
    const theirs = await app.personOpens('<p>Theirs</p>');
    const { tab } = await app.open(COUNTER);
    await app.read(`location.href = '${abroad}'`, theirs);
    await app.until('window.clicks === 0 && performance.now() > 1600', theirs);
    await app.read(`location.href = '${abroad}'`);
    await app.until(`location.href === '${abroad}' && window.clicks === 0`);
    await app.browser.person.moveTab(tab.id, { index: 1 });
    const { ok } = await click(tab.id);
    assert.deepEqual([await clicksIn(theirs), ok], [[0], false]);
  });

  it('follows a link to another site after it has closed another tab of the same site', async () => {
    const { tab: other } = await app.open(COUNTER);
    await app.open(`<a href="${app.site.other.page(COUNTER)}">Go</a>`);
    await app.browser.person.moveTab(other.id, { index: 2 });
    await app.ok('get_page_info');
    await app.ok('close_tab', { tab_id: other.id });
    await app.ok('click', { selector: 'a' });
    await click();
    assert.deepEqual(await clicksIn(app.tabId), [1]);
  });

  it('does not take a new tab in the same place, with the same address, for one that was closed', async () => {
    const { tab } = await app.open(COUNTER);
    await app.browser.person.closeTab(tab.id);
    const theirs = await app.browser.person.openTab(tab.url);
    assert.equal((await app.ok('close_own_tabs')).closed, 0);
    assert.equal((await click(tab.id)).code, 'tab_not_found');
    assert.deepEqual(await clicksIn(theirs), [0]);
  });

  it('does not take a tab that is not loaded for one that was closed', async () => {
    const { tab } = await app.open(COUNTER);
    await app.browser.person.closeTab(tab.id);
    const theirs = await app.browser.person.openTab(tab.url, { asleep: true });
    await app.fails('tab_unresponsive', 'close_tab');
    assert.equal((await app.ok('close_own_tabs')).closed, 0);
    assert.equal(await isOpen(theirs), true);
  });

  it('does not take a copy of the tab, which has its session storage, for the tab', async () => {
    await app.open(COUNTER);
    const known = await app.tabIds();
    await app.read('void open(location.href)');
    const copy = await eventually(async () => (await app.tabIds()).find((id) => !known.includes(id)));
    await app.until('window.clicks === 0', copy);
    await app.browser.person.moveTab(copy, { index: 1 });
    await app.ok('reload_tab');
    await click();
    assert.deepEqual(await clicksIn(app.tabId, copy), [1, 0]);
  });

  it("refuses the person's twins until they have been told apart", async () => {
    const first = await app.personOpens(COUNTER, { path: '/twin' });
    const second = await app.personOpens(COUNTER, { path: '/twin' });
    await app.ok('list_tabs');
    await app.browser.person.moveTab(second, { index: 1 });
    assert.equal((await click(second)).code, 'unsupported');
    assert.deepEqual(await clicksIn(first, second), [0, 0]);
    await click(second);
    assert.deepEqual(await clicksIn(first, second), [0, 1]);
  });

  it('never lists an id beside the title of a tab that has just traded places with it', async () => {
    const { person } = app.browser;
    await app.ok('list_tabs');
    await app.open(COUNTER);
    await app.read("history.pushState(0, '', '/moved')");
    await person.moveTab(await person.openTab(`${app.site.origin}/theirs`, { asleep: true }), { index: 1 });
    before(
      ({ name }) => name === 'execute',
      () => person.moveTab(app.tabId, { index: 1 }),
    );
    const { tabs } = await app.ok('list_tabs', { scope: 'own' });
    assert.deepEqual(
      tabs.map(({ title }) => title),
      ['Same'],
    );
  });

  it('sends no script to a tab that cannot be the one sought, and hides its tag from the page', async () => {
    // Tabs of earlier tests have yet to be missed, which takes a search.
    await app.ok('list_tabs');
    const bystander = await app.personOpens('<p>Mail</p>');
    await app.personOpens(COUNTER, { path: '/open' });
    const { tab } = await app.open(COUNTER, { path: '/open' });
    assert.deepEqual([tab.url, await app.read('location.href')], Array(2).fill(`${app.site.origin}/open`));
    assert.doesNotMatch((await app.ok('list_tabs')).text, /:~:/);
    await app.ok('close_tab');
    assert.equal(await app.read("'arcControlTab' in window", bystander), false);
  });

  it('wakes a tab that is not loaded', async () => {
    const tab_id = await app.browser.person.openTab(app.site.page('<p>Restored</p>'), { asleep: true });
    assert.match((await app.fails('tab_unresponsive', 'snapshot', { tab_id })).error, /switch_to_tab/);
    await app.ok('switch_to_tab', { tab_id });
    await app.ok('wait_for_selector', { tab_id, selector: 'text=Restored' });
  });

  it('reports a load that failed, and closes its tab', async () => {
    assert.match((await app.fails('navigation_failed', 'open_url', { url: await deadOrigin() })).error, /refused/);
    await app.ok('close_tab');
    assert.equal((await app.tabIds()).length, 1);
    await app.open('<p>Fine</p>');
    await app.fails('navigation_failed', 'open_url', { url: await deadOrigin(), new_tab: false });
  });

  it('names the remedy while scripts are off, and still lists and closes', async (test) => {
    test.after(() => app.browser.set({ javascriptSwitchOff: false }));
    await app.browser.set({ javascriptSwitchOff: true });
    const { error } = await app.fails('permission_denied', 'open_url', { url: app.site.page(COUNTER) });
    assert.match(error, /Settings > Developer/);
    assert.equal((await app.ok('list_tabs', { scope: 'own' })).count, 1);
    await app.ok('close_tab');
    assert.equal((await app.tabIds()).length, 1);
  });

  it('lets a later server close the tabs that an earlier one left, and not their twins', async () => {
    const env = { ARC_MCP_STATE_DIR: tempFolder() };
    const earlier = await app.startServer(env);
    const { tab } = await earlier.ok('open_url', { url: app.site.page(COUNTER) });
    await earlier.stop();
    const theirs = await app.browser.person.openTab(tab.url);
    await app.browser.person.moveTab(theirs, { index: 1 });
    const later = await app.startServer(env);
    assert.equal((await later.ok('close_own_tabs', { include_stale: true })).staleClosed, 1);
    assert.deepEqual([await isOpen(tab.id), await isOpen(theirs)], [false, true]);
  });

  it("opens in a dedicated window, which it puts behind the person's", async () => {
    const server = await app.startServer({ ARC_MCP_WINDOW: 'dedicated' });
    const [front] = (await app.browser.state()).windows;
    const open = () => server.ok('open_url', { url: app.site.page(COUNTER) });
    const [first, second] = [await open(), await open()];
    assert.deepEqual([first.raised, second.raised], [true, undefined]);
    const { windows, tabs } = await app.browser.state();
    const windowOf = ({ tab }) => tabs.find(({ id }) => id === tab.id).windowId;
    assert.deepEqual([windows[0], windowOf(first), windowOf(second)], [front, windows[1].id, windows[1].id]);
  });

  it("finds its own window for a screenshot, although the person's is raised while the titles are read", async () => {
    const { person } = app.browser;
    const [theirs] = (await app.browser.state()).tabs;
    // Their two windows have one title, so a capture that goes by it is given up for a drawing.
    await person.openWindow();
    await app.personOpens('<title>Inbox</title>');
    await person.openWindow();
    const tab_id = await app.personOpens('<title>Ours</title>');
    await app.ok('list_tabs');
    const isEvent = (name: string) => (event) => event.name === name;
    const raiseTheirs = () => person.selectTab(theirs.id);
    before(isEvent('windows.name'), () => before(isEvent('windows.id'), raiseTheirs));

    const { method, note } = await app.ok('screenshot', { tab_id });
    assert.equal(method, 'window', note);
    assert.equal((await app.browser.state()).windows[0].id, theirs.windowId);
  });
});
