import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { eventually } from '../../../support/wait.ts';
import { fails, soon, useArc } from './harness.ts';

const SPACES = ['Personal', 'Work', 'Agent'];

describe("Arc's tabs", () => {
  const rig = useArc({ spaces: SPACES });
  const urlOf = async (id) => (await rig.arc.state()).tabs.find((tab) => tab.id === id)?.url;

  it('lists 500 tabs of two windows once each, in 20 events', async () => {
    for (let index = 1; index < 500; index++) {
      await rig.arc.person.openTab(`${rig.site.origin}/${index}`, { space: 'Work', asleep: true });
    }
    await rig.arc.person.openWindow();
    const { tabs, isComplete } = await rig.driver.listTabs(soon());
    assert.deepEqual([tabs.length, isComplete], [500, true]);
    const active = tabs.filter((tab) => tab.isActive).map((tab) => [tab.id, tab.space, tab.windowId, tab.windowIndex]);
    assert.deepEqual(active, [[rig.theirs, 'Personal', rig.windowId, 2]]);
    const { events } = await rig.cost(() => rig.driver.listTabs(soon()));
    assert.ok(events <= 20, `${events} events`);
  });

  it('lists 500 tabs in three spaces in 20 Apple Events', async () => {
    const server = await rig.startServer();
    for (let index = 1; index < 500; index++) {
      await rig.arc.person.openTab(`${rig.site.origin}/${index}`, { space: SPACES[index % 3], asleep: true });
    }
    rig.arc.resetCounts();
    const { tabs, total, nextOffset } = await server.ok('list_tabs');
    assert.ok(rig.arc.counts().events <= 20, `${rig.arc.counts().events} events`);
    assert.deepEqual([tabs.length, total, nextOffset, tabs[0].isActive], [100, 500, 100, true]);
    for (const { url, space } of tabs.slice(1)) assert.equal(space, SPACES[new URL(url).pathname.slice(1) % 3]);
  });

  it('gives each tab its own URL while the person opens a tab at every event', async () => {
    let opened = 0;
    rig.onEvent(() => rig.arc.person.openTab(`${rig.site.origin}/${opened++}`, { asleep: true }));
    const { tabs } = await rig.driver.listTabs(soon());
    assert.ok(tabs.length > 1);
    for (const { id, url } of tabs) assert.equal(url, await urlOf(id));
  });

  it('does not vouch for a listing taken with no window in sight', async () => {
    await rig.arc.person.minimizeWindow(rig.windowId);
    const { tabs, isComplete } = await rig.driver.listTabs(soon());
    assert.deepEqual([tabs.length, isComplete], [1, false]);
  });

  it("puts back the person's favourite and space, or their empty space", async () => {
    await rig.arc.person.openTab(rig.site.page('<p>Mail</p>'), { location: 'topApp' });
    for (const hasTab of [true, false]) {
      const before = await rig.window();
      const { openedIn, restoredUserTab } = await rig.open(rig.site.page('<p>Ours</p>'));
      assert.deepEqual([openedIn, restoredUserTab, await rig.window()], ['Agent', hasTab, before]);
      await rig.arc.person.focusSpace('Work');
    }
  });

  it("finds its tab and puts the person's back although a worker dies in the search", async () => {
    const killWorkers = () => {
      for (const pid of rig.arc.workerPids()) process.kill(pid, 'SIGKILL');
    };
    rig.once('make', () => rig.once('tabs.id', killWorkers));
    const url = rig.site.page('<p>Ours</p>');
    const { tabId } = await rig.open(url);
    assert.deepEqual([await urlOf(tabId), (await rig.window()).activeTabId], [url, rig.theirs]);
  });

  it('says when the window in which it selected a tab is not the one in front', async () => {
    assert.deepEqual(await rig.driver.selectTab(rig.theirs, true, soon()), { isOutOfSight: false, raised: true });
    await rig.arc.person.openWindow();
    assert.deepEqual(await rig.driver.selectTab(rig.theirs, true, soon()), { isOutOfSight: true, raised: true });
  });

  it('tells its tab from one that the person opens at the same moment, and leaves theirs selected', async () => {
    let theirs;
    rig.once('make', () =>
      rig.once('tabs.id', async () => {
        theirs = await rig.arc.person.openTab(rig.site.page('<p>Theirs</p>'), { space: 'Agent' });
      }),
    );
    const url = rig.site.page('<p>Ours</p>');
    const { tabId, restoredUserTab } = await rig.open(url);
    assert.deepEqual([await urlOf(tabId), restoredUserTab, (await rig.window()).activeTabId], [url, false, theirs]);
  });

  it('claims neither of two tabs that it cannot tell apart', async () => {
    const url = rig.site.page('<p>Same</p>');
    rig.once('make', () =>
      rig.once('tabs.id', async () => {
        await rig.arc.person.openTab(url, { space: 'Agent' });
        await eventually(() => rig.site.requestsTo(new URL(url).pathname).length === 2);
      }),
    );
    await fails(rig.open(url, { onCreated: assert.fail }), 'outcome_unknown', /list_tabs/);
  });

  it('reports its tab even if the call is cancelled, or the worker dies, as the tab is made', async () => {
    const cancel = new AbortController();
    for (const interruption of [({ pid }) => process.kill(pid, 'SIGKILL'), () => cancel.abort()]) {
      const url = rig.site.page('<p>Ours</p>');
      const created = [];
      rig.once('make', interruption);
      await rig.open(url, { onCreated: (id) => created.push(id) }, rig.driver, soon(cancel.signal)).catch(() => {});
      assert.deepEqual(await Promise.all(created.map(urlOf)), [url]);
      assert.equal((await rig.window()).activeTabId, rig.theirs);
    }
  });

  it('gives agents that open one URL at once a tab each', async () => {
    const url = rig.site.page('<p>Same</p>');
    const agents = [rig.driver, rig.driver, rig.newDriver(), rig.newDriver()];
    const opened = await Promise.all(agents.map((driver) => rig.open(url, {}, driver)));
    assert.equal(new Set(opened.map(({ tabId }) => tabId)).size, 4);
    assert.equal((await rig.window()).activeTabId, rig.theirs);
  });

  it('opens about: and data: URLs, with a state folder that cannot be written', async () => {
    await writeFile(join(rig.stateDir, 'file'), '');
    const driver = rig.newDriver({ ARC_MCP_STATE_DIR: join(rig.stateDir, 'file', 'state') });
    for (const url of ['about:blank', 'data:text/html,Hello']) {
      const { tabId } = await rig.open(url, {}, driver);
      await eventually(async () => (await rig.arc.evaluate(tabId, 'location.href').catch(() => '')) === url);
    }
  });

  it('closes, selects and photographs the tab that is named', async () => {
    const { driver } = rig;
    const { tabId } = await rig.load('<title>Ours</title>');
    await fails(driver.captureWindow(tabId, soon()), 'unsupported', /no visible window/);
    await driver.selectTab(tabId, true, soon());
    assert.deepEqual([(await rig.window()).activeTabId, (await rig.arc.state()).frontmost], [tabId, true]);
    assert.equal((await driver.captureWindow(tabId, soon())).toString('latin1', 1, 4), 'PNG');
    await rig.arc.set({ screenRecording: false });
    await fails(driver.captureWindow(tabId, soon()), 'unsupported', /Screen Recording/);
    await driver.closeTab(tabId, soon());
    assert.equal(await urlOf(tabId), undefined);
  });
});
