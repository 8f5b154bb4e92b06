import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { codeIn, ROOT, rowsOf } from '../../support/manual.ts';
import { tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';
import { block, inline, swap } from './examples.ts';
import { SIGN_UP } from './shop.ts';
import { openTerminal } from './terminal.ts';

const SKILL = 'skills/arc-control/SKILL.md';

function declareCalls(app) {
  const batch = block('docs/calls.md', 'batch -');
  const stateFile = block('docs/internals/state-file.md', '"sessions"');

  it('runs a batch from a shell', async () => {
    const printed = await openTerminal({ cwd: ROOT, env: app.browser.env }).run(batch);
    assert.match(JSON.parse(printed).results[0].result.snapshot, /heading Hello/);
  });

  it('shows a state file whose tabs are stale', async () => {
    const id = await app.personOpens('<p>Left behind');
    const folder = tempFolder();
    const ofToday = swap(stateFile, '2026-12-23T04:30:00.000Z', new Date().toISOString());
    writeFileSync(join(folder, `default.${app.driver}.tabs.json`), swap(ofToday, 'A1', id));
    const server = await app.startServer({ ARC_MCP_STATE_DIR: folder });
    await server.ok('close_own_tabs');
    assert.ok((await app.tabIds()).includes(id));
    await server.ok('close_own_tabs', { include_stale: true });
    await eventually(async () => !(await app.tabIds()).includes(id));
  });
}

function declareSeeing(app) {
  const outline = block('docs/seeing.md', '[e1] textbox Email');

  it('shows a true snapshot', async () => {
    const url = app.site.page(SIGN_UP);
    const { snapshot } = await (await app.startServer()).ok('open_url', { url, snapshot: true });
    assert.equal(snapshot, outline);
  });

  it('has selectors that each find their element', async () => {
    const url = app.site.page(`${'<input type="checkbox">'.repeat(11)}<button id="twelfth">Help</button>
      <p id="id">Welcome</p><div class="card"><button id="in">Sign in</button></div>
      <label>Email <input id="email"></label><input id="search" placeholder="Search">
      <button id="save" data-testid="save">Save</button>
      <table><tr><td>Bob<td><button>Delete</button><tr id="alice"><td>Alice<td><button id="delete">Delete</button></table>
      <b>Pay</b><iframe srcdoc="<b id='pay'>Pay</b>"></iframe>`);
    // A session's refs count on from page to page, so e12 needs a new one.
    const server = await app.startServer();
    await server.ok('open_url', { url, snapshot: true });
    const found = {};
    for (const selector of rowsOf('docs/seeing.md', 'Form').flatMap(([forms]) => codeIn(forms))) {
      const { elements } = await server.ok('query_elements', { selector });
      found[selector] = elements.map(({ attrs }) => attrs.id).join();
    }
    assert.deepEqual(found, {
      '#id': 'id',
      '.card > button': 'in',
      'ref=e12': 'twelfth',
      'text=sign in': 'in',
      'label=Email': 'email',
      'placeholder=Search': 'search',
      'role=button[name="Save"]': 'save',
      'role=row[name~="Alice"]': 'alice',
      'testid=save': 'save',
      'row=Alice': 'alice',
      'frame=0 >> text=Pay': 'pay',
      'row=Alice >> text=Delete': 'delete',
    });
  });
}

function declareSecurity(app) {
  const secrets = block('SECURITY.md', 'SHOP_PASSWORD');

  it('shows a secret that is entered on its own origin alone', async () => {
    const file = join(tempFolder(), 'secrets.env');
    writeFileSync(file, swap(secrets, 'https://shop.example.com', app.site.origin));
    const server = await app.startServer({ ARC_MCP_SECRETS: file });
    const entry = { selector: 'input', value: inline('SECURITY.md', '{{secret:') };
    const entered = ({ tab }) => app.read('document.querySelector("input").value', tab.id);

    const shop = await server.ok('open_url', { url: app.site.page('<input type="password">') });
    await server.ok('fill', entry);
    const other = await server.ok('open_url', { url: app.site.other.page('<input type="password">') });
    await server.fails('blocked', 'fill', entry);
    assert.deepEqual([await entered(shop), await entered(other)], ['correct horse #9', '']);
  });
}

function declareSkill(app) {
  const steps = block(SKILL, '"steps"');

  it('signs up from a shell', async () => {
    const form = '<form action="/done"><label>Email <input name="email"></label><button>Sign up</button></form>';
    app.site.page(form, { path: '/sign-up' });
    app.site.page('<h1>Welcome</h1>', { path: '/done' });
    const { cwd, run } = openTerminal({ env: app.browser.env });
    writeFileSync(join(cwd, 'steps.json'), swap(steps, 'localhost:3000', new URL(app.site.origin).host));
    await run(inline(SKILL, 'batch steps.json'));
    assert.equal(app.site.requestsTo('/done')[0].url, '/done?email=ada%40example.com');
  });
}

// The pages share one browser of each kind, because starting one costs more than most examples do.
onBothDrivers('the examples that hold in any browser', (app) => {
  for (const declare of [declareCalls, declareSeeing, declareSecurity, declareSkill]) declare(app);
});
