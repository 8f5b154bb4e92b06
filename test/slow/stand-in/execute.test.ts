import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  arc,
  assertHangs,
  eventually,
  execute,
  executeCall,
  jxa,
  loaded,
  nextEvent,
  startSite,
  useArc,
} from './harness.ts';

useArc();
const site = await startSite();
const open = (html?, options?) => arc.person.openTab(site.page(html), options);

test('the result is JSON text, so a JSON string is encoded twice', async () => {
  const id = await open();
  assert.equal(await jxa(executeCall(id, 'JSON.stringify({ tag: "<é>" })')), String.raw`"{\"tag\":\"\u003Cé>\"}"`);
  assert.equal(await jxa(executeCall(id, '({ list: [1, true] })')), '{"list":[1,true]}');
});

test('a throw, a syntax error and a value with no JSON form are silent', async () => {
  const id = await open();
  const scripts = ['throw new Error("x")', '(', 'undefined', 'var loop = {}; loop.loop = loop'];
  assert.deepEqual(await jxa(`[${scripts.map((script) => executeCall(id, script))}]`), ['', null, 'null', 'null']);
});

test('scripts share the DOM with the page, but not its globals', async () => {
  const id = await open('<script>var theirs = 1</script>');
  assert.equal(await execute(id, 'var ours = 1; document.title = "Shared"; typeof theirs'), 'undefined');
  assert.deepEqual(await arc.evaluate(id, '[typeof ours, document.title]'), ['undefined', 'Shared']);
});

test('globals last as long as the document, so a repeated let fails', async () => {
  const id = await open();
  assert.equal(await execute(id, 'let kept = 7; kept'), 7);
  assert.equal(await execute(id, 'kept'), 7);
  assert.equal(await jxa(executeCall(id, 'let kept = 8; kept')), null);
  const next = site.page();
  await jxa(`tab('${id}').url = '${next}'`);
  await loaded(id, next);
  assert.equal(await execute(id, 'typeof kept'), 'undefined');
});

test('a promise is not awaited', async () => {
  assert.deepEqual(await execute(await open(), 'Promise.resolve(1)'), {});
});

test('there is no user activation: no tab opens, and events are untrusted', async () => {
  const id = await open(`<a href="${site.page()}" target="_blank" onclick="window.trusted = event.isTrusted">Go</a>`);
  const script = 'document.links[0].click(); [navigator.userActivation.hasBeenActive, window.open("/")]';
  assert.deepEqual(await execute(id, script), [false, null]);
  assert.equal(await arc.evaluate(id, 'trusted'), false);
  assert.equal((await arc.state()).tabs.length, 1);
});

test("an injected script element reaches the page's world; a CSP blocks it, and fetch too", async () => {
  const inject = `document.head.append(Object.assign(document.createElement('script'), { text: 'var reached = 1' }))`;
  const plain = await open();
  const strict = await arc.person.openTab(site.page('', { 'content-security-policy': "default-src 'none'" }));
  for (const id of [plain, strict]) await execute(id, inject);
  assert.equal(await arc.evaluate(plain, 'typeof reached'), 'number');
  assert.equal(await arc.evaluate(strict, 'typeof reached'), 'undefined');
  await execute(strict, 'var blocked = false; fetch(location.href).catch(() => { blocked = true })');
  await eventually(() => execute(strict, 'blocked'));
});

test("expandos on an event, and the page's exceptions, do not cross worlds", async () => {
  const id = await open('<body onkeydown="window.seen = [event.extra, event.keyCode]; throw new Error()">');
  const script = `var errors = 0; addEventListener('error', () => errors++);
    document.body.dispatchEvent(Object.assign(new KeyboardEvent('keydown', { keyCode: 13 }), { extra: 1 })); errors`;
  assert.equal(await execute(id, script), 0);
  assert.deepEqual(await arc.evaluate(id, 'seen'), [null, 13]);
});

test('it hangs while a frame is loading, runs late, and is still not answered', async () => {
  const id = await open();
  await arc.evaluate(id, `document.body.innerHTML = '<iframe src="${site.held}"></iframe>'`);
  await eventually(() => jxa(`tab('${id}').loading()`));
  const arrived = nextEvent('execute');
  const answer = jxa(`errorOf(() => ${executeCall(id, 'document.title = "Late"')})`);
  await arrived;
  assert.equal(await arc.evaluate(id, 'document.title'), '');
  site.release();
  await eventually(async () => (await arc.evaluate(id, 'document.title')) === 'Late');
  await arc.person.closeTab(id);
  assert.equal(await answer, -10000);
});

test('it hangs on an arc: page', async () => {
  await assertHangs(executeCall(await arc.person.openTab('arc://newtab'), '1'));
});

test('it hangs on a tab that was never opened, until that is selected', async () => {
  const url = site.page();
  const id = await arc.person.openTab(url, { asleep: true, location: 'pinned' });
  await assertHangs(executeCall(id, '1'));
  await jxa(`tab('${id}').select()`);
  await loaded(id, url);
  assert.equal(await execute(id, '1'), 1);
});

test('it hangs through a window that does not hold the page, until selecting moves it', async () => {
  const id = await open();
  await arc.person.openWindow();
  await assertHangs(executeCall(id, '1'));
  await jxa(`tab('${id}').select()`);
  assert.equal(await execute(id, '1'), 1);
  await assertHangs(`app.windows[1].tabs.byId('${id}').execute({ javascript: '1' })`);
});

test('backgroundTabsHang leaves only active tabs answering', async () => {
  const background = await open();
  const active = await open();
  assert.equal(await execute(background, '1'), 1);
  await arc.set({ backgroundTabsHang: true });
  await assertHangs(executeCall(background, '1'));
  assert.equal(await execute(active, '1'), 1);
});

test('a dialog holds scripts in its own tab, and they run once it is dismissed', async () => {
  const id = await open();
  const other = await open();
  await assertHangs(executeCall(id, 'confirm("Sure?")'));
  await assertHangs(executeCall(id, 'document.title = "Late"'));
  assert.equal(await execute(other, '1'), 1);
  assert.equal(await jxa(`tab('${id}').loading()`), false);
  await arc.person.dismissDialog(id);
  await eventually(async () => (await arc.evaluate(id, 'document.title')) === 'Late');
  assert.equal(await arc.evaluate(id, 'document.hidden'), true);
});

test("javascriptSwitchOff gives Chromium's refusal", async () => {
  const id = await open();
  await arc.set({ javascriptSwitchOff: true });
  assert.equal(await jxa(`errorOf(() => ${executeCall(id, '1')})`), 12);
});
