import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { arc, eventually, execute, jxa, loaded, startSite, useArc } from './harness.ts';

// Most tests of hidden tabs run in the headless shell, so this checks that its tabs are as hidden as a browser's.
useArc({ allowsHeadlessShell: true });
const site = await startSite();
const open = (html?, options?) => arc.person.openTab(site.page(html), options);
const hidden = (...ids) => Promise.all(ids.map((id) => arc.evaluate(id, 'document.hidden')));

const WINDOW_LIST = `ObjC.import('CoreGraphics');
  ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(17, 0)))`;

const arcWindows = async () =>
  (await jxa(WINDOW_LIST)).filter((entry) => entry.kCGWindowOwnerName === 'Arc' && entry.kCGWindowLayer === 0);

test('only the active tab of each visible window is visible', async () => {
  const first = await open();
  const second = await open();
  const windowId = await arc.person.openWindow();
  const third = await open();
  assert.deepEqual(await hidden(first, second, third), [true, false, false]);
  await jxa(`app.windows[1].tabs.byId('${first}').select()`);
  await arc.person.minimizeWindow(windowId);
  assert.deepEqual(await hidden(first, second, third), [false, true, true]);
});

test('a hidden tab has layout and mutations, but no frames or intersections until it is shown', async () => {
  const id = await open('<p>Text</p>', { select: false });
  const watch = `var seen = [], text = document.querySelector('p');
    requestAnimationFrame(() => seen.push('frame'));
    new IntersectionObserver(() => seen.push('intersection')).observe(text);
    new MutationObserver(() => seen.push('mutation')).observe(text, { attributes: true });
    text.id = 'changed';
    setTimeout(() => seen.push('timer'), 300);
    text.getBoundingClientRect().width`;
  assert.ok((await execute(id, watch)) > 1000);
  await eventually(() => execute(id, 'seen.includes("timer")'));
  assert.deepEqual(await execute(id, 'seen'), ['mutation', 'timer']);
  await arc.person.selectTab(id);
  await eventually(() => execute(id, 'seen.includes("frame") && seen.includes("intersection")'));
});

test('timers in a hidden tab are throttled', async () => {
  const id = await open('', { select: false });
  const gap = `new Promise((done) => setTimeout(() => {
    const start = performance.now();
    setTimeout(() => done(performance.now() - start), 50);
  }, 50))`;
  await eventually(async () => (await arc.evaluate(id, gap)) > 900);
});

test('in a hidden tab focus moves without events, and insertText gives a trusted input event', async () => {
  const id = await open('<input>', { select: false });
  const script = `var seen = [], field = document.querySelector('input');
    for (const type of ['focus', 'blur', 'beforeinput', 'input']) {
      field.addEventListener(type, (event) => seen.push([type, event.isTrusted]));
    }
    field.focus(); document.execCommand('insertText', false, 'Hi'); field.blur(); [field.value, seen]`;
  assert.deepEqual(await execute(id, script), ['Hi', [['input', true]]]);
});

test('a tab that a script makes is visible, and hidden once the selection is put back', async () => {
  const theirs = await open();
  const url = site.page();
  const ours = await jxa(`win.tabs.push(app.Tab({ url: '${url}' }));
    var made = win.activeTab.id(); tab('${theirs}').select(); made`);
  await loaded(ours, url);
  assert.deepEqual(await hidden(theirs, ours), [false, true]);
  await jxa(`tab('${ours}').select()`);
  assert.deepEqual(await hidden(theirs, ours), [true, false]);
});

test('the window list names a window after its active tab, but only with Screen Recording', async () => {
  await open('<title>Inbox</title>');
  assert.equal(await jxa('win.name()'), 'Inbox');
  assert.equal((await arcWindows())[0].kCGWindowName, 'Inbox');
  await arc.set({ screenRecording: false });
  assert.equal((await arcWindows())[0].kCGWindowName, undefined);
});

test("screencapture takes a window's active tab, and fails when minimized or not allowed", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), 'capture-'));
  t.after(() => rm(folder, { recursive: true }));
  const file = join(folder, 'picture');
  await open('<body style="background: red">');
  const id = await open('<body style="background: blue">');
  const [{ kCGWindowNumber }] = await arcWindows();
  const capture = (...format) =>
    execa('screencapture', ['-x', '-o', '-l', String(kCGWindowNumber), ...format, file], { env: arc.env });

  await capture();
  const colour = `fetch('data:image/png;base64,${await readFile(file, 'base64')}')
    .then((response) => response.blob()).then(createImageBitmap).then((picture) => {
      const canvas = new OffscreenCanvas(1, 1).getContext('2d');
      canvas.drawImage(picture, 0, 0);
      return [...canvas.getImageData(0, 0, 1, 1).data];
    })`;
  assert.deepEqual(await arc.evaluate(id, colour), [0, 0, 255, 255]);
  await capture('-t', 'jpg');
  assert.match(await readFile(file, 'hex'), /^ffd8/);

  await arc.set({ screenRecording: false });
  await assert.rejects(capture(), /could not create image/);
  await arc.set({ screenRecording: true });
  await arc.person.minimizeWindow((await arc.state()).windows[0].id);
  await assert.rejects(capture(), /could not create image/);
});
