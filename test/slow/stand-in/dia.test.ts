import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { execa } from 'execa';
import { startDia } from '../../support/dia/index.ts';
import { startSite } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';

const PRELUDE = `
  var app = Application('Dia'), win = app.windows()[0];
  function errorOf(action) { try { action(); } catch (error) { return error.errorNumber || error.message; } }
  function inTab(index, script) { return win.tabs[index].execute({ javascript: script }); }
`;

let dia;
let site;
before(async () => {
  [dia, site] = await Promise.all([startDia(), startSite()]);
});
afterEach(() => dia.reset());
after(() => {
  site.stop();
  return dia.stop();
});

async function jxa(expression: string) {
  const source = `${PRELUDE} JSON.stringify({ value: eval(${JSON.stringify(expression)}) })`;
  const { stdout } = await execa(dia.env.ARC_MCP_OSASCRIPT, ['-l', 'JavaScript', '-e', source]);
  return JSON.parse(stdout).value;
}

const open = (options?) => dia.person.openTab(site.page('<p>Page</p>'), options);

test('anything outside the attested surface throws', async () => {
  const uses = [
    'app.windows.length',
    'app.windows[0]',
    'win.activeTab',
    'win.visible()',
    'win.tabs.title()',
    'win.tabs[0].isPinned()',
    'win.tabs[0].reload()',
    'win.profiles()[0].id()',
  ];
  const errors = await jxa(`[${uses.map((use) => `errorOf(() => ${use})`)}]`);
  for (const [index, error] of errors.entries()) assert.match(error, /not in the attested JXA surface/, uses[index]);
});

test("a window's tabs are those of its active profile", async () => {
  const [agents, personal] = [await open({ space: 'Agent' }), await open({ space: 'Personal' })];
  const reads = `[win.tabs.id(), win.profiles()[1].tabs.id(), errorOf(() => win.tabs.byId('${agents}').url())]`;
  assert.deepEqual(await jxa(reads), [[personal], [agents], -1728]);
});

test('behind another app, no tab has the focus and none can be given it', async () => {
  const [first, second] = [await open(), await open()];
  const focusFirst = 'win.tabs[0].focus(), win.tabs().map((tab) => tab.properties().isfocused)';
  const shown = async () => (await dia.state()).windows[0].activeTabId;
  dia.person.switchToOtherApp();
  assert.deepEqual([await jxa(focusFirst), await shown()], [[false, false], second]);
  await jxa('app.activate()');
  await eventually(async () => (await dia.state()).frontmost);
  assert.deepEqual([await jxa(focusFirst), await shown()], [[true, false], first]);
});

test('a URL that has been set reads as the old one at first', async () => {
  await open();
  const [old, next] = [await jxa('win.tabs[0].url()'), site.page('<p>Next</p>')];
  assert.equal(await jxa(`win.tabs[0].url = '${next}', win.tabs[0].url()`), old);
  await eventually(async () => (await jxa('win.tabs[0].url()')) === next);
});

test('a script that follows another in any tab gets an empty reply, and may have run', async () => {
  const [, id] = [await open(), await open()];
  const mark = (name) => `inTab(1, 'document.title += "${name}"')`;
  assert.deepEqual(await jxa(`[inTab(0, '"one"'), ${mark('a')}, ${mark('b')}, ${mark('c')}]`), ['"one"', '', '', '']);
  await eventually(async () => (await dia.evaluate(id, 'document.title')) === 'ac');
  await dia.set({ javascriptSwitchOff: true });
  assert.equal(await jxa(`errorOf(() => inTab(0, '1'))`), -10006);
});
