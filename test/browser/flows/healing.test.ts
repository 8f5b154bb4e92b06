import assert from 'node:assert/strict';
import { it } from 'node:test';
import { runningFlows } from '../../flows/runs.ts';
import { open, step } from '../../flows/shop.ts';

const SAVE = 'role=button[name="Save"]';
const NOTE_CLICKS = `<script>onclick = ({ target }) => navigator.sendBeacon('/clicked', target.textContent)</script>`;

runningFlows('healing', (app, { run }) => {
  const clicked = () => app.site.requestsTo('/clicked').map(({ body }) => body);
  const click = (selector, fallbacks = []) => step('click', { selector, timeout_ms: 0 }, { fallbacks });

  it('uses a control that was only renamed, or that only lost its id', async () => {
    const url = app.site.page(`<h1>Save</h1><button onclick="title = 1">Save changes</button>
      <p><a href="#terms"><b>Terms &amp; Conditions</b></a><button class="go" onclick="title = 1">Send</button>
      <label>E-mail address <input></label><input type="checkbox" aria-label="Email">
      <table><tr><td>Tea<td><button>Add</button><tr><td>Coffee<td><button onclick="title = 1">Add item</button></table>`);
    const { status, healed } = await run([
      open(url),
      click(SAVE, ['text="Save"']),
      click('text="Terms and conditions"'),
      click('#sendButton', ['.go']),
      step('fill', { selector: 'role=textbox[name="Email"]', value: 'ada', timeout_ms: 0 }),
      click('role=row[name~="Coffee"] >> role=button[name="Add"]'),
      step('expect', { selector: 'button[title]', count: 3 }),
      step('expect', { selector: 'label input', value: 'ada', url_contains: '#terms' }),
    ]);
    assert.equal(status, 'passed');
    assert.deepEqual(
      healed.map(({ fallback }) => fallback),
      [
        'role=button[name="Save changes"]',
        'role=link[name="Terms & Conditions"]',
        '.go',
        'label="E-mail address"',
        'role=row[name~="Coffee"] >> role=button[name="Add item"]',
      ],
    );
  });

  it('keeps to the form or frame that the selector names, and trusts an id with a longer name', async () => {
    const button = '<button type="button" onclick="title = 1">Save changes</button>';
    const url = app.site.page(`<button>Save changes</button><form>${button}</form><button id="out">Export CSV</button>
      <iframe src="${app.site.page(button)}"></iframe>`);
    const { status } = await run([
      open(url),
      click(`form >> ${SAVE}`),
      click(`frame=0 >> ${SAVE}`),
      click('role=button[name="Export"]', ['#out']),
      step('expect', { selector: 'form [title]' }),
      step('expect', { selector: 'frame=0 >> [title]' }),
    ]);
    assert.equal(status, 'passed');
  });

  const OTHER_CONTROLS = {
    'another name': ['<button id="primary">Delete account</button>', click(SAVE, ['text="Save"', '#primary'])],
    'another role': ['<a id="primary" href="#">Save</a>', click(SAVE, ['text="Save"', '#primary'])],
    'either of two': ['<button>Save changes</button><button>Save photo</button>', click(SAVE)],
    'a name that is not known': ['<button class="primary">Delete account</button>', click('#save', ['.primary'])],
    'a sibling with a longer name': ['<button id="test">Save test</button>', click(SAVE, ['#save'])],
    'another part of the page': ['<p id="row-8"><button>Save</button>', click(`#row-7 >> ${SAVE}`)],
    'a control outside the dialog': ['<button>Save</button>', click('#ok', [`role=dialog >> ${SAVE}`])],
    'the test id of another record': ['<button data-testid="save-8">Save</button>', click('testid=save-7', [SAVE])],
    'another record': [
      '<table><tr><td>Tea<td><button id="remove-1">Remove</button></table>',
      click('role=row[name~="Coffee"] >> role=button[name="Remove"]', ['#remove-1']),
    ],
  };
  for (const [name, [html, action]] of Object.entries(OTHER_CONTROLS)) {
    it(`fails, and clicks nothing, for ${name}`, async () => {
      const { failure, healed } = await run([open(app.site.page(html + NOTE_CLICKS)), action]);
      assert.deepEqual([failure.code, healed, clicked()], ['no_match', undefined, []]);
    });
  }

  it('is turned off by heal: false', async () => {
    const steps = [open(app.site.page(`<button>Save changes</button>${NOTE_CLICKS}`)), click(SAVE)];
    const { failure } = await run(steps, { heal: false });
    assert.deepEqual(
      [failure.code, failure.suggestion, clicked()],
      ['no_match', 'role=button[name="Save changes"]', []],
    );
  });
});
