import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { startChromium } from '../../../support/chromium.ts';
import { deadOrigin } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';
import { COUNT, soon, useArc } from './harness.ts';

describe('DevTools on Arc', () => {
  const rig = useArc({ devtools: true });
  const rootAttributes = (tabId) => rig.arc.evaluate(tabId, 'document.documentElement.attributes.length');

  it('matches each of several tabs with one URL to its own target, and leaves no marker', async () => {
    const url = rig.site.page('<p>Same</p>');
    const ids = [];
    for (let count = 0; count < 3; count++) ids.push(await rig.arc.person.openTab(url));
    for (const tabId of [ids[1], ids[2], ids[2]]) {
      const link = await rig.driver.connect(tabId, false, soon());
      assert.ok(link.input);
      await link.evaluate(COUNT, soon());
    }
    assert.deepEqual(await Promise.all(ids.map(rig.countIn)), [0, 1, 2]);
    assert.deepEqual(await Promise.all(ids.map(rootAttributes)), [0, 0, 0]);
    assert.deepEqual(await rig.cost(() => rig.driver.connect(ids[1], false, soon())), { spawns: 0, events: 0 });
  });

  it('makes a new tab blank by Apple Event, and attaches before it loads', async () => {
    const url = rig.site.page('<title>Ours</title>');
    const { tabId, isBlank } = await rig.open(url);
    const link = await rig.driver.connect(tabId, true, soon());
    assert.deepEqual([isBlank, Boolean(link.input), await rig.arc.strayTargets()], [true, true, []]);
    await link.navigate(url, soon());
    await eventually(async () => (await rig.driver.describeTab(tabId, soon())).title === 'Ours');
    assert.deepEqual((await rig.driver.status(soon())).devtools, { connected: true });
  });

  it('finds the tab behind a target, among others with its URL', async () => {
    const url = rig.site.page('<p>Same</p>');
    const wanted = await rig.arc.person.openTab(url);
    await rig.arc.person.openTab(url);
    const { targetId } = await rig.newDriver().connect(wanted, false, soon());
    assert.equal(await rig.driver.tabIdOfTarget(targetId, soon()), wanted);
    assert.equal(await rootAttributes(wanted), 0);
  });

  it("carries on with Apple Events, at no further cost, when the port is dead or another browser's", async (test) => {
    const stranger = await startChromium();
    test.after(() => stranger.stop());
    await stranger.person.openTab((await rig.driver.describeTab(rig.theirs, soon())).url);
    const ports = [
      [await deadOrigin(), /No DevTools answers/],
      [stranger.env.ARC_MCP_CDP_URL, /another browser/],
    ];
    for (const [ARC_MCP_CDP_URL, problem] of ports) {
      const driver = rig.newDriver({ ARC_MCP_CDP_URL });
      assert.equal((await driver.connect(rig.theirs, false, soon())).input, undefined);
      assert.equal(await rig.titleOf(rig.theirs, driver), 'Theirs');
      assert.deepEqual(await rig.cost(() => rig.titleOf(rig.theirs, driver)), { spawns: 0, events: 2 });
      assert.match((await driver.status(soon())).devtools.problem, problem);
      assert.equal(await rootAttributes(rig.theirs), 0);
    }
  });
});
