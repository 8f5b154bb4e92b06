import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { execa } from 'execa';
import { startChrome } from '../../support/chrome/index.ts';
import { startSite } from '../../support/site.ts';

const PRELUDE = `
  var app = Application('Google Chrome'), win = app.windows[0];
  function errorOf(action) { try { action(); } catch (error) { return error.errorNumber || error.message; } }
  function inTab(index, script) { return win.tabs[index].execute({ javascript: script }); }
`;

let chrome;
let site;
before(async () => {
  [chrome, site] = await Promise.all([startChrome(), startSite()]);
});
afterEach(() => chrome.reset());
after(() => {
  site.stop();
  return chrome.stop();
});

async function jxa(expression: string) {
  const source = `${PRELUDE} JSON.stringify({ value: eval(${JSON.stringify(expression)}) })`;
  const { stdout } = await execa(chrome.env.ARC_MCP_OSASCRIPT, ['-l', 'JavaScript', '-e', source]);
  return JSON.parse(stdout).value;
}

test('anything outside the attested surface throws', async () => {
  const uses = [
    'win.tabs[0].title()',
    'win.tabs[0].select()',
    'win.minimizable()',
    'win.activeTabIndex()',
    'app.windows.mode()',
    'app.launch()',
    'app.version()',
  ];
  const errors = await jxa(`[${uses.map((use) => `errorOf(() => ${use})`)}]`);
  for (const [index, error] of errors.entries()) assert.match(error, /not in the attested JXA surface/, uses[index]);
});

test('making a tab and setting a URL take the screen, and selecting a tab does not', async () => {
  const [{ id }] = (await chrome.state()).windows;
  const steps = [
    [`win.tabs.push(app.Tab({ url: '${site.origin}' }))`, true],
    [`win.tabs[1].url = '${site.origin}/next'`, true],
    ['win.activeTabIndex = 1', false],
  ];
  for (const [step, takesScreen] of steps) {
    chrome.person.switchToOtherApp();
    await chrome.person.minimizeWindow(id);
    await jxa(step);
    const { frontmost, windows } = await chrome.state();
    assert.deepEqual([frontmost, windows[0].visible], [takesScreen, takesScreen], step);
  }
});

test("a bad URL, a bad index and the script switch have Chrome's own error numbers", async () => {
  await chrome.set({ javascriptSwitchOff: true });
  const uses = ["win.tabs.push(app.Tab({ url: 'no' }))", 'win.activeTabIndex = 7', "inTab(0, '1')"];
  assert.deepEqual(await jxa(`[${uses.map((use) => `errorOf(() => ${use})`)}]`), [5, 9, 12]);
});

test('scripts give native values, also in background tabs and in its own pages, and hang once discarded', async () => {
  await chrome.person.openTab('chrome://settings/');
  const id = await chrome.person.openTab(site.page('<title>Shop</title>'), { select: false });
  const scripts = "[inTab(2, '[document.title, document.hidden]'), inTab(2, 'no.such'), inTab(1, 'location.protocol')]";
  assert.deepEqual(await jxa(scripts), [['Shop', true], null, 'chrome:']);
  assert.notEqual(await chrome.person.letDiscard(id), id);
  await chrome.set({ eventTimeoutMs: 300 });
  assert.equal(await jxa("errorOf(() => inTab(2, '1'))"), -1712);
});

test('picture-in-picture stays first, and incognito windows are listed', async () => {
  await chrome.person.openWindow({ kind: 'picture-in-picture' });
  await chrome.person.openWindow({ kind: 'incognito' });
  const seen = await jxa('[app.windows.tabs.url()[0], win.mode(), app.windows[1].mode()]');
  assert.deepEqual(seen, [['about:blank'], 'normal', 'incognito']);
});

test('a restart gives the same ids to other tabs', async () => {
  await chrome.person.openTab(site.origin, { asleep: true });
  const read = () => jxa('[win.tabs.id(), win.tabs.url()]');
  const [ids, urls] = await read();
  await chrome.person.quit();
  await chrome.person.launch();
  assert.deepEqual(await read(), [ids.toReversed(), urls]);
});
