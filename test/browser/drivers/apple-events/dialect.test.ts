import assert from 'node:assert/strict';
import { afterEach, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { readSettings } from '../../../../src/core/settings.ts';
import { arc } from '../../../../src/drivers/apple-events/dialects/arc.ts';
import { AppleEventsDriver } from '../../../../src/drivers/apple-events/driver.ts';
import { eventually } from '../../../support/wait.ts';
import { COUNT, fails, reading, soon, useArc } from './harness.ts';

/** Only the verbs that every dialect must have, with a script's value given as it is, as Chrome gives it. */
const WORKER = `
import { verbsOf } from './arc/main.ts';
import { createWorker } from './worker.ts';

export const { serve, serveOnce } = createWorker((app) => {
  const { ping, windows, tabs, title, url, makeTab, select, close, setUrl, execute } = verbsOf(app);
  const executeNatively = (tab) => JSON.parse(execute(tab) || 'null');
  return { ping, windows, tabs, title, url, makeTab, select, close, setUrl, execute: executeNatively };
});`;

const resolveDir = fileURLToPath(new URL('../../../../src/drivers/apple-events/jxa', import.meta.url));
const bundling = { stdin: { contents: WORKER, resolveDir }, globalName: 'bundle', target: 'es2019' };
const [{ text: workerSource }] = buildSync({ ...bundling, bundle: true, write: false }).outputFiles;
const { spaces, openLittleArc, ...facts } = arc;
const dialect = { ...facts, name: 'minimal', workerSource, result: 'native', hangsWhileLoading: false };

describe('a dialect with only the required verbs', () => {
  const drivers = [];
  // Before the harness's own hook, which waits for every worker to end.
  afterEach(() => Promise.all(drivers.splice(0).map((driver) => driver.close())));
  const rig = useArc();

  function start(env = {}) {
    const settings = readSettings({ ...rig.arc.env, ARC_MCP_STATE_DIR: rig.stateDir, ...env });
    drivers.push(new AppleEventsDriver(dialect, settings));
    return drivers.at(-1);
  }

  /** The stand-in answers no script while a tab loads, so the load is awaited without the driver. */
  async function load(driver, html: string) {
    const url = rig.site.page(html);
    const opened = await rig.open(url, {}, driver);
    const hasLoaded = `location.href === '${url}' && document.readyState === 'complete'`;
    await eventually(() => rig.arc.evaluate(opened.tabId, hasLoaded).catch(() => false));
    return { ...opened, url, link: await driver.connect(opened.tabId, true, soon()) };
  }

  it("opens, lists, scripts, selects and closes a tab, and puts the person's back", async () => {
    const driver = start();
    const { tabId, link, url, openedIn, restoredUserTab } = await load(driver, '<title>Ours</title>');
    assert.deepEqual([openedIn, restoredUserTab, await driver.activeTabId(soon())], ['main window', true, rig.theirs]);
    assert.deepEqual(await driver.describeTab(tabId, soon()), { id: tabId, title: 'Ours', url, location: 'unpinned' });
    assert.equal(await link.evaluate(reading(`'"quoted"'`), soon()), '"quoted"');
    assert.deepEqual(await rig.cost(() => link.evaluate(COUNT, soon())), { spawns: 0, events: 1 });
    assert.equal(await rig.countIn(tabId), 1);
    await driver.selectTab(tabId, false, soon());
    assert.equal((await rig.window()).activeTabId, tabId);
    await driver.closeTab(tabId, soon());
    assert.deepEqual(
      (await driver.listTabs(soon())).tabs.map(({ id }) => id),
      [rig.theirs],
    );
  });

  it('asks whether a tab is loading, stops it and reloads it by script', async () => {
    const request = `fetch('${rig.site.hanging()}').catch(() => { document.title = 'Stopped'; })`;
    const { tabId, link, url } = await load(start(), `<title>Waiting</title><script>${request}</script>`);
    assert.equal(await link.isLoading(soon()), false);
    await link.evaluate(
      reading("Object.defineProperty(document, 'readyState', { value: 'interactive' }) && ''"),
      soon(),
    );
    assert.equal(await link.isLoading(soon()), true);
    await link.stop(soon());
    await eventually(async () => (await rig.arc.evaluate(tabId, 'document.title')) === 'Stopped');
    await link.reload(soon());
    await eventually(() => rig.site.requestsTo(new URL(url).pathname).length === 2);
  });

  it('lacks what its verbs cannot do, and says so without sending anything', async () => {
    const driver = start();
    assert.deepEqual([driver.spaces, driver.littleArc], [undefined, undefined]);
    assert.equal((await driver.status(soon())).isolation, 'shared-window');
    await fails(driver.captureWindow(rig.theirs, soon()), 'unsupported', /no Apple Event/);
    await fails(rig.open(rig.site.origin, {}, start({ ARC_MCP_WINDOW: 'dedicated' })), 'unsupported');
    const { windows, tabs } = await rig.arc.state();
    assert.deepEqual([windows.length, tabs.length], [1, 1]);
  });
});
