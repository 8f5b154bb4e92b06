import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers, startApp } from '../../support/drivers.ts';
import { assertLeavesNothing, assertRecovers, blockOn, COUNTER } from './helpers.ts';

const NAMES = Array.from({ length: 10 }, (_, index) => `field${index}`);
const FORM = COUNTER + NAMES.map((name) => `<input id="${name}">`).join('');
const CLICK = { selector: 'button' };

onDrivers(['arc'], 'the cost of a call', (app) => {
  async function assertCost(maxEvents, tool, args, maxBytes = Number.POSITIVE_INFINITY) {
    app.browser.resetCounts();
    await app.ok(tool, args);
    const { spawns, events, scriptBytes } = app.browser.counts();
    const cost = `${tool}: ${spawns} spawns, ${events} events, ${scriptBytes} bytes`;
    assert.ok(spawns === 0 && events <= maxEvents && scriptBytes < maxBytes, cost);
  }

  it('is 4 events for a warm click or fill, and 6 for a form of ten fields', async () => {
    await app.open(FORM);
    await assertCost(4, 'click', CLICK, 2000);
    await assertCost(4, 'fill', { selector: '#field0', value: 'Ada' }, 2000);
    const fields = NAMES.map((name) => ({ selector: `#${name}`, value: name }));
    await assertCost(6, 'fill_form', { fields }, 2000);
    assert.deepEqual(await app.read('[clicks, field9.value]'), [1, 'field9']);
  });

  it("is 3 more for a document's first call, and 3 more for finding the active tab", async () => {
    await app.ok('list_tabs');
    const tab_id = await app.personOpens(FORM);
    await assertCost(2 + 3, 'snapshot', { tab_id: await app.personOpens(FORM) });
    await assertCost(2 + 3, 'snapshot', {}, 2000);
    // This tab is hidden. In a visible one a click also waits for the page's timers, which a busy machine delays.
    await assertCost(4 + 3, 'click', { ...CLICK, tab_id });
    await app.read('location.reload()', tab_id);
    await app.until('clicks === 0 && document.readyState === "complete"', tab_id);
    await assertCost(4 + 3, 'click', { ...CLICK, tab_id });
  });

  it('has only empty scripts in it before a sleeping tab is sent elsewhere by its URL', async () => {
    const tab_id = await app.browser.person.openTab(app.site.page('<p>Old</p>'), { asleep: true, location: 'pinned' });
    const events = [];
    const stop = app.browser.onEvent((event) => void events.push(event));
    const url = app.site.page('<p>New</p>');
    const { loaded, raised } = await app.ok('open_url', { url, tab_id, new_tab: false }).finally(stop);
    assert.deepEqual([loaded, raised, await app.read('location.href', tab_id)], [true, true, url]);
    const before = events.slice(
      0,
      events.findIndex(({ name }) => name === 'setUrl'),
    );
    assert.deepEqual(new Set(before.flatMap(({ script }) => script ?? [])), new Set(['""']));
  });
});

it('names the way out where no background tab answers, and serves the tab in front meanwhile', async (test) => {
  const app = await startApp(test, 'arc');
  const front = await app.personOpens('<p>Front</p>');
  await app.browser.set({ backgroundTabsHang: true });
  const { loaded, note } = await app.open(COUNTER);
  assert.equal(loaded, false);
  assert.match(note, /does not answer.*switch_to_tab.*ARC_MCP_WINDOW/);
  const stuck = app.fails('tab_unresponsive', 'click', CLICK);
  assert.equal((await Promise.race([stuck, app.ok('get_page_content', { tab_id: front })])).text, 'Front');
  assert.match((await stuck).error, /switch_to_tab/);
  await app.fails('outcome_unknown', 'reload_tab');
  await app.ok('switch_to_tab', { tab_id: app.tabId });
  await app.ok('click', CLICK);
  assert.equal(await app.read('clicks'), 1);
  await assertLeavesNothing(app.server);
});

it('clicks at most once when a worker hangs, permission goes or Arc quits in the middle', async (test) => {
  const app = await startApp(test, 'arc');
  const arc = app.browser;
  const faults = [
    [/did not answer|does not answer/, () => arc.workerPids().map((pid) => process.kill(pid, 'SIGSTOP'))],
    [/Automation/, () => arc.set({ permission: 'refused' })],
    [/Arc quit|not running/, () => arc.person.quit()],
  ];
  for (const [index, [cause, causeFault]] of faults.entries()) {
    const pay = app.site.route(`/pay-${index}`, async (_, response) => {
      await causeFault();
      response.end();
    });
    await app.open(`<button onclick="${blockOn(pay)}">Pay</button>`);
    assert.match((await app.fails('outcome_unknown', 'click', CLICK)).error, cause);
    await arc.set({ permission: 'granted' });
  }
  await assertRecovers(app.server, app.site);
  for (const index of faults.keys()) assert.equal(app.site.requestsTo(`/pay-${index}`).length, 1);
});

it('leaves no worker behind when the server gets SIGKILL in the middle of an event', async (test) => {
  const app = await startApp(test, 'arc');
  await app.open(COUNTER);
  const reached = new Promise((resolve) => {
    const stop = app.browser.onEvent(() => {
      stop();
      return new Promise((endEvent) => resolve(endEvent));
    });
  });
  const reading = assert.rejects(app.call('snapshot'), /closed/);
  const endEvent = await reached;
  await assertLeavesNothing(app.server, () => {
    process.kill(app.server.pid, 'SIGKILL');
    endEvent();
  });
  await reading;
});
