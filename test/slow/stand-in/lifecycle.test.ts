import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { startArc } from '../../support/arc/index.ts';
import { arc, eventually, execute, executeCall, jxa, nextEvent, osascript, startSite, useArc } from './harness.ts';

useArc();
const site = await startSite();

test('running does not launch Arc, but any event does, and windows come back late', async () => {
  await arc.person.quit();
  assert.deepEqual(await jxa('[app.running(), app.running()]'), [false, false]);
  assert.deepEqual(await jxa('[app.windows.length, app.running()]'), [0, true]);
  await eventually(async () => (await jxa('app.windows.length')) === 1);
});

test('tab ids survive a restart, and only the active tab comes back awake', async () => {
  const background = await arc.person.openTab(site.page('<title>Back</title>'));
  const active = await arc.person.openTab(site.page('<title>Front</title>'));
  const windowId = await jxa('win.id()');
  await arc.person.quit();
  await arc.person.launch();
  assert.notEqual(await jxa('win.id()'), windowId);
  assert.deepEqual(
    (await arc.state()).tabs.map(({ id, title, awake }) => [id, title, awake]),
    [
      [background, 'Back', false],
      [active, 'Front', true],
    ],
  );
  assert.equal(await execute(active, 'document.title'), 'Front');
});

test('quitting in the middle of an event is -609', async () => {
  const id = await arc.person.openTab(site.page(), { asleep: true });
  const arrived = nextEvent('execute');
  const answer = jxa(`errorOf(() => ${executeCall(id, '1')})`);
  await arrived;
  await arc.person.quit();
  assert.equal(await answer, -609);
});

test('a refused permission is -1743 for every event, while running still answers', async () => {
  await arc.set({ permission: 'refused' });
  assert.deepEqual(await jxa('[app.running(), errorOf(() => app.windows.length)]'), [true, -1743]);
});

test('a prompt holds an event until the person answers', async () => {
  await arc.set({ permission: 'prompting' });
  const arrived = nextEvent('activate');
  const answer = jxa('app.activate()');
  await arrived;
  assert.equal((await arc.state()).frontmost, false);
  await arc.set({ permission: 'granted' });
  await answer;
  assert.equal((await arc.state()).frontmost, true);
});

test('an event is carried out even if its sender is killed', async () => {
  const id = await arc.person.openTab(site.page());
  arc.onEvent(async ({ pid }) => {
    process.kill(pid, 'SIGKILL');
    await eventually(() => arc.workerPids().length === 0);
  });
  const source = `Application('Arc').windows[0].tabs[0].execute({ javascript: 'document.title = "Ran"' })`;
  assert.equal((await osascript(source)).signal, 'SIGKILL');
  await eventually(async () => (await arc.evaluate(id, 'document.title')) === 'Ran');
});

test('spawns, events and script bytes are counted, and shown to a listener until it is removed', async () => {
  const id = await arc.person.openTab(site.page());
  const seen = [];
  const remove = arc.onEvent(({ name, tabId, script }) => seen.push([name, tabId, script]));
  await jxa(`tab('${id}').loading(); ${executeCall(id, '"é"')}`);
  remove();
  await jxa('app.version()');
  assert.deepEqual(seen, [
    ['loading', id, undefined],
    ['execute', id, '"é"'],
  ]);
  assert.deepEqual(arc.counts(), { spawns: 2, events: 3, scriptBytes: 4 });
  arc.resetCounts();
  assert.deepEqual(arc.counts(), { spawns: 0, events: 0, scriptBytes: 0 });
});

test('delays hold up a spawn and an event, and an unknown switch is refused', async () => {
  await arc.set({ spawnDelayMs: 500, eventDelayMs: 200 });
  const spawned = Date.now();
  const [started, answered] = await jxa('var started = Date.now(); app.version(); [started, Date.now()]');
  assert.ok(started - spawned >= 490 && answered - started >= 190);
  await assert.rejects(arc.set({ slow: true }), /no switch named slow/);
});

test('reset leaves one window, no tab, no worker and the default switches', async () => {
  await arc.person.openTab(site.page());
  await arc.person.openWindow();
  await arc.set({ permission: 'prompting' });
  const arrived = nextEvent('activate');
  const worker = osascript("Application('Arc').activate()");
  await arrived;
  await arc.reset();
  assert.equal((await worker).signal, 'SIGKILL');
  assert.deepEqual(await jxa('[app.windows.length, win.tabs.length]'), [1, 0]);
  assert.deepEqual([(await arc.state()).frontmost, arc.counts().spawns], [false, 1]);
});

test('stop leaves no process and no file, even with a worker stuck in an event', async (t) => {
  const arc = await startArc();
  t.after(() => arc.stop());
  const id = await arc.person.openTab('arc://newtab');
  const arrived = new Promise((resolve) => arc.onEvent(resolve));
  const source = `Application('Arc').windows[0].tabs.byId('${id}').execute({ javascript: '1' })`;
  const worker = execa(arc.env.ARC_MCP_OSASCRIPT, ['-l', 'JavaScript', '-e', source], { reject: false });
  await arrived;
  const folder = dirname(dirname(arc.env.ARC_MCP_OSASCRIPT));
  const inUse = async () => (await execa('ps', ['-Aww', '-o', 'args'])).stdout.includes(folder);
  assert.equal(await inUse(), true);
  await arc.stop();
  assert.equal((await worker).signal, 'SIGKILL');
  assert.equal(existsSync(folder), false);
  await eventually(async () => !(await inUse()));
});
