import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { eventually } from '../../../support/wait.ts';
import { COUNT, fails, reading, soon, useArc } from './harness.ts';

describe('the Arc bridge', () => {
  const rig = useArc();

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

  it('sends a change once when its worker dies, and says that the outcome is unknown', async () => {
    const { tabId, link } = await rig.load('<p>Ours</p>');
    rig.once('execute', ({ pid }) => process.kill(pid, 'SIGKILL'));
    await fails(link.evaluate(COUNT, soon()), 'outcome_unknown');
    assert.equal(await rig.countIn(tabId), 1);
    assert.equal(await link.evaluate(COUNT, soon()), '2');
    assert.equal((await rig.driver.status(soon())).workerRestarts, 1);
  });

  it('carries on when a worker dies before the change has left it', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    rig.once('loading', ({ pid }) => process.kill(pid, 'SIGKILL'));
    assert.equal(await link.evaluate(COUNT, soon()), '1');
  });

  it('gives up on a change only once it can no longer happen', async () => {
    const { tabId, link } = await rig.load('<p>Ours</p>');
    rig.once('execute', () => refusal);
    const refusal = fails(link.evaluate(COUNT, soon()), 'outcome_unknown', /dialog/);
    await refusal;
    assert.equal(await link.evaluate(reading('"alive"'), soon()), 'alive');
    assert.equal(await rig.countIn(tabId), 0);
  });

  it('never navigates after saying that it could not', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    const names = [];
    rig.onEvent(({ name }) => void names.push(name));
    await rig.arc.set({ permission: 'prompting' });
    await fails(link.navigate(rig.site.page('<p>Late</p>'), soon()), 'browser_unavailable', /prompt/);
    await rig.arc.set({ permission: 'granted' });
    await link.isLoading(soon());
    assert.deepEqual(names, ['id', 'loading']);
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
    const { link } = await rig.load('<p>Ours</p>');
    assert.deepEqual(await rig.cost(() => link.evaluate(COUNT, soon())), { spawns: 1, events: 2 });
    assert.equal((await rig.driver.status(soon())).bridge, 'one-shot');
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

  it('names the remedy for each refusal', async () => {
    const { link } = await rig.load('<p>Ours</p>');
    await rig.arc.set({ javascriptSwitchOff: true });
    await fails(link.evaluate(COUNT, soon()), 'permission_denied', /JavaScript from Apple Events/);
    await rig.arc.set({ permission: 'refused' });
    await fails(link.evaluate(COUNT, soon()), 'permission_denied', /Automation/);
    await rig.arc.set({ permission: 'granted' });
    await rig.arc.person.closeWindow(rig.windowId);
    await fails(rig.driver.listTabs(soon()), 'browser_unavailable', /no window/);
    await fails(rig.driver.activeTabId(soon()), 'browser_unavailable', /no window/);
    const missing = rig.newDriver({ ARC_MCP_OSASCRIPT: `${rig.stateDir}/osascript` });
    await fails(missing.listTabs(soon()), 'browser_unavailable', /^(?!.*bundle).*ARC_MCP_OSASCRIPT/);
  });

  it('launches Arc only to open a tab, and finds its tabs again afterwards', async () => {
    assert.equal(await rig.titleOf(rig.theirs), 'Theirs');
    await rig.arc.person.quit();
    await fails(rig.titleOf(rig.theirs), 'browser_unavailable', /not running/);
    assert.match((await rig.driver.status(soon())).problem.error, /not running/);
    assert.equal((await rig.arc.state()).running, false);
    await rig.load('<p>Ours</p>');
    assert.equal(await eventually(() => rig.titleOf(rig.theirs).catch(() => undefined)), 'Theirs');
  });
});
