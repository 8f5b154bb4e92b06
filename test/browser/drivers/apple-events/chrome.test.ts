import assert from 'node:assert/strict';
import { after, afterEach, before, beforeEach, describe, it } from 'node:test';
import { startChrome } from '../../../support/chrome/index.ts';
import { startServer, tempFolder } from '../../../support/server.ts';
import { startSite } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';

const COUNTER = '<title>Counter</title><button onclick="clicks++">Add</button><script>var clicks = 0</script>';

let site;
let counter: string;
before(async () => {
  site = await startSite();
  counter = site.page(COUNTER);
});
after(() => site.stop());

describe('Chrome', () => {
  let chrome;
  let person;
  let server;
  const others = [];

  before(async () => {
    chrome = await startChrome();
    person = chrome.person;
    server = await startServer(chrome.env);
  });
  beforeEach(() => server.ok('list_tabs'));
  afterEach(async () => {
    await Promise.all(others.splice(0).map((other) => other.stop()));
    await chrome.reset();
  });
  after(async () => {
    await server.stop();
    await chrome.stop();
  });

  async function otherServer(env = {}) {
    others.push(await startServer({ ...chrome.env, ...env }));
    return others.at(-1);
  }
  const open = async (url = counter, by = server) => (await by.ok('open_url', { url })).tab.id;
  const listed = async (by = server) => (await by.ok('list_tabs')).tabs.map(({ id }) => id).sort();
  const tabs = async () => (await chrome.state()).tabs;
  const tabIds = async () => (await tabs()).map(({ id }) => id).sort();
  const windowOf = async (id) => (await tabs()).find((tab) => tab.id === id).windowId;
  const windowIds = async () => (await chrome.state()).windows.map(({ id }) => id);
  const restart = () => person.quit().then(() => person.launch());

  it('never lists or uses an incognito window, and puts it back in front', async () => {
    const [ordinary] = await tabs();
    const incognito = await person.openWindow({ kind: 'incognito', url: counter });
    const [secret] = await tabs();
    assert.deepEqual(await listed(), [ordinary.id]);
    assert.equal((await server.ok('get_current_tab')).id, ordinary.id);
    for (const tool of ['snapshot', 'get_current_tab', 'switch_to_tab', 'close_tab']) {
      await server.fails('tab_not_found', tool, { tab_id: secret.id });
    }
    assert.equal(await windowOf(await open()), ordinary.windowId);
    assert.deepEqual(await windowIds(), [incognito, ordinary.windowId]);

    await person.closeWindow(ordinary.windowId);
    assert.deepEqual(await listed(), []);
    assert.notEqual(await windowOf(await open()), incognito);
  });

  it('passes over picture-in-picture, but not a blank tab of its own', async () => {
    const theirs = await person.openTab(counter);
    const before = await tabIds();
    await person.openWindow({ kind: 'picture-in-picture' });
    assert.deepEqual(await listed(), before);
    assert.equal((await server.ok('get_page_content')).tab.id, theirs);
    const ours = await open('about:blank');
    assert.equal(await windowOf(ours), await windowOf(theirs));

    const windowId = await person.openWindow();
    const { id: newTab } = (await tabs()).find((tab) => tab.windowId === windowId);
    await person.moveTab(ours, { windowId });
    await person.closeTab(newTab);
    assert.equal((await server.ok('close_own_tabs')).closed, 1);
  });

  it("carries on beside a headless copy that is younger than the person's, and refuses beside any other", async () => {
    const copy = person.startOtherCopy();
    await open();
    await person.quit();
    chrome.resetCounts();
    const refusal = new RegExp(`not the person's \\(process ${copy.pid}\\)`);
    assert.match((await server.fails('browser_unavailable', 'open_url', { url: counter })).error, refusal);
    await person.launch();
    assert.match((await server.ok('arc_status')).problem.error, refusal);
    assert.equal(chrome.counts().events, 0);
    copy.end();
    assert.deepEqual(await listed(), await tabIds());
  });

  it('claims neither tab when the person opens the same address at the same moment', async () => {
    const stop = chrome.onEvent(({ name }) => name === 'make' && person.openTab(counter, { asleep: true }));
    assert.equal((await server.fails('outcome_unknown', 'open_url', { url: counter }).finally(stop)).raised, true);
    assert.equal((await server.ok('close_own_tabs')).closed, 0);
  });

  it('takes a copy with a data folder of its own for the person only if it is told to', async () => {
    const folder = '/Users/me/Work Profile';
    await person.quit();
    person.startOtherCopy(`--user-data-dir=${folder} --no-first-run`);
    await person.launch();
    assert.match((await server.fails('browser_unavailable', 'list_tabs')).error, /ARC_MCP_USER_DATA_DIR/);
    assert.equal((await listed(await otherServer({ ARC_MCP_USER_DATA_DIR: folder }))).length, 1);
  });

  it("takes no tab for its own after a restart has given its id to one of the person's", async () => {
    const stateDir = { ARC_MCP_STATE_DIR: tempFolder() };
    const ended = await otherServer(stateDir);
    const [stale, ours] = [await open(counter, ended), await open()];
    await ended.stop();
    const next = await otherServer(stateDir);
    assert.equal((await next.ok('arc_status')).staleTabCount, 1);
    await restart();

    const restored = await tabIds();
    const chromeIdOf = (id) => id.split('-').at(-1);
    for (const id of [stale, ours]) assert.ok(restored.map(chromeIdOf).includes(chromeIdOf(id)));
    await server.fails('tab_not_found', 'click', { selector: 'button', tab_id: ours });
    await server.fails('tab_not_found', 'close_tab', { tab_id: stale });
    assert.equal((await next.ok('close_own_tabs', { include_stale: true })).closed, 0);
    assert.deepEqual([await tabIds(), await listed()], [restored, restored]);
  });

  it('works where ps may not run, but not beside any other copy, nor with ids from before a quit', async () => {
    await chrome.set({ allowsPs: false });
    const sandboxed = await otherServer();
    const ours = await open(counter, sandboxed);
    const copy = person.startOtherCopy();
    await sandboxed.fails('browser_unavailable', 'click', { selector: 'button' });
    copy.end();
    await sandboxed.ok('click', { selector: 'button' });
    await person.quit();
    await sandboxed.fails('browser_unavailable', 'list_tabs');
    await person.launch();
    await sandboxed.fails('tab_not_found', 'close_tab', { tab_id: ours });
  });

  it('does not act in a discarded tab, which switch_to_tab wakes', async () => {
    const renamed = await open();
    await person.letDiscard(renamed);
    await server.fails('tab_not_found', 'click', { selector: 'button', tab_id: renamed });

    await chrome.set({ discardingChangesId: false });
    const tab_id = await person.letDiscard(await person.openTab(counter, { select: false }));
    const { error } = await server.fails('tab_unresponsive', 'click', { selector: 'button', tab_id });
    assert.match(error, /switch_to_tab/);
    assert.doesNotMatch(error, /ARC_MCP_WINDOW/);
    await server.ok('switch_to_tab', { tab_id });
    await server.ok('wait_for_selector', { selector: 'button', tab_id });
    await server.ok('click', { selector: 'button', tab_id });
    assert.equal(await chrome.evaluate(tab_id, 'clicks'), 1);
  });

  it('says where the script switch is, and lists and closes tabs without it', async () => {
    await chrome.set({ javascriptSwitchOff: true });
    const before = await tabIds();
    const { error, raised } = await server.fails('permission_denied', 'open_url', { url: counter });
    assert.match(error, /^Google Chrome .*Allow JavaScript from Apple Events.*View > Developer.*profile/);
    assert.equal(raised, true);
    assert.equal((await server.ok('close_own_tabs')).closed, 1);
    assert.deepEqual(await listed(), before);
  });

  it("runs no script in Chrome's own pages, even where it has not seen their address", async () => {
    const tab_id = await person.openTab(counter);
    await server.ok('click', { selector: 'button', tab_id });
    await person.goTo(tab_id, 'chrome://settings/');
    const code = "document.title = 'Changed'";
    assert.match((await server.fails('unsupported', 'execute_javascript', { code, tab_id })).error, /open_url/);
    assert.equal(await chrome.evaluate(tab_id, 'document.title'), '');
    assert.equal((await server.ok('open_url', { url: counter, new_tab: false, tab_id })).raised, true);
  });

  it('navigates without naming the old page, and where the page takes the navigation over or cancels it', async () => {
    const tab_id = await open(site.page('<meta name="referrer" content="unsafe-url">'));
    const go = (url) => server.ok('open_url', { url, new_tab: false });
    await go(site.other.page('<p>Elsewhere</p>', { path: '/elsewhere' }));
    assert.equal(site.other.requestsTo('/elsewhere')[0].headers.referer, undefined);

    await chrome.evaluate(tab_id, 'navigation.onnavigate = (event) => event.intercept(); 0');
    assert.equal((await go(`${site.other.origin}/route`)).raised, undefined);
    assert.equal(await chrome.evaluate(tab_id, 'location.pathname'), '/route');
    await chrome.evaluate(tab_id, 'navigation.onnavigate = (event) => event.preventDefault(); 0');
    assert.equal((await go(counter)).raised, true);
    assert.equal(await chrome.evaluate(tab_id, 'location.href'), counter);
  });

  it('waits for the new document, though the old one answers until a navigation commits', async () => {
    await chrome.set({ holdsLoads: true });
    const { tab } = await server.ok('open_url', { url: counter, wait_until_loaded: false });
    let scripts = 0;
    chrome.onEvent(({ name }) => name === 'execute' && ++scripts === 3 && chrome.set({ holdsLoads: false }));
    assert.match((await server.ok('get_page_content')).text, /Add/);

    await chrome.evaluate(tab.id, `document.body.innerHTML = '<a href="${site.hanging()}">Next</a>'`);
    assert.match((await server.ok('click', { selector: 'a' })).note, /is loading.*do not repeat/);
  });

  it('sees that a tab went back although the reply was lost with the old document', async () => {
    const id = await open();
    await server.ok('open_url', { url: site.page('<title>Second</title>'), new_tab: false });
    chrome.onEvent(async ({ script }) => {
      if (!script?.includes('"command":"traverse"')) return;
      await chrome.evaluate(id, 'setTimeout(() => history.back())');
      await new Promise(() => {});
    });
    assert.equal((await server.ok('go_back')).to, counter);
    await server.fails('outcome_unknown', 'go_back');
  });

  it('uses a page that never finishes loading, and repeats a read that met the swap of documents', async () => {
    await chrome.set({ swapMs: 400 });
    const url = site.page(`${COUNTER}<img src="${site.hanging()}">`);
    const { tab } = await server.ok('open_url', { url, wait_until_loaded: false });
    assert.match((await server.ok('get_page_content')).text, /Add/);
    await server.ok('click', { selector: 'button' });
    assert.deepEqual(await chrome.evaluate(tab.id, '[clicks, document.readyState]'), [1, 'interactive']);
  });

  it('starts Chrome, and makes a window where there is none', async () => {
    await person.quit();
    await server.fails('browser_unavailable', 'list_tabs');
    await person.closeWindow(await windowOf(await open()));
    assert.equal((await server.ok('arc_status')).available, true);
    assert.equal(await chrome.evaluate(await open(), 'document.title'), 'Counter');
  });

  it("keeps agents' tabs in one dedicated window behind the person's, and raises it to hand over", async () => {
    const [theirs] = (await chrome.state()).windows;
    const env = { ARC_MCP_WINDOW: 'dedicated', ARC_MCP_STATE_DIR: tempFolder() };
    const agents = [await otherServer(env), await otherServer(env)];
    const ids = await Promise.all(agents.map((agent) => open(counter, agent)));
    const dedicated = await windowOf(ids[0]);
    assert.deepEqual([await windowIds(), await windowOf(ids[1])], [[theirs.id, dedicated], dedicated]);
    assert.deepEqual((await chrome.state()).windows[0], theirs);

    await person.moveTab(ids[0], { windowId: theirs.id });
    for (const agent of agents) await agent.ok('click', { selector: 'button' });
    for (const id of ids) assert.equal(await chrome.evaluate(id, 'clicks'), 1);
    assert.equal((await agents[1].ok('switch_to_tab', { tab_id: ids[1], activate: true })).note, undefined);
    assert.deepEqual(await windowIds(), [dedicated, theirs.id]);
  });

  it('gives each tab its own address while the person moves tabs during the listing', async () => {
    const ids = [];
    for (const name of 'abc') ids.push(await person.openTab(`${site.origin}/${name}`, { asleep: true }));
    const urlsOf = (rows) => Object.fromEntries(rows.map(({ id, url }) => [id, url]));
    const moveEvery = (period) => {
      let count = 0;
      return chrome.onEvent(async () => {
        if (++count % period === 0) await person.moveTab((await tabs()).at(-1).id);
      });
    };
    const stop = moveEvery(4);
    assert.deepEqual(urlsOf((await server.ok('list_tabs')).tabs), urlsOf(await tabs()));
    stop();
    moveEvery(1);
    assert.match((await server.fails('browser_unavailable', 'list_tabs')).error, /kept moving/);
  });

  it('photographs the window of a tab that it shows', async () => {
    const headers = { 'content-security-policy': "default-src 'none'; require-trusted-types-for 'script'" };
    const tab_id = await open(site.page('<h1>Strict</h1>', { headers }));
    await server.ok('switch_to_tab', { tab_id });
    await eventually(() => chrome.evaluate(tab_id, '!document.hidden'));
    assert.equal((await server.ok('screenshot')).method, 'window');
  });
});

