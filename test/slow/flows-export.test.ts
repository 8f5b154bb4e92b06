import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { exportProject } from '../flows/playwright.ts';
import { buyCoffee, open, PASSWORD, refOf, sees, serveShop, step, workspace } from '../flows/shop.ts';
import { startApp } from '../support/drivers.ts';

const TRICKY = '"); process.exit(3); // `${1}` \\ \' */ \u2028 $& (a+b)';

const WIDGETS = `<title>Widgets</title><h2>Save</h2><button hidden>Save</button>
  <button onclick="say('copy')">Save a copy</button><button onclick="say('saved')">Save</button>
  <div><div><span>Ada</span> <button onclick="say('Ada gone')">Remove</button></div>
  <div><span>Bob</span> <button onclick="say('Bob gone')">Remove</button></div></div>
  <table><tr><td>Order (a) 171<td><button onclick="say('171 paid')">Pay</button>
  <tr><td>Order (a) 17, open<td><button onclick="say('17 paid')">Pay</button></table>
  <ul><li>One <a href="#one">Open</a><li>Two <a href="#two">Open</a></ul>
  <label>Name * <input value="A"></label><input placeholder="Search" onkeydown="say(event.key)">
  <label><input type="checkbox"> Agree</label>
  <label>Size <select><option value="s">Small<option value="l">Large</select></label>
  <div role="combobox" aria-label="Colour" tabindex="0" aria-controls="colours"
    onclick="colours.hidden = false">None</div>
  <div role="listbox" id="colours" hidden><div role="option"
    onclick="colours.previousElementSibling.textContent = 'Red'; colours.hidden = true">Red</div></div>
  <input type="file" hidden onchange="say(this.files[0].name)">
  <button data-test="ask" onclick="say(confirm('Sure?') + prompt('Who?'))" onmouseenter="say('hovered')">Ask</button>
  <p id="card" draggable="true">Card</p><p id="bin" ondragover="return false" ondrop="say('dropped')">Bin</p>
  <a href="/second" target="_blank">Pop</a><button disabled>Later</button><output></output><p hidden>Unseen</p>
  <script>function say(text) { document.querySelector('output').textContent = text }</script>`;

function everyKindOfStep(url: string, file: string) {
  const click = (selector, more = {}) => step('click', { selector, ...more });
  const expect = (selector, wanted) => step('expect', { selector, ...wanted });
  const said = (text) => expect('output', { text, exact: true });
  return [
    open(url),
    ...[click('text=Save'), said('saved')],
    ...[click('row=Bob >> text=Remove'), said('Bob gone')],
    ...[click('row=order (a) 17 >> text=Pay'), said('17 paid')],
    ...[click('role=button[name="remove"]', { nth: 0 }), said('Ada gone')],
    ...[click('role=listitem[name~="Two"] >> role=link'), step('wait_for_load', { url_contains: '#two' })],
    ...[step('go_back'), step('go_forward'), step('reload_tab')],
    ...[step('type', { selector: 'label="Name"', text: '{{REST}}' }), expect('label=Name', { value: 'Ada' })],
    ...[
      step('fill', { selector: 'placeholder=Search', value: TRICKY }),
      expect('placeholder="search"', { value: TRICKY }),
    ],
    ...[step('press_key', { key: 'esc' }), said('Escape')],
    step('fill_form', {
      fields: [
        { selector: 'label="Agree"', value: true },
        { selector: 'label="Size"', value: 'Large' },
      ],
    }),
    ...[expect('label="Agree"', { state: 'checked' }), expect('select', { value: 'l' })],
    ...[step('select_option', { selector: 'label=Colour', option: 'Red' }), expect('label=Colour', { text: 'red' })],
    ...[step('reload_tab'), step('fill', { selector: 'label=Colour', value: 'Red' })],
    expect('label=Colour', { text: 'red' }),
    ...[step('upload_file', { selector: '[type=file]', paths: [file] }), said('note.txt')],
    ...[step('hover', { selector: 'testid=ask' }), said('hovered'), click('testid=ask')],
    step('handle_dialog', { action: 'dismiss' }),
    ...[step('handle_dialog', { action: 'accept', prompt_text: 'me' }), said('falseme')],
    ...[step('drag', { from_selector: '#card', to_selector: '#bin' }), said('dropped')],
    ...[step('scroll', { selector: 'output' }), step('scroll', { direction: 'top' })],
    ...[expect('li', { count: 2 }), expect('text=Later', { state: 'disabled' }), expect('#none', { state: 'absent' })],
    step('wait_for_selector', { selector: 'text=Unseen', state: 'hidden' }),
    ...[
      step('execute_javascript', { code: 'document.title = "Changed"' }),
      step('expect', { title_contains: 'Changed' }),
    ],
    ...[step('click', { selector: 'text=Pop' }, { opensTab: true }), sees('Second', 5000)],
    step('expect', { text: 'Bin' }, { tab: 1 }),
  ];
}

