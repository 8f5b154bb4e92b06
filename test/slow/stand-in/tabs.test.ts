import assert from 'node:assert/strict';
import { test } from 'node:test';
import { arc, eventually, execute, jxa, loaded, startSite, useArc } from './harness.ts';

useArc();
const site = await startSite();

const openAsleep = (count, options = {}) =>
  Promise.all(Array.from({ length: count }, () => arc.person.openTab(site.page(), { asleep: true, ...options })));

const make = (url, container = 'win') => jxa(`${container}.tabs.push(app.Tab({ url: '${url}' })); win.activeTab.id()`);

test('specifiers send nothing until they are used', async () => {
  assert.equal(await jxa('var lazy = app.windows[9].tabs.byId("x"); app.running()'), true);
  assert.deepEqual(arc.counts(), { spawns: 1, events: 0, scriptBytes: 0 });
  assert.deepEqual(await jxa('[errorOf(() => app.windows[9].id()), errorOf(() => tab("x").id())]'), [-1719, -1728]);
});

test('an index is resolved anew on every use', async () => {
  await openAsleep(2);
  let reads = 0;
  arc.onEvent(({ tabId }) => ++reads === 2 && arc.person.closeTab(tabId));
  const [before, later] = await jxa('var first = win.tabs[0]; [first.id(), first.id()]');
  assert.notEqual(before, later);
});

test('fetching an object, setting a location and misdirecting a command have their error numbers', async () => {
  const [id] = await openAsleep(1);
  const uses = ['app.windows()', 'win.tabs()', 'win.activeTab()', `tab('${id}').location = 'pinned'`, 'app.focus(win)'];
  assert.deepEqual(await jxa(`[${uses.map((use) => `errorOf(() => ${use})`)}]`), [-1700, -1700, -1700, -10000, -1708]);
});

test('every window lists the same shuffled tabs; a space lists its own in order, without favourites', async () => {
  const personal = await openAsleep(30);
  const all = [
    ...personal,
    ...(await openAsleep(5, { space: 'Agent' })),
    ...(await openAsleep(1, { location: 'topApp' })),
  ];
  await arc.person.openWindow();
  const [front, back, space] = await jxa('[win.tabs.id(), app.windows[1].tabs.id(), win.spaces[0].tabs.id()]');
  assert.deepEqual(front, back);
  assert.notDeepEqual(front, all);
  assert.deepEqual(front.toSorted(), all.toSorted());
  assert.deepEqual(space, personal);
});

test('a bulk read is one event, and its arrays are parallel', async () => {
  const url = site.page('<title>Inbox</title>');
  await openAsleep(499);
  const id = await arc.person.openTab(url, { location: 'pinned' });
  const [ids, ...columns] = await jxa('[win.tabs.id(), win.tabs.title(), win.tabs.url(), win.tabs.location()]');
  assert.deepEqual(
    columns.map((column) => column[ids.indexOf(id)]),
    ['Inbox', url, 'pinned'],
  );
  assert.equal(arc.counts().events, 4);
});

test('a closed window lingers in front, as invisible as a minimized one', async () => {
  await arc.person.minimizeWindow(await arc.person.openWindow());
  await arc.person.closeWindow(await arc.person.openWindow());
  assert.deepEqual(await jxa('[0, 1, 2].map((index) => app.windows[index].visible())'), [false, false, true]);
});

test('a new window has no active tab or space', async () => {
  const body = `[app.make({ new: 'window' }), errorOf(() => win.activeTab.id()), errorOf(() => win.activeSpace.id())]`;
  assert.deepEqual(await jxa(body), [null, -1728, -1728]);
  assert.equal((await arc.state()).windows.length, 2);
});

test('a new tab takes the selection, switches space and raises its window', async () => {
  await arc.person.openTab(site.page());
  const [{ id: windowId }] = (await arc.state()).windows;
  await arc.person.openWindow();
  const id = await make(site.page(), 'app.windows[1].spaces[1]');
  const [front] = (await arc.state()).windows;
  assert.deepEqual(front, { id: windowId, visible: true, activeTabId: id, activeSpace: 'Agent' });
});

test('a new tab has no readable URL, then arc://newtab, and does not read as loading', async () => {
  const body = `win.tabs.push(app.Tab({ url: '${site.page()}' }));
    var fresh = tab(win.activeTab.id()); [errorOf(() => fresh.url()), fresh.url(), fresh.loading()]`;
  // The state passes in a moment, which a busy machine can miss.
  await eventually(async () => String(await jxa(body)) === '-1728,arc://newtab,false');
});

