import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers, startApp } from '../../../support/drivers.ts';
import { commandLineOf } from '../../../support/processes.ts';
import { deadOrigin } from '../../../support/site.ts';

const COUNTER = '<button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>';

onDrivers(['arc'], 'the bridge', (app) => {
  it('spawns nothing when warm, and reads in two Apple Events', async () => {
    await app.open(COUNTER);
    await app.ok('snapshot');
    for (const tool of ['get_page_content', 'snapshot', 'get_page_info', 'get_links']) {
      app.browser.resetCounts();
      await app.ok(tool);
      const { spawns, events, scriptBytes } = app.browser.counts();
      assert.ok(spawns === 0 && events <= 2 && scriptBytes < 2000, `${tool}: ${spawns}, ${events}, ${scriptBytes}`);
    }
    await app.ok('click', { selector: 'button' });
    assert.equal(app.browser.counts().spawns, 0);
    assert.equal((await app.ok('arc_status')).bridge, 'worker');
  });

  it('carries a large value whole, and never on a command line', async () => {
    await app.open('<textarea id="notes"></textarea>');
    const value = 'hunter2 漢😀\n'.repeat(1000) + 'x'.repeat(150_000);
    await app.ok('fill', { selector: '#notes', value });
    assert.ok((await app.read('notes.value')) === value);
    assert.doesNotMatch(app.browser.workerPids().map(commandLineOf).join(), /hunter2/);
  });

  it('never repeats an action whose answer was lost, and recovers', async () => {
    const sent = app.site.route('/sent', (_, response) => {
      for (const pid of app.browser.workerPids()) process.kill(pid, 'SIGKILL');
      response.end();
    });
    await app.open(`<button onclick="pay()">Pay</button><script>
      function pay() { const request = new XMLHttpRequest(); request.open('POST', '${sent}', false); request.send() }
    </script>`);
    await app.fails('outcome_unknown', 'click', { selector: 'button' });
    await app.ok('get_page_content');
    assert.equal(app.site.requestsTo('/sent').length, 1);
    assert.ok((await app.ok('arc_status')).health.workerRestarts >= 1);
  });

  it('does nothing when Arc runs a script after the call has given up', async () => {
    await app.open(COUNTER);
    let clicking;
    const stop = app.browser.onEvent(({ name }) => name === 'execute' && clicking);
    clicking = app.call('click', { selector: 'button' });
    const { code } = await clicking.finally(stop);
    assert.match(code, /^(outcome_unknown|tab_unresponsive)$/);
    await app.ok('get_page_content');
    assert.equal(await app.read('clicks'), 0);
  });

  it('gives up on a tab that is asleep or loading, while others still answer', async () => {
    const asleep = await app.browser.person.openTab(app.site.page('<p>Asleep</p>'), { asleep: true });
    const url = app.site.other.page(`<img src="${app.site.hanging()}">`);
    const loading = (await app.ok('open_url', { url, wait_until_loaded: false })).tab.id;
    await app.open('<p>Awake</p>');
    const stuck = Promise.all([
      app.fails('tab_unresponsive', 'get_page_content', { tab_id: asleep }),
      app.fails('tab_loading', 'get_page_content', { tab_id: loading }),
    ]);
    assert.equal((await Promise.race([stuck, app.ok('get_page_content')])).text, 'Awake');
    assert.match((await stuck)[1].error, /stop_loading/);
  });

  it('carries on with Apple Events when the DevTools port is dead', async () => {
    const server = await app.startServer({ ARC_MCP_CDP_URL: await deadOrigin() });
    const { tab } = await server.ok('open_url', { url: app.site.page(COUNTER) });
    assert.equal((await server.ok('click', { selector: 'button' })).trusted, false);
    assert.equal(await app.read('clicks', tab.id), 1);
    const { devtools } = await server.ok('arc_status');
    assert.ok(!devtools.connected && devtools.problem);
  });
});

it('lists 500 tabs in three spaces in 20 Apple Events', async (test) => {
  const spaces = ['Personal', 'Work', 'Agent'];
  const app = await startApp(test, 'arc', { spaces });
  for (let index = 1; index < 500; index++) {
    await app.browser.person.openTab(`${app.site.origin}/${index}`, { space: spaces[index % 3], asleep: true });
  }
  app.browser.resetCounts();
  const { tabs, total, nextOffset } = await app.ok('list_tabs');
  assert.ok(app.browser.counts().events <= 20, `${app.browser.counts().events} events`);
  assert.deepEqual([tabs.length, total, nextOffset, tabs[0].isActive], [100, 500, 100, true]);
  for (const { url, space } of tabs.slice(1)) assert.equal(space, spaces[new URL(url).pathname.slice(1) % 3]);
});

it('runs once a call where the worker never greets', async (test) => {
  const app = await startApp(test, 'arc');
  await app.browser.set({ neverGreets: true });
  await app.open(COUNTER);
  await app.ok('click', { selector: 'button' });
  assert.equal(await app.read('clicks'), 1);
  assert.equal((await app.ok('arc_status')).bridge, 'one-shot');
});

it('names the remedy when Arc refuses, has no window or is closed', async (test) => {
  const app = await startApp(test, 'arc');
  const arc = app.browser;
  async function assertProblem(code, remedy) {
    assert.match((await app.fails(code, 'list_tabs')).error, remedy);
    const { available, problem } = await app.ok('arc_status');
    assert.deepEqual([available, problem.code], [false, code]);
  }

  await arc.set({ permission: 'refused' });
  await assertProblem('permission_denied', /Automation/);
  await arc.set({ permission: 'granted', javascriptSwitchOff: true });
  assert.match((await app.fails('permission_denied', 'get_page_content')).error, /JavaScript from Apple Events/);
  await arc.set({ javascriptSwitchOff: false });
  await arc.person.closeWindow((await arc.state()).windows[0].id);
  await assertProblem('browser_unavailable', /window/);
  await arc.person.quit();
  await assertProblem('browser_unavailable', /running/);
  assert.equal((await arc.state()).running, false);
  await app.open('<title>Launched</title>');
  assert.equal(await app.read('document.title'), 'Launched');
});
