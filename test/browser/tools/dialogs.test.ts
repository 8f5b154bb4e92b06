import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onEveryEngine } from '../../support/drivers.ts';
import { personClicks } from '../../support/person.ts';
import { tempFolder } from '../../support/server.ts';
import { underStrictPolicy } from '../../support/strict-policy.ts';
import { eventually } from '../../support/wait.ts';

const secrets = join(tempFolder(), 'secrets.env');
writeFileSync(secrets, 'PIN=pin-4821-77\nPIN_ORIGINS=127.0.0.1\nBANK=bank-9930-12\nBANK_ORIGINS=bank.example\n');

const LOG = '<script>var log = []</script>';
const button = (script: string) => `<button id="go" onclick="${script}">Go</button>${LOG}`;

function declare(app) {
  const click = (args = {}) => app.ok('click', { selector: '#go', ...args });

  it('answers as it is told, and reports what followed', async () => {
    await app.open(button("log.push(confirm('Delete it?')); textContent = log"));
    const accepted = await click({ dialog: 'accept' });
    assert.deepEqual(accepted.dialog, { type: 'confirm', message: 'Delete it?', answer: 'accepted' });
    assert.match(JSON.stringify(accepted.changes), /true/);
    assert.equal((await click({ dialog: 'dismiss' })).dialog.answer, 'dismissed');
    assert.deepEqual(await app.read('log'), [true, false]);
  });

  it('answers several in a row, and a prompt with the text or its default', async () => {
    await app.open(button("log.push(confirm('Rename?'), prompt('To?', 'Untitled'), String(alert('Done')))"));
    const { dialogs } = await click({ dialog: 'accept', prompt_text: '"Q3" </script>' });
    assert.deepEqual(
      dialogs.map(({ type }) => type),
      ['confirm', 'prompt', 'alert'],
    );
    await click({ dialog: 'accept' });
    await click({ dialog: 'dismiss' });
    const answers = [true, '"Q3" </script>', 'undefined', true, 'Untitled', 'undefined', false, null, 'undefined'];
    assert.deepEqual(await app.read('log'), answers);
  });

  it('waits for dialogs that follow a request and a timer', async () => {
    const url = app.site.route('/check', (_, response) => setTimeout(() => response.end('In use'), 100));
    await app.open(`${button('remove_()')}<script>async function remove_() {
      log.push(confirm(await (await fetch('${url}')).text()));
      setTimeout(() => log.push(confirm('Really?')), 150);
    }</script>`);
    const { dialogs } = await click({ dialog: 'accept', timeout_ms: 10_000 });
    assert.deepEqual(
      dialogs.map(({ message }) => message),
      ['In use', 'Really?'],
    );
    assert.deepEqual(await app.read('log'), [true, true]);
  });

  it('answers in a frame of the same origin, and in one that the action has loaded', async () => {
    const late = app.site.page("<script>onload = () => setTimeout(() => top.log.push(confirm('Late?')), 50)</script>");
    const framed = app.site.page(`<button id="go" onclick="top.log.push(confirm('Framed?'))">Go</button>`);
    await app.open(
      `${LOG}<iframe src="${framed}"></iframe><button id="load" onclick="frames[0].location = '${late}'">Load</button>`,
    );
    await click({ dialog: 'accept' });
    await click({ selector: '#load', dialog: 'accept', timeout_ms: 10_000 });
    assert.deepEqual(await app.read('log'), [true, true]);
  });

  it('answers for every action, also in a batch', async () => {
    await app.open(`${LOG}<script>const ask = (name) => confirm(name) && log.push(name)</script>
      <input id="fill" oninput="ask(id)"><input id="fill_form" oninput="ask(id)"><input id="type" oninput="ask(id)">
      <select id="select_option" onchange="ask(id)"><option>A<option>B</select>
      <input id="press_key" onkeydown="ask(id)"><p id="hover" onmouseenter="ask(id); onmouseenter = null">Tip</p>`);
    const calls = {
      fill: { selector: '#fill', value: 'a' },
      fill_form: { fields: [{ selector: '#fill_form', value: 'a' }] },
      type: { selector: '#type', text: 'a' },
      select_option: { selector: '#select_option', option: 'B' },
      press_key: { selector: '#press_key', key: 'Escape' },
      hover: { selector: '#hover' },
    };
    const steps = Object.entries(calls).map(([tool, args]) => ({ tool, args: { ...args, dialog: 'accept' } }));
    await app.ok('batch', { steps });
    assert.deepEqual(await app.read('log'), Object.keys(calls));
  });

  it('reports a dialog whose answer sends the page away', async () => {
    const to = app.site.page('<p>Deleted</p>');
    await app.open(`<a id="go" href="${to}" onclick="return confirm('Sure?')">Delete</a>`);
    const { dialog, navigated } = await click({ dialog: 'accept' });
    assert.deepEqual([dialog.message, navigated.to], ['Sure?', to]);
  });

  it("says so if no dialog opens, and leaves the page's functions as they were", async () => {
    const functions = '[confirm, open, print, setTimeout, fetch, HTMLInputElement.prototype.click]';
    await app.open(`${button('')}<script>var before = ${functions}</script>`);
    const { dialog, note } = await click({ dialog: 'accept', timeout_ms: 100 });
    assert.equal(dialog, undefined);
    assert.match(note, /No dialog opened/);
    await app.until(`${functions}.every((each, index) => each === before[index])`);
  });

  it("leaves alone a function of the page's own that has a dialog's name", async () => {
    await app.open(`${button("alert('Saved')")}<script>alert = (text) => log.push(text)</script>`);
    assert.equal((await click()).dialog, undefined);
    assert.deepEqual(await app.read('log'), ['Saved']);
  });

  it('under a strict policy, answers or refuses before it acts', async () => {
    const script = "var log = []; go.onclick = () => log.push('clicked', confirm('Sure?'))";
    await app.open(...underStrictPolicy(app.site, '<button id="go">Go</button>', script));
    const isKeptOut = !app.devtools && app.driver !== 'safari';
    if (isKeptOut) {
      const { error } = await app.fails('unsupported', 'click', { selector: '#go', dialog: 'accept' });
      assert.match(error, /Content Security Policy.*nothing was done/);
    } else await click({ dialog: 'accept' });
    assert.deepEqual(await app.read('log'), isKeptOut ? [] : ['clicked', true]);
  });

  it('gives a secret only to a prompt of its origin, and never shows it', async () => {
    await app.open(button("log.push(prompt('PIN?')); alert('You entered ' + log)"));
    await app.fails('blocked', 'click', { selector: '#go', dialog: 'accept', prompt_text: '{{secret:BANK}}' });
    await app.fails('invalid_arguments', 'click', { selector: '#go', prompt_text: '{{secret:PIN}}' });
    const { text } = await click({ dialog: 'accept', prompt_text: '{{secret:PIN}}' });
    assert.deepEqual(await app.read('log'), ['pin-4821-77']);
    assert.match(text, /You entered/);
    assert.doesNotMatch(text, /4821/);
  });

  it('names the print dialog, and keeps it from blocking the page', async () => {
    await app.open(button('print(); window.wentOn = true'));
    assert.match((await click()).note, /print dialog.*Nothing was printed/);
    assert.equal(await app.read('wentOn'), true);
  });

  it('names a permission for as long as the page waits for it', async () => {
    // A browser with no person at it answers at once, so the page stands in for one that has not.
    await app.open(`<button id="go" onclick="navigator.geolocation.getCurrentPosition(() => {})">Go</button>
      <script>Geolocation.prototype.getCurrentPosition = (callback) => { window.grant = callback }</script>`);
    const expectMap = () => app.fails('expectation_failed', 'expect', { text: 'Map', timeout_ms: 0 });
    assert.match((await click()).note, /permission to know the location.*only the person/);
    assert.match((await expectMap()).note, /permission to know the location/);
    await app.read('grant()');
    assert.doesNotMatch((await expectMap()).text, /permission/);
  });

  it('acts in a document that is not HTML', async () => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg"><rect id="go" width="80" height="80" onclick="window.answer = confirm('Sure?')"/></svg>`;
    await app.open('');
    await app.ok('open_url', { url: app.site.file(svg, 'image/svg+xml'), new_tab: false, tab_id: app.tabId });
    await click({ dialog: 'accept' });
    assert.equal(await app.read('answer'), true);
  });

  // WebKit's stand-in has no real input.
  if (app.driver !== 'safari') {
    it('does not answer a dialog that the person raises meanwhile', async () => {
      const tab_id = await app.personOpens(`${button("log.push('clicked')")}
        <button id="theirs" onclick="log.push(confirm('Delete the account?'))">Delete</button>`);
      const { person } = app.browser;
      const dismiss = app.devtools ? await person.expectDialog(tab_id) : () => person.dismissDialog(tab_id);
      const clicking = app.call('click', { selector: '#go', tab_id, dialog: 'accept', timeout_ms: 1500 });
      await app.until('log.length', tab_id);
      await Promise.all([
        personClicks(app, tab_id, '#theirs'),
        eventually(() =>
          dismiss().then(
            () => true,
            () => false,
          ),
        ),
      ]);
      assert.notEqual((await clicking).dialog?.answer, 'accepted');
      assert.deepEqual(await app.read('log', tab_id), ['clicked', false]);
    });
  }

  if (app.devtools) {
    it('keeps to the rules for secrets in a frame of another origin, and in handle_dialog', async () => {
      const framed = app.site.other.page("<script>onmessage = () => top.postMessage(prompt('PIN?'), '*')</script>");
      await app.open(`${button("frames[0].postMessage('', '*')")}<iframe src="${framed}"></iframe>
        <script>onmessage = ({ data }) => log.push(data)</script>`);
      const { dialog } = await click({ dialog: 'accept', prompt_text: '{{secret:PIN}}' });
      assert.deepEqual(dialog, { type: 'prompt', message: 'PIN?' });
      await app.fails('blocked', 'handle_dialog', { action: 'accept', prompt_text: '{{secret:PIN}}' });
      await app.ok('handle_dialog', { action: 'dismiss' });
      await app.until('log.length === 1 && log[0] === null');

      await app.open(button("log.push(prompt('PIN?'))"));
      await click();
      await app.ok('handle_dialog', { action: 'accept', prompt_text: '{{secret:PIN}}' });
      assert.deepEqual(await app.read('log'), ['pin-4821-77']);
    });

    it('stops answering a page that asks without end', async () => {
      await app.open(button("while (!confirm('Agree?')) log.push(false)"));
      const { dialog, dialogs } = await click({ dialog: 'dismiss' });
      assert.deepEqual([dialog.answer, dialogs.length], [undefined, 21]);
      await app.ok('handle_dialog', { action: 'accept' });
    });
    return;
  }

  it('dismisses a dialog that nobody foresaw, and says how to accept it', async () => {
    await app.open(button("log.push(confirm('Delete it?'))"));
    const { dialog, note } = await click();
    assert.deepEqual(dialog, { type: 'confirm', message: 'Delete it?', answer: 'dismissed' });
    assert.match(note, /dialog: "accept"/);
    assert.doesNotMatch(note, /do not repeat/);
    assert.equal((await app.ok('snapshot')).dialog, undefined);
    assert.deepEqual(await app.read('log'), [false]);
  });

  it('dismisses one that follows a request after the call has returned, and the next call reports it', async () => {
    let respond: (() => void) | undefined;
    const url = app.site.route('/save', (_, response) => {
      respond = () => response.end();
    });
    await app.open(button(`fetch('${url}').then(() => setTimeout(() => log.push(confirm('Saved. Close?')), 50))`));
    await click();
    (await eventually(() => respond))();
    await app.until('log[0] === false');
    const { dialog, note } = await app.ok('snapshot');
    assert.equal(dialog.message, 'Saved. Close?');
    assert.match(note, /after the last action/);
  });

  it('gives the message of a dialog beside the failure that it explains', async () => {
    await app.open(`<input id="age" oninput="alert('Digits only'); value = ''">`);
    const { dialog } = await app.fails('value_rejected', 'fill', { selector: '#age', value: 'ten' });
    assert.equal(dialog.message, 'Digits only');
  });
}

onEveryEngine('dialogs', declare, { reusesTab: true, env: { ARC_MCP_SECRETS: secrets } });
