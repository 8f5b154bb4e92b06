import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { eventually } from '../../../support/wait.ts';
import { COUNTER, helpersFor } from './helpers.ts';

const NEVER_BY_POSITION = { ARC_MCP_SAFARI_BY_POSITION: '0' };

function declareRefused(app) {
  const { before, isOpen, openWithHistory } = helpersFor(app);

  /** The person's tab takes the place of ours after every check, just before the event is carried out. */
  async function tradePlacesBefore(matches) {
    const theirs = await app.personOpens(COUNTER);
    await app.read('clicks = 7', theirs);
    before(matches, () => app.browser.person.moveTab(theirs, { index: 1 }));
    return theirs;
  }

  it('closes a tab that has no history in the event that checks it', async () => {
    const { tab } = await app.open(COUNTER);
    const theirs = await tradePlacesBefore(({ name, script }) => name === 'close' || script?.includes('.close()'));
    await app.ok('close_tab');
    assert.deepEqual([await isOpen(tab.id), await isOpen(theirs)], [false, true]);
  });

  it('closes a tab that a page opened in the same way, whatever its history', async () => {
    await app.open(COUNTER);
    const known = await app.tabIds();
    await app.read(`void open('${app.site.page(COUNTER)}')`);
    const tab_id = await eventually(async () => (await app.tabIds()).find((id) => !known.includes(id)));
    await app.until('window.clicks === 0', tab_id);
    await app.read("history.pushState(0, '', '/further')", tab_id);
    await tradePlacesBefore(({ name }) => name === 'close');
    await app.ok('close_tab', { tab_id });
    assert.deepEqual([await isOpen(tab_id), (await app.tabIds()).length], [false, 3]);
  });

  it('refuses to close a tab that has a history, and gives the ways out', async () => {
    const ours = await openWithHistory();
    const theirs = await tradePlacesBefore(({ name }) => name === 'close');
    const { code, error } = await app.call('close_tab');
    assert.deepEqual([await isOpen(ours), await isOpen(theirs), code], [true, true, 'unsupported']);
    assert.match(error, /Ask the person to close it.*ARC_MCP_SAFARI_BY_POSITION/);
    assert.equal((await app.fails('unsupported', 'close_own_tabs')).stillOpen[0].id, ours);
  });

  it('refuses to close a tab that runs no script', async () => {
    const tab_id = await app.browser.person.openTab(app.site.page(COUNTER), { asleep: true });
    const theirs = await tradePlacesBefore(({ name }) => name === 'close');
    const { code } = await app.call('close_tab', { tab_id });
    assert.deepEqual([await isOpen(tab_id), await isOpen(theirs), code], [true, true, 'unsupported']);
  });

  it('refuses to send a tab to an address that no script can open', async () => {
    await app.open(COUNTER);
    const theirs = await tradePlacesBefore(({ name }) => name === 'setUrl');
    const { code, error } = await app.call('open_url', { url: 'data:text/html,Hello', new_tab: false });
    assert.deepEqual([await app.read('window.clicks', theirs), code], [7, 'unsupported']);
    assert.match(error, /in a new tab/);
  });

  it('gives the result of a crawl whose tab it cannot close, and keeps that tab', async () => {
    const server = await app.startServer({ ...NEVER_BY_POSITION, ARC_MCP_TOOLSETS: 'browser,testing' });
    const url = app.site.page(`<a href="${app.site.page('<title>Second</title>')}">Next</a>`);
    assert.match(JSON.stringify(await server.ok('crawl_site', { url })), /Second/);
    assert.equal((await server.ok('list_tabs', { scope: 'own' })).count, 1);
  });

  it('probes the next page in a new tab if the first has none from which to leave', async () => {
    const server = await app.startServer({ ...NEVER_BY_POSITION, ARC_MCP_TOOLSETS: 'browser,testing' });
    const urls = [app.site.hanging(), app.site.page('<title>Second</title>')];
    const { pages } = await server.fails('tab_loading', 'probe_page', { urls, timeout_ms: 1000 });
    assert.equal(pages[1].title, 'Second');
  });

  it('selects the tab again if another has taken its place', async () => {
    const { tab } = await app.open(COUNTER);
    await tradePlacesBefore(({ name }) => name === 'select');
    await app.ok('switch_to_tab', { tab_id: tab.id });
    assert.equal((await app.browser.state()).windows[0].activeTabId, tab.id);
  });
}

function declareAllowed(app) {
  const { before, isOpen, openWithHistory } = helpersFor(app);

  it('closes by position only a tab that has just shown its mark, once the person has let go', async () => {
    const ours = await openWithHistory();
    const theirs = await app.personOpens(COUNTER);
    let movedAt = 0;
    before(
      ({ script }) => script?.startsWith('String('),
      () => {
        movedAt = Date.now();
        app.browser.person.click();
        return app.browser.person.moveTab(theirs, { index: 1 });
      },
    );
    before(
      ({ name }) => name === 'close',
      () => assert.ok(movedAt > 0 && Date.now() - movedAt >= 1000, 'It did not wait for the person.'),
    );
    await app.ok('close_tab', { tab_id: ours });
    assert.deepEqual([await isOpen(ours), await isOpen(theirs)], [false, true]);
  });

  it('closes nothing by position behind a dialog', async () => {
    const ours = await openWithHistory();
    const alerting = app.read("alert('Unsaved work')");
    await eventually(async () => (await app.browser.state()).tabs.find(({ id }) => id === ours).showsDialog);
    assert.match((await app.fails('tab_unresponsive', 'close_tab')).error, /dialog/);
    await app.browser.person.dismissDialog(ours);
    await alerting;
    assert.equal(await isOpen(ours), true);
  });

  it('navigates to an address that no script can open, and closes a tab that runs none', async () => {
    await app.open(COUNTER);
    await app.ok('open_url', { url: 'data:text/html,Hello', new_tab: false });
    assert.equal(await app.read('document.body.textContent'), 'Hello');
    assert.equal((await app.ok('open_url', { url: app.site.hanging(), timeout_ms: 100 })).loaded, false);
    assert.equal((await app.ok('close_own_tabs')).closed, 2);
    const tab_id = await app.browser.person.openTab(app.site.page(COUNTER), { asleep: true });
    await app.ok('close_tab', { tab_id });
    assert.equal((await app.tabIds()).length, 1);
  });
}

onDrivers(['safari'], 'events that name a tab by its position', declareAllowed);
onDrivers(['safari'], 'with ARC_MCP_SAFARI_BY_POSITION=0', declareRefused, {
  env: { ARC_MCP_SAFARI_BY_POSITION: '0' },
});
