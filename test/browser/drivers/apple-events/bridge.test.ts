import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { commandLineOf } from '../../../support/processes.ts';
import { deadOrigin } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';
import { COUNT, fails, reading, soon, useArc } from './harness.ts';

const COUNTER = '<button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>';
const CLICK = { selector: 'button' };

describe('the Arc bridge', () => {
  const rig = useArc();

  /** Starts a server, which opens the page. `read` evaluates in that page, without the server. */
  async function serverWithPage(html: string, env = {}) {
    const server = await rig.startServer(env);
    const { tab } = await server.ok('open_url', { url: rig.site.page(html) });
    return { server, read: (expression: string) => rig.arc.evaluate(tab.id, expression) };
  }

  it('touches nothing until it is used, and spends few events once warm', async () => {
    assert.deepEqual(rig.arc.workerPids(), []);
    const { tabId, link } = await rig.load('<p>Ours</p>');
    const { driver } = rig;
    assert.deepEqual(await rig.cost(() => link.evaluate(COUNT, soon())), { spawns: 0, events: 2 });
    assert.deepEqual(await rig.cost(() => rig.titleOf(tabId)), { spawns: 0, events: 2 });
    assert.deepEqual(await rig.cost(() => driver.locationOf(tabId, soon())), { spawns: 0, events: 0 });
    assert.deepEqual(await rig.cost(() => driver.activeTabId(soon())), { spawns: 0, events: 3 });
    const unseen = await rig.arc.person.openTab(rig.site.page('<p>New</p>'));
    const firstCall = () => rig.titleOf(unseen).then(() => driver.locationOf(unseen, soon()));
    assert.deepEqual(await rig.cost(firstCall), { spawns: 0, events: 3 });
  });

  it('spawns nothing when warm, and reads in two Apple Events', async () => {
    const { server } = await serverWithPage(COUNTER);
    await server.ok('snapshot');
    for (const tool of ['get_page_content', 'snapshot', 'get_page_info', 'get_links']) {
      rig.arc.resetCounts();
      await server.ok(tool);
      const { spawns, events, scriptBytes } = rig.arc.counts();
      assert.ok(spawns === 0 && events <= 2 && scriptBytes < 2000, `${tool}: ${spawns}, ${events}, ${scriptBytes}`);
    }
    await server.ok('click', CLICK);
    assert.equal(rig.arc.counts().spawns, 0);
    assert.equal((await server.ok('arc_status')).bridge, 'worker');
  });

  it('carries a large value whole, and never on a command line', async () => {
    const { server, read } = await serverWithPage('<textarea id="notes"></textarea>');
    const value = `${'hunter2 漢😀'.repeat(100)}\n`.repeat(10) + 'x'.repeat(150_000);
    await server.ok('fill', { selector: '#notes', value });
    assert.ok((await read('notes.value')) === value);
    assert.doesNotMatch(rig.arc.workerPids().map(commandLineOf).join(), /hunter2/);
  });

  it('carries any text both ways, and gives nothing for a script that gives no string', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    const echoes = async (text) => (await link.evaluate(reading(JSON.stringify(text)), soon())) === text;
    const examples = [['"\\\u2028\0<😀\n'], ['漢'.repeat(350_000)], ['null'], ['']];
    await fc.assert(fc.asyncProperty(fc.string({ unit: 'binary' }), echoes), { seed: 1, numRuns: 50, examples });
    for (const source of ['1', 'missing.name', '(']) {
      assert.equal(await link.evaluate(reading(source), soon()), undefined);
    }
  });

  it('answers 50 calls at once, each with its own result', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    const names = Array.from({ length: 50 }, (_, index) => `call ${index}`);
    assert.deepEqual(await Promise.all(names.map((name) => link.evaluate(reading(`'${name}'`), soon()))), names);
  });

  it('sends a change once when its worker dies, says that the outcome is unknown, and recovers', async () => {
    const { server, read } = await serverWithPage(COUNTER);
    rig.once('execute', ({ pid }) => process.kill(pid, 'SIGKILL'));
    await server.fails('outcome_unknown', 'click', CLICK);
    assert.equal((await server.ok('get_page_content')).text, '1');
    await server.ok('click', CLICK);
    assert.equal(await read('clicks'), 2);
    assert.equal((await server.ok('arc_status')).health.workerRestarts, 1);
  });

  it('carries on when a worker dies before the change has left it', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    rig.once('loading', ({ pid }) => process.kill(pid, 'SIGKILL'));
    assert.equal(await link.evaluate(COUNT, soon()), '1');
  });

  it('gives up on a change only once it can no longer happen', async () => {
    const { server, read } = await serverWithPage(COUNTER);
    // Arc holds the script until the call has given up, and then runs it.
    rig.once('execute', () => failure);
    const failure = server.fails('outcome_unknown', 'click', CLICK);
    assert.match((await failure).error, /dialog/);
    assert.equal((await server.ok('get_page_content')).text, 'Add');
    assert.equal(await read('clicks'), 0);
  });

  it('gives up on a tab that is asleep or loading, while others still answer', async () => {
    const server = await rig.startServer();
    const asleep = await rig.arc.person.openTab(rig.site.page('<p>Asleep</p>'), { asleep: true });
    const url = rig.site.other.page(`<img src="${rig.site.hanging()}">`);
    const loading = (await server.ok('open_url', { url, wait_until_loaded: false })).tab.id;
    await server.ok('open_url', { url: rig.site.page('<p>Awake</p>') });
    const stuck = Promise.all([
      server.fails('tab_unresponsive', 'get_page_content', { tab_id: asleep }),
      server.fails('tab_loading', 'get_page_content', { tab_id: loading }),
    ]);
    assert.equal((await Promise.race([stuck, server.ok('get_page_content')])).text, 'Awake');
    assert.match((await stuck)[1].error, /stop_loading/);
  });

  it('never navigates after saying that it could not', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    const names = [];
    rig.onEvent(({ name }) => void names.push(name));
    await rig.arc.set({ permission: 'prompting' });
    const urls = [rig.site.page('<p>By script</p>'), 'data:text/html,By its URL'];
    await Promise.all(urls.map((url) => fails(link.navigate(url, soon()), 'browser_unavailable', /prompt/)));
    await rig.arc.set({ permission: 'granted' });
    await link.isLoading(soon());
    assert.deepEqual(names.sort(), ['id', 'loading', 'loading']);
  });

  it('kills a stuck worker when its call is cancelled', async () => {
    const asleep = await rig.arc.person.openTab(rig.site.origin, { asleep: true });
    const link = await rig.driver.connect(asleep, false, soon());
    const cancel = new AbortController();
    rig.once('execute', () => cancel.abort());
    await fails(link.evaluate(reading('""'), soon(cancel.signal)), 'cancelled');
    await eventually(() => rig.arc.workerPids().length === 0);
  });

  it('falls back on one process a call when the worker never greets', async () => {
    await rig.arc.set({ neverGreets: true });
    const { server, read } = await serverWithPage(COUNTER);
    await server.ok('click', CLICK);
    assert.equal(await read('clicks'), 1);
    const { spawns, events } = await rig.cost(() => server.ok('get_page_content'));
    assert.ok(spawns === 1 || spawns === 2, 'one for the call, and perhaps a new try at a lasting worker');
    assert.equal(events, 2);
    assert.equal((await server.ok('arc_status')).bridge, 'one-shot');
  });

  it('goes back to a lasting worker after a first start that was only slow', async () => {
    await rig.arc.set({ spawnDelayMs: 3_200 });
    const listing = rig.driver.listTabs(soon());
    await eventually(() => rig.arc.counts().spawns === 1);
    await rig.arc.set({ spawnDelayMs: 0 });
    await listing;
    assert.equal((await rig.driver.status(soon())).bridge, 'one-shot');
    await eventually(async () => (await rig.driver.status(soon())).bridge === 'worker');
    assert.equal((await rig.cost(() => rig.driver.listTabs(soon()))).spawns, 0);
  });

  it('carries on with Apple Events when the DevTools port is dead', async () => {
    const { server, read } = await serverWithPage(COUNTER, { ARC_MCP_CDP_URL: await deadOrigin() });
    assert.equal((await server.ok('click', CLICK)).trusted, false);
    assert.equal(await read('clicks'), 1);
    const { devtools } = await server.ok('arc_status');
    assert.ok(!devtools.connected && devtools.problem);
  });

  it('waits for the permission prompt, which status names without waiting', async () => {
    await rig.arc.set({ permission: 'prompting' });
    const listing = rig.driver.listTabs(soon());
    const { problem } = await rig.driver.status(soon());
    assert.equal(problem.code, 'permission_denied');
    assert.match(problem.error, /prompt/);
    await rig.arc.set({ permission: 'granted' });
    assert.equal((await listing).tabs.length, 1);
  });

  /** Both a call and arc_status name the problem. */
  async function assertProblem(server, code: string, remedy: RegExp) {
    assert.match((await server.fails(code, 'list_tabs')).error, remedy);
    const { available, problem } = await server.ok('arc_status');
    assert.deepEqual([available, problem.code], [false, code]);
    assert.match(problem.error, remedy);
  }

  it('names the remedy for each refusal', async () => {
    const { server } = await serverWithPage(COUNTER);
    await rig.arc.set({ javascriptSwitchOff: true });
    assert.match((await server.fails('permission_denied', 'click', CLICK)).error, /JavaScript from Apple Events/);
    assert.match((await server.fails('permission_denied', 'get_page_content')).error, /JavaScript from Apple Events/);

    await rig.arc.set({ permission: 'refused' });
    assert.match((await server.fails('permission_denied', 'click', CLICK)).error, /Automation/);
    await assertProblem(server, 'permission_denied', /Automation/);

    await rig.arc.set({ permission: 'granted' });
    await rig.arc.person.closeWindow(rig.windowId);
    await assertProblem(server, 'browser_unavailable', /no window/);
    await fails(rig.driver.activeTabId(soon()), 'browser_unavailable', /no window/);

    const missing = rig.newDriver({ ARC_MCP_OSASCRIPT: `${rig.stateDir}/osascript` });
    await fails(missing.listTabs(soon()), 'browser_unavailable', /^(?!.*bundle).*ARC_MCP_OSASCRIPT/);
  });

  it('launches Arc only to open a tab, and finds its tabs again afterwards', async () => {
    const server = await rig.startServer();
    const theirs = { tab_id: rig.theirs };
    assert.equal((await server.ok('get_page_info', theirs)).title, 'Theirs');

    await rig.arc.person.quit();
    assert.match((await server.fails('browser_unavailable', 'get_page_info', theirs)).error, /not running/);
    await assertProblem(server, 'browser_unavailable', /not running/);
    assert.equal((await rig.arc.state()).running, false);

    const { tab } = await server.ok('open_url', { url: rig.site.page('<title>Launched</title>') });
    assert.equal(await rig.arc.evaluate(tab.id, 'document.title'), 'Launched');
    assert.equal(await eventually(async () => (await server.call('get_page_info', theirs)).title), 'Theirs');
  });
});