describe("Chrome's relatives", () => {
  const relatives = [
    ['brave', 'Brave Browser', 'com.brave.Browser'],
    ['edge', 'Microsoft Edge', 'com.microsoft.edgemac'],
    ['vivaldi', 'Vivaldi', 'com.vivaldi.Vivaldi', { remedy: /Settings > Privacy and Security/ }],
    ['chrome', 'Google Chrome Canary', 'com.google.Chrome.canary', { app: 'Chrome Canary' }],
    ['chrome', 'Opera', 'com.operasoftware.Opera', { app: 'Opera' }],
  ];
  for (const [browser, name, bundleId, { app = '', remedy = /View > Developer/ } = {}] of relatives) {
    it(`include ${name}`, async (test) => {
      const standIn = await startChrome({ browser, name, bundleId });
      const server = await startServer({ ...standIn.env, ARC_MCP_APP: app });
      test.after(() => server.stop().then(() => standIn.stop()));
      const tab_id = await standIn.person.openTab(counter);
      await server.ok('click', { selector: 'button', tab_id });
      assert.equal(await standIn.evaluate(tab_id, 'clicks'), 1);
      assert.equal((await server.ok('arc_status')).browser, browser);
      await standIn.set({ javascriptSwitchOff: true });
      const { error } = await server.fails('permission_denied', 'snapshot');
      assert.ok(error.startsWith(name), error);
      assert.match(error, remedy);
    });
  }
});
