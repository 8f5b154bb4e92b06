import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { tolerate } from '../../../../src/core/errors.ts';
import { eventually } from '../../../support/wait.ts';
import { COUNT, fails, soon, useArc } from './harness.ts';

describe('the dedicated window', () => {
  const rig = useArc();
  const newAgent = () => rig.newDriver({ ARC_MCP_WINDOW: 'dedicated' });
  const visibleWindows = async () => (await rig.arc.state()).windows.filter((window) => window.visible);

  it('is named as the way out when a tab of ours does not answer', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    await rig.arc.set({ backgroundTabsHang: true });
    await fails(link.evaluate({ ...COUNT, changesPage: false }, soon()), 'tab_unresponsive', /WINDOW=dedicated/);
  });

  it("is made once for all agents, serves them by turns, and leaves the person's window alone", async () => {
    await rig.arc.set({ backgroundTabsHang: true });
    const before = await rig.window();
    const agents = [newAgent(), newAgent(), newAgent()];
    const jobs = agents.map(async (driver) => {
      const { tabId, link } = await rig.load('<p>Ours</p>', driver);
      for (let count = 0; count < 10; count++) await link.evaluate(COUNT, soon());
      await driver.selectTab(tabId, false, soon());
      return rig.countIn(tabId);
    });
    assert.deepEqual(await Promise.all(jobs), [10, 10, 10]);
    assert.deepEqual([(await visibleWindows()).length, await rig.window()], [2, before]);
    for (const driver of [agents[0], rig.driver]) assert.equal(await driver.activeTabId(soon()), rig.theirs);
  });

  it('is made again after the person closes it, and despite a damaged file', async () => {
    await mkdir(join(rig.stateDir, 'arc'));
    await writeFile(join(rig.stateDir, 'arc', 'window.json'), '{"version":');
    const { link } = await rig.load('<p>Ours</p>', newAgent());
    const before = await rig.window();
    await rig.arc.person.closeWindow((await visibleWindows()).find(({ id }) => id !== rig.windowId).id);
    assert.equal(await eventually(() => link.evaluate(COUNT, soon()).catch(tolerate('tab_loading'))), '1');
    assert.deepEqual([(await visibleWindows()).length, await rig.window()], [2, before]);
  });

  it('serves other tabs while one is stuck on a dialog', async () => {
    const driver = newAgent();
    const [stuck, free] = [await rig.load('<p>Stuck</p>', driver), await rig.load('<p>Free</p>', driver)];
    const alerting = fails(
      stuck.link.evaluate({ source: () => 'alert(1)', changesPage: true }, soon()),
      'outcome_unknown',
    );
    await new Promise((resolve) => rig.once('execute', resolve));
    assert.equal(await Promise.race([alerting, free.link.evaluate(COUNT, soon())]), '1');
    await alerting;
  });
});
