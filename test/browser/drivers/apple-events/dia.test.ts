import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { startDia } from '../../../support/dia/index.ts';
import { startServer } from '../../../support/server.ts';
import { startSite } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';

const COUNTER = '<title>Till</title><button onclick="clicks++">Pay</button><script>var clicks = 0</script>';
const INCREMENT = 'document.querySelector("button").click()';

let dia;
let site;
const servers = [];

async function newServer(env = {}) {
  servers.push(await startServer({ ...dia.env, ...env }));
  return servers.at(-1);
}

const personOpens = (html, options?) => dia.person.openTab(site.page(html), options);
const frontWindow = async () => (await dia.state()).windows[0];
const emptyReplies = async () => (await dia.state()).emptyReplies;
const isAction = ({ script }) => script?.includes('"command":"beginAction"');

/** Makes the next script that `matches` come too early, as another program's script would. */
function spoil(matches, earlyScriptsRun: string, meanwhile?) {
  const stop = dia.onEvent(async (event) => {
    if (!matches(event)) return;
    stop();
    await dia.set({ scriptGapMs: Number.POSITIVE_INFINITY, earlyScriptsRun });
    const stopAgain = dia.onEvent(async () => {
      stopAgain();
      await dia.set({ scriptGapMs: 0 });
      await meanwhile?.();
    });
  });
}

before(async () => {
  [dia, site] = await Promise.all([startDia(), startSite()]);
});
afterEach(async () => {
  await Promise.all(servers.splice(0).map((server) => server.stop()));
  await dia.reset();
});
after(async () => {
  site.stop();
  await dia.stop();
});

describe('Dia at the measured gap between scripts', () => {
  it('learns the pace on reads, and then keeps to it', async () => {
    const tab_id = await personOpens(`${COUNTER}<a href="${site.page('<title>Paid</title>')}">Next</a>`);
    const server = await newServer();
    await server.ok('click', { selector: 'button', tab_id });
    const whileLearning = await emptyReplies();
    assert.ok(whileLearning > 0);
    assert.equal((await server.ok('click', { selector: 'button', tab_id })).settled, true);
    assert.equal(await dia.evaluate(tab_id, 'clicks'), 2);
    assert.equal((await server.ok('click', { selector: 'a', tab_id })).tab.title, 'Paid');
    // Unpaced, each of these four scripts would get three. On a busy machine, the probe of a slow one can get one.
    assert.ok((await emptyReplies()) - whileLearning < 4);
  });

  it("fails a read whose tab closes before its turn, and reads the person's only if it had closed before", async () => {
    const theirs = await personOpens('<h1>Theirs</h1>');
    const server = await newServer();
    const open = async () => (await server.ok('open_url', { url: site.page('<p>Ours</p>') })).tab.id;
    const ours = await open();
    // The server learns the gap here, so that the next call has to wait for its turn.
    await server.ok('hover', { selector: 'p' });
    const stop = dia.onEvent(({ name }) => {
      // This event goes just before each script.
      if (name !== 'loading') return undefined;
      stop();
      return dia.person.closeTab(ours);
    });
    await server.fails('tab_not_found', 'wait_for_selector', { selector: 'h1' });

    await dia.person.closeTab(await open());
    await dia.person.selectTab(theirs);
    assert.equal((await server.ok('wait_for_selector', { selector: 'h1' })).tab.id, theirs);
  });

  it('makes each change once when two servers take turns, and a third knows of neither', async () => {
    const first = await newServer();
    const all = [first, await newServer({ ARC_MCP_STATE_DIR: first.stateDir }), await newServer()];
    const tab_id = await personOpens(COUNTER);
    await Promise.all(all.map((server) => server.ok('execute_javascript', { code: INCREMENT, tab_id })));
    assert.equal(await dia.evaluate(tab_id, 'clicks'), 3);
  });
});

describe("Dia's empty reply", () => {
  async function warmServer(html: string) {
    await dia.set({ scriptGapMs: 0 });
    const tab_id = await personOpens(html);
    const server = await newServer();
    await server.ok('hover', { selector: 'button', tab_id });
    return { server, tab_id };
  }

  it('slows nothing in a Dia that never gives one', async () => {
    const { server, tab_id } = await warmServer(COUNTER);
    dia.resetCounts();
    await server.ok('get_page_info', { tab_id });
    assert.equal(dia.counts().events, 3);
    assert.equal(existsSync(join(server.stateDir, 'dia', 'turns.json')), false, 'A turn was booked.');
  });

  it('leaves one click, whether or not the script had run, and even if the tab then moves', async () => {
    const { server, tab_id } = await warmServer(COUNTER);
    const windowIds = [(await frontWindow()).id, await dia.person.openWindow()];
    const before = await emptyReplies();
    for (const [index, runs] of ['always', 'never', 'always', 'never'].entries()) {
      const move = () => dia.person.moveTab(tab_id, { windowId: windowIds[(index + 1) % 2] });
      spoil(isAction, runs, index < 2 ? undefined : move);
      await server.ok('click', { selector: 'button', tab_id });
      assert.deepEqual([await dia.evaluate(tab_id, 'clicks'), await emptyReplies()], [index + 1, before + index + 1]);
    }
  });

  it('is outcome_unknown once the page has changed, and the next page is not clicked', async () => {
    const next = site.page(COUNTER);
    const { server, tab_id } = await warmServer(`<button onclick="location = '${next}'">Pay</button>`);
    const hasArrived = () => dia.evaluate(tab_id, 'window.clicks === 0').catch(() => false);
    spoil(isAction, 'always', () => eventually(hasArrived));
    const { error } = await server.fails('outcome_unknown', 'click', { selector: 'button', tab_id });
    assert.match(error, /empty reply/);
    assert.equal(await dia.evaluate(tab_id, 'clicks'), 0);
  });

  it('does not keep a change from a page that has loaded since the last script', async () => {
    const { server, tab_id } = await warmServer(COUNTER);
    await dia.evaluate(tab_id, 'window.clicks = 9, location.reload()');
    await eventually(() => dia.evaluate(tab_id, 'window.clicks === 0').catch(() => false));
    await server.ok('click', { selector: 'button', tab_id });
    assert.equal(await dia.evaluate(tab_id, 'clicks'), 1);
  });
});