test('a new tab loads its URL with no history behind it, and its pushed object tells nothing', async () => {
  const url = site.page();
  assert.equal(
    await jxa(`var made = app.Tab({ url: '${url}' }); win.tabs.push(made); errorOf(() => made.id())`),
    -1700,
  );
  const [{ id }] = (await arc.state()).tabs;
  await loaded(id, url);
  assert.deepEqual(await execute(id, '[history.length, navigation.canGoBack]'), [1, false]);
});

test('about: and data: are refused, yet the space switches', async () => {
  const push = (url) => `errorOf(() => win.spaces[1].tabs.push(app.Tab({ url: '${url}' })))`;
  assert.deepEqual(await jxa(`[${push('about:blank')}, ${push('data:text/html,x')}]`), [-1701, -1701]);
  const { tabs, windows } = await arc.state();
  assert.deepEqual([tabs, windows[0].activeSpace], [[], 'Agent']);
});

test('a tab made at arc://newtab can be sent to about:blank', async () => {
  const id = await jxa(
    `win.tabs.push(app.Tab({ url: 'arc://newtab' })); win.tabs[0].url = 'about:blank'; win.tabs[0].id()`,
  );
  await eventually(async () => (await arc.state()).tabs[0].title === 'about:blank');
  await loaded(id, 'about:blank');
  assert.equal(await execute(id, 'location.href'), 'about:blank');
});

test('a tab pushed onto the application is a Little Arc, which no script can list', async () => {
  const url = site.page();
  assert.equal(await jxa(`app.tabs.push(app.Tab({ url: '${url}' })); win.tabs.length`), 0);
  assert.deepEqual((await arc.state()).littleArc, [url]);
});

test('url shows the pending URL, and stop ends the load', async () => {
  const url = site.page();
  const id = await arc.person.openTab(url);
  assert.equal(await jxa(`tab('${id}').url = '${site.held}'; tab('${id}').url()`), site.held);
  await eventually(() => jxa(`tab('${id}').loading()`));
  assert.deepEqual(await jxa(`app.stop(tab('${id}')); [tab('${id}').loading(), tab('${id}').url()]`), [false, url]);
  assert.equal(await execute(id, 'location.href'), url);
});

test('url keeps the address of a failed load', async () => {
  const id = await arc.person.openTab('http://127.0.0.1:1/');
  assert.equal(await jxa(`tab('${id}').url()`), 'http://127.0.0.1:1/');
  assert.equal(await execute(id, 'location.protocol'), 'chrome-error:');
});

test('url and loading follow what the page does: history, frames of other sites, going back', async () => {
  const foreign = () => site.page().replace('127.0.0.1', 'localhost');
  const url = site.page(`<iframe src="${foreign()}"></iframe>`);
  const id = await arc.person.openTab(url);
  await arc.evaluate(
    id,
    `new Promise((done) => Object.assign(document.querySelector('iframe'),
    { onload: () => done(), src: '${foreign()}' }))`,
  );
  await arc.evaluate(id, 'history.pushState(null, "", "#next")');
  await loaded(id, `${url}#next`);
  assert.equal(await jxa(`tab('${id}').url()`), `${url}#next`);
  const other = site.page();
  await execute(id, `location.href = '${other}'`);
  await loaded(id, other);
  await execute(id, 'history.back()');
  await loaded(id, `${url}#next`);
  assert.equal(await jxa(`tab('${id}').url()`), `${url}#next`);
});

test('select changes only its own window and does not raise it', async () => {
  const [id] = await openAsleep(1);
  const front = await arc.person.openWindow();
  await jxa(`app.select(app.windows[1].tabs.byId('${id}'))`);
  const { windows, tabs } = await arc.state();
  assert.deepEqual([windows[0].id, windows[0].activeTabId, windows[1].activeTabId], [front, null, id]);
  assert.equal(tabs[0].awake, true);
});

test('focus and close bring back the tab last selected in the space', async () => {
  const first = await arc.person.openTab(site.page());
  const second = await arc.person.openTab(site.page());
  await arc.person.openTab(site.page(), { space: 'Agent' });
  assert.equal(await jxa('app.focus(win.spaces[0]); win.activeTab.id()'), second);
  assert.equal(await jxa(`tab('${second}').close(); win.activeTab.id()`), first);
});

test('reload gives a new document', async () => {
  const url = site.page();
  const id = await arc.person.openTab(url);
  await arc.evaluate(id, 'window.old = true');
  await jxa(`tab('${id}').reload()`);
  await loaded(id, url);
  assert.equal(await arc.evaluate(id, 'window.old'), undefined);
});

test('a tab can be closed at any moment of its first load', async () => {
  const body = `for (var wait = 0; wait < 0.12; wait += 0.01) {
    win.tabs.push(app.Tab({ url: '${site.page()}' })); delay(wait); win.tabs[0].close();
  }
  win.tabs.length`;
  assert.equal(await jxa(body), 0);
});
