import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { eventually } from '../../../support/wait.ts';
import { COUNT, fails, reading, soon, useArc } from './harness.ts';

describe('scripts in Arc tabs', () => {
  const rig = useArc();

  it('calls sleeping tabs unresponsive, for a change too, and answers for others meanwhile', async () => {
    const { tabId } = await rig.load('<title>Awake</title>');
    const asleep = await rig.arc.person.openTab(rig.site.page('<title>Woken</title>'), { asleep: true });
    const link = await rig.driver.connect(asleep, false, soon());
    const stuck = [COUNT, reading('""')].map((script) =>
      fails(link.evaluate(script, soon()), 'tab_unresponsive', /^(?!.*dedicated).*switch_to_tab/),
    );
    assert.equal(await Promise.race([...stuck, rig.titleOf(tabId)]), 'Awake');
    await Promise.all(stuck);
    await rig.driver.selectTab(asleep, false, soon());
    assert.equal(await eventually(() => rig.titleOf(asleep).catch(() => undefined)), 'Woken');
  });

  it('leaves no change in doubt in a tab that a restart of Arc has put to sleep', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    await rig.arc.person.quit();
    await rig.arc.person.launch();
    await fails(link.evaluate(COUNT, soon()), 'tab_unresponsive');
  });

  it('asks a tab that has long been quiet whether it is awake, before it sends a change', async (test) => {
    const { link } = await rig.load('<p>Ours</p>');
    await rig.arc.set({ backgroundTabsHang: true });
    const now = performance.now.bind(performance);
    test.mock.method(performance, 'now', () => now() + 60_000);
    await fails(link.evaluate(COUNT, soon()), 'tab_unresponsive', /switch_to_tab/);
  });

  it('sends nothing to a loading tab, until it is stopped', async () => {
    const { tabId, link } = await rig.load('<p>Ours</p>');
    await link.navigate(rig.site.page(`<img src="${rig.site.hanging()}">`), soon());
    await eventually(() => rig.arc.evaluate(tabId, 'document.images.length').catch(() => 0));
    await fails(link.evaluate(COUNT, soon()), 'tab_loading');
    await link.stop(soon());
    assert.equal(await link.evaluate(COUNT, soon()), '1');
  });

  it('sends a read again when the start of a load swallows it', async () => {
    const { tabId, link } = await rig.load('<title>Old</title>');
    let finish;
    const url = rig.site.route('/next', (_, response) => {
      finish = () => response.writeHead(200, { 'content-type': 'text/html' }).end('<title>New</title>');
    });
    rig.once('execute', async () => {
      await rig.arc.evaluate(tabId, `void (location.href = '${url}')`);
      setImmediate(await eventually(() => finish));
    });
    assert.equal(await link.evaluate(reading('document.title'), soon()), 'New');
  });

  it('runs a slow read once, and waits longer for one that asks', async () => {
    const { tabId, link } = await rig.load('<p>Ours</p>');
    const slow = (ms) => (expires) =>
      `[${COUNT.source(expires)}, ((end) => { while (Date.now() < end); })(Date.now() + ${ms})][0]`;
    assert.equal(await link.evaluate({ source: slow(1500), changesPage: false }, soon()), '1');
    assert.equal(await link.evaluate({ source: slow(3200), changesPage: false, replyTimeoutMs: 9000 }, soon()), '2');
    assert.equal(await rig.countIn(tabId), 2);
  });

  it('follows a tab that another window has taken, even into its background', async () => {
    const { person } = rig.arc;
    assert.equal(await rig.titleOf(rig.theirs), 'Theirs');
    // The search takes three workers, and the stand-in starts one far more slowly than osascript does.
    await Promise.all([1, 2, 3].map(() => rig.driver.listTabs(soon())));
    await person.openTab(rig.site.page('<p>Cover</p>'));
    const windowId = await person.openWindow();
    await person.selectTab(rig.theirs, { windowId });
    await person.openTab(rig.site.page('<p>Cover</p>'), { windowId });
    assert.equal(await rig.titleOf(rig.theirs), 'Theirs');
    assert.deepEqual(await rig.cost(() => rig.titleOf(rig.theirs)), { spawns: 0, events: 2 });
  });

  it("sends no script to a page of Arc's own, and does once the tab has left it", async () => {
    const tabId = await rig.arc.person.openTab('arc://settings');
    await rig.driver.listTabs(soon());
    rig.arc.resetCounts();
    await fails(rig.titleOf(tabId), 'unsupported', /arc:\/\/settings/);
    assert.equal(rig.arc.counts().scriptBytes, 0);
    await (await rig.newDriver().connect(tabId, false, soon())).navigate(rig.site.page('<title>Web</title>'), soon());
    assert.equal(await eventually(() => rig.titleOf(tabId).catch(() => undefined)), 'Web');
  });

  it('says that a closed or unknown tab is not found', async () => {
    const { tabId, link } = await rig.load('<p>Ours</p>');
    await rig.arc.person.closeTab(tabId);
    await fails(link.evaluate(COUNT, soon()), 'tab_not_found');
    await fails(link.reload(soon()), 'tab_not_found');
    for (const method of ['describeTab', 'locationOf', 'closeTab', 'captureWindow']) {
      await fails(rig.driver[method]('"nothing"', soon()), 'tab_not_found');
    }
    await fails(rig.driver.selectTab(tabId, false, soon()), 'tab_not_found');
  });
});