const FORM = `<label>Email <span aria-hidden="true">*</span><input></label>
  <label>Name <input></label><label>Last name <input></label><label>Answer <input></label>
  <label><input type="checkbox" checked> News</label><label><input type="radio"> Monthly</label>
  <label>Size <select><option>Small<option>Large</select></label>
  <label>Fit <select><option>Slim<option>Loose</select></label>
  <div role="combobox" aria-label="Colour" tabindex="0" onclick="colours.hidden = false">None</div>
  <div role="listbox" id="colours" hidden><div role="option"
    onclick="colours.previousElementSibling.textContent = 'Red'; colours.hidden = true">Red</div></div>
  <button onclick="send()">Send</button><output></output><script>function send() {
    const fields = [...document.querySelectorAll('input, select, [role=combobox]')];
    const values = fields.map((field) => (field.value === 'on' ? field.checked : (field.value ?? field.textContent)));
    document.querySelector('output').textContent = values.join();
  }</script>`;

describe('an exported flow under Playwright Test', () => {
  it('uses plain calls for the fields that were seen, and passes also as 0.5.0 would have saved it', async (t) => {
    const { env, write } = workspace();
    const app = await startApp(t, 'chromium', { env });
    const url = app.site.page(FORM);
    const { snapshot } = await app.ok('open_url', { url, snapshot: true });
    const fill = (selector, value) => step('fill', { selector, value });
    const fields = Object.entries({ Answer: 'true', News: false, Monthly: true, Fit: 'Loose' });
    const steps = [
      fill('label=Name', 'Ada'),
      step('fill_form', { fields: fields.map(([label, value]) => ({ selector: `label=${label}`, value })) }),
      fill('label=Size', 'Large'),
      fill('label=Colour', 'Red'),
      step('click', { selector: 'text=Send' }),
      sees('a@b.test,Ada,,true,false,true,Large,Loose,Red', 2000),
    ];
    await app.ok('fill', { selector: refOf(snapshot, 'textbox Email'), value: 'a@b.test' });
    await app.ok('batch', { steps });
    const saved = await app.ok('flow', { action: 'save', name: 'recorded' });
    assert.deepEqual(saved.steps.slice(4, 6), ['select_option label=Size', 'select_option label=Colour']);
    const written = [open(url), fill('label=Email', 'a@b.test'), ...steps];
    await app.ok('flow', { action: 'save', name: 'drafted', steps: written });
    write('old', written);

    for (const name of ['recorded', 'drafted']) {
      const { code } = await app.ok('flow', { action: 'export', name });
      for (const call of [
        "getByLabel('Email').fill('a@b.test')",
        "getByLabel('Answer').fill('true')",
        "getByLabel('News').uncheck()",
        "getByLabel('Monthly').check()",
        "getByLabel('Fit').selectOption('Loose')",
        "getByLabel('Size').selectOption('Large')",
        "getByText('Send').click()",
      ]) {
        assert.ok(code.includes(`await page.${call};`), `${call} is not in ${code}`);
      }
      assert.doesNotMatch(code, /setField/);
    }
    const { passed, errors } = await (await exportProject(app, ['recorded', 'drafted', 'old']))();
    assert.deepEqual([passed, errors], [3, []]);
  });

  it('passes, also on a restyled app at another address, and fails on the broken app', async (t) => {
    const app = await startApp(t, 'arc', { env: workspace().env });
    await buyCoffee(app, serveShop(app.site));
    await app.ok('flow', { action: 'save', name: 'checkout' });
    assert.doesNotMatch((await app.ok('flow', { action: 'export', name: 'checkout' })).code, /function /);
    const run = await exportProject(app, ['checkout']);
    const outcomeOf = async (env) => {
      const { passed, errors } = await run({ env });
      return [passed, errors];
    };
    assert.deepEqual(await outcomeOf({ PASSWORD }), [1, []]);

    assert.match((await run()).errors[0], /Set the environment variable PASSWORD/);

    serveShop(app.site.other, { skin: 'redesign' });
    assert.deepEqual(await outcomeOf({ PASSWORD, BASE_URL: app.site.other.origin }), [1, []]);
    assert.equal(app.site.other.requestsTo('/api/order').length, 1);

    serveShop(app.site, { isBroken: true });
    const broken = await run({ env: { PASSWORD } });
    assert.equal(broken.exitCode, 1);
    assert.match(broken.errors[0], /Thank you/);
  });

  it('does what the flow does for every kind of step and selector, and keeps text as text', async (t) => {
    const { env, folder, write } = workspace();
    const app = await startApp(t, 'chromium', { env });
    const file = join(folder, 'note.txt');
    writeFileSync(file, 'A note');
    app.site.page('Second', { path: '/second' });
    const url = app.site.page(WIDGETS);
    write('widgets', everyKindOfStep(url, file), { description: TRICKY, suite: 'all kinds' });
    write('unseen', [open(url), sees('Unseen')]);
    await app.ok('environment', { action: 'set', name: 'local', variables: { REST: 'da' } });

    const { results } = await app.ok('run_flows', { environment: 'local' });
    assert.deepEqual(
      results.map(({ failure }) => failure?.step),
      [sees('Unseen'), undefined],
    );
    const { passed, errors } = await (await exportProject(app, ['unseen', 'widgets']))({ env: { REST: 'da' } });
    assert.equal(errors.length, 1, errors.join('\n'));
    assert.match(errors[0], /Unseen/);
    assert.equal(passed, 1);
  });
});