describe('Dia', () => {
  async function quickServer(env?) {
    await dia.set({ scriptGapMs: 0 });
    return newServer(env);
  }

  it('lists and reads the tabs of every profile, and opens in the agent space from behind another app', async () => {
    const server = await quickServer();
    const pinned = await personOpens('<h1>Wiki</h1>', { space: 'Agent', location: 'pinned' });
    const theirs = await personOpens('<h1>Inbox</h1>', { space: 'Personal' });
    dia.person.switchToOtherApp();
    assert.match((await server.ok('get_page_content', { tab_id: pinned })).text, /Wiki/);
    await server.fails('no_target_tab', 'get_page_content');
    assert.equal((await dia.state()).frontmost, false);

    const { tab, openedIn, restoredUserTab, raised } = await server.ok('open_url', { url: site.page(COUNTER) });
    assert.deepEqual([openedIn, restoredUserTab, raised], ['Agent', true, true]);
    const { activeTabId, activeSpace } = await frontWindow();
    assert.deepEqual([activeTabId, activeSpace], [theirs, 'Personal']);
    const rows = (await server.ok('list_tabs')).tabs.map((row) => [row.id, row.space, row.location, row.isActive]);
    assert.deepEqual(rows, [
      [tab.id, 'Agent', 'unpinned', false],
      [theirs, 'Personal', 'unpinned', true],
      [pinned, 'Agent', 'pinned', false],
    ]);
  });

  it('shows a profile, a tab or a new tab from behind another app, and says that it raised Dia', async () => {
    const server = await quickServer();
    const theirs = await personOpens('<h1>Inbox</h1>');
    const { spaces } = await server.ok('list_spaces');
    assert.deepEqual(spaces, [
      { id: 'Personal', title: 'Personal', tabCount: 1, isActive: true, isAgentSpace: false },
      { id: 'Agent', title: 'Agent', tabCount: 0, isActive: false, isAgentSpace: true },
    ]);
    dia.person.switchToOtherApp();
    await server.fails('space_not_found', 'open_url', { url: site.page(COUNTER), space: 'Work' });
    assert.equal((await dia.state()).frontmost, false);
    assert.equal((await server.ok('focus_space', { space: 'Agent' })).raised, true);
    assert.equal((await frontWindow()).activeSpace, 'Agent');

    dia.person.switchToOtherApp();
    assert.equal((await server.ok('switch_to_tab', { tab_id: theirs })).raised, true);
    assert.equal((await frontWindow()).activeTabId, theirs);

    await dia.set({ makingSelects: false });
    const { tab } = await server.ok('open_url', { url: site.page(COUNTER), activate: true });
    assert.equal((await frontWindow()).activeTabId, tab.id);
  });

  it('names the launch flag when scripts are off, and leaves Dia running', async () => {
    const server = await quickServer();
    const tab_id = await personOpens(COUNTER);
    await dia.set({ javascriptSwitchOff: true });
    for (const [tool, args] of [['snapshot'], ['click', { selector: 'button' }]]) {
      const { error } = await server.fails('permission_denied', tool, { ...args, tab_id });
      assert.match(error, /Ask the person to quit Dia.*open -a Dia --args --enable-applescript-javascript/);
    }
    assert.equal((await server.ok('list_tabs')).tabs[0].id, tab_id);
    assert.equal(await dia.evaluate(tab_id, 'clicks'), 0);
  });

  it('gives the way out where a window would have to be made', async () => {
    const url = site.page(COUNTER);
    const dedicated = await quickServer({ ARC_MCP_WINDOW: 'dedicated' });
    assert.match((await dedicated.fails('unsupported', 'open_url', { url })).error, /ARC_MCP_SPACE/);
    await dia.person.closeWindow((await frontWindow()).id);
    const server = await newServer();
    assert.match((await server.fails('browser_unavailable', 'open_url', { url })).error, /Command\+N/);
    assert.equal((await server.call('arc_status')).available, false);
  });
});
