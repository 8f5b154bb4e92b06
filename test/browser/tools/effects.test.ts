import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onEveryEngine } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { refOf } from '../../support/outline.ts';
import { tempFolder } from '../../support/server.ts';

useFullChromium();

const root = tempFolder();
/** The promised 4 s, and room for a busy machine. */
const IN_TIME = { timeout: 7000 };

function declare(app) {
  const click = (args = {}) => app.ok('click', { selector: '#go', ...args });

  it('tells what appeared, went and changed, with refs that work', async () => {
    await app.open(`<p id="draft">Draft saved</p><input id="box" type="checkbox" aria-label="Archived">
      <button id="go" onclick="draft.remove(); box.checked = true; undo.hidden = false">Archive</button>
      <button id="undo" hidden onclick="box.checked = false">Undo</button>`);
    const result = await click();
    assert.equal(result.settled, true);
    assert.match(result.changes.removed.join(), /Draft saved/);
    assert.match(result.changes.changed.join(), /checkbox Archived \(checked\)/);
    for (const key of ['navigated', 'newTab', 'dialog', 'download']) assert.ok(!(key in result), key);
    await app.ok('click', { selector: refOf(result.changes.added, 'button Undo') });
    assert.equal(await app.read('box.checked'), false);
  });

  it('keeps a flood of changes short, and says that it cut', async () => {
    const rows = Array.from({ length: 500 }, (_, index) => `<p>Result number ${index}</p>`).join('');
    await app.open(`<button id="go" onclick="rows.hidden = false">Search</button><div id="rows" hidden>${rows}</div>`);
    const { changes, text } = await click();
    assert.ok(JSON.stringify(changes).length < 2000);
    assert.match(text, /truncated/);
  });

  it('says to wait, not repeat, when nothing has changed', async () => {
    await app.open('<button id="go">Nothing</button>');
    const { changes, note } = await click();
    assert.equal(changes, undefined);
    assert.match(note, /wait/i);
    assert.match(note, /repeat|again/i);
    assert.doesNotMatch(note, /Content Security Policy/);
  });

  it('waits for a request that it started, and not for that of an earlier action', async () => {
    const url = app.site.route('/save', (_, response) => setTimeout(() => response.end('Order saved'), 200));
    await app.open(`<button id="go" onclick="save()">Save</button><button id="old" onclick="load()">Load</button>
      <button id="poll" onclick="fetch('${app.site.hanging()}')">Poll</button><p id="out"></p><script>
      async function save() { out.textContent = await (await fetch('${url}')).text() }
      function load() {
        out.innerHTML = '<img alt="..." width="20" height="20">';
        const request = Object.assign(new XMLHttpRequest(), { onload: () => { out.textContent = 'Order loaded' } });
        request.open('GET', '${url}');
        request.send();
      }</script>`);
    assert.equal((await click({ selector: '#poll' })).settled, false);
    const saved = await click();
    assert.deepEqual([saved.settled, saved.changes.added], [true, ['Order saved']]);
    assert.deepEqual((await click({ selector: '#old' })).changes.changed, ['Order loaded']);
  });

  it('waits for a quiet period when asked', async () => {
    await app.open(`<button id="go" onclick="setTimeout(() => { out.textContent = 'Late news' }, 200)">Go</button>
      <p id="out"></p>`);
    assert.match(JSON.stringify((await click({ settle_ms: 1500 })).changes), /Late news/);
  });

  it('gives up settling on a page that never rests', async () => {
    const url = app.site.route('/start', (_, response) => setTimeout(() => response.end(), 100));
    await app.open(`<button id="go" onclick="fetch('${url}').then(tick)">Go</button><p id="out">0</p><script>
      const { port1, port2 } = new MessageChannel();
      function tick() { out.textContent = Date.now(); port2.postMessage(0) }
      port1.onmessage = tick;
    </script>`);
    const { settled, note } = await click();
    assert.equal(settled, false);
    assert.match(note, /still busy.*expect; do not repeat/);
  });

  it('does not take long tasks between two changes for the end of them', async () => {
    await app.open(`<button id="go" onclick="setTimeout(slice)">Go</button><p id="out"></p><script>
      const show = (text) => () => { out.textContent = text };
      function compute() { for (const end = Date.now() + 90; Date.now() < end; ); }
      const slices = [show('Started'), compute, show('Halfway'), compute, compute, compute, show('Finished')];
      const { port1, port2 } = new MessageChannel();
      function slice() { slices.shift()(); if (slices.length > 0) port2.postMessage(0) }
      port1.onmessage = slice;
    </script>`);
    await app.show();
    const { settled, changes } = await click();
    if (settled) assert.match(JSON.stringify(changes), /Finished/);
    await app.until("out.textContent === 'Finished'");
  });

  it('tells of a navigation, also within the document', async () => {
    const to = app.site.page(`<button id="go" onclick="history.pushState(0, '', '/inner')">Inner</button>`);
    const from = (await app.open(`<a id="go" href="${to}">Next</a>`)).tab.url;
    assert.deepEqual((await click()).navigated, { from, to });
    assert.deepEqual((await click()).navigated, { from: to, to: `${app.site.origin}/inner` });
    assert.equal(await app.read('location.pathname'), '/inner');
  });

  it("shows a new page's main part ahead of a long banner", async () => {
    const links = Array.from({ length: 200 }, (_, index) => `<a href="/${index}">Department ${index}</a>`).join(' ');
    const to = app.site.page(`<header><p role="alert">Saved</p>${links}</header>
      <main><h1>Edit</h1><label>Summary <input></label></main><footer>Terms</footer>`);
    await app.open(`<a id="go" href="${to}">Next</a>`);
    const { added, truncated } = (await click()).changes;
    const lines = added.map((line) => line.replace(/\[e\d+\] /, ''));
    assert.deepEqual(lines.slice(0, 3), ['banner', 'alert Saved', 'link Department 0']);
    assert.deepEqual(lines.slice(-3), ['main', 'heading Edit (h1)', 'textbox Summary']);
    assert.ok(truncated > 0);
  });

  it('owns the one tab that a _blank link opens', async () => {
    const url = app.site.page('<title>Terms</title>');
    await app.open(`<a id="go" href="${url}" target="_blank">Terms</a>`);
    const { newTab } = await click();
    assert.equal(newTab.mine, true);
    await app.until("document.title === 'Terms'", newTab.id);
    assert.equal((await app.tabIds()).length, 3);
    assert.equal((await app.ok('close_own_tabs')).closed, 2);
  });

  it('answers in time when a dialog opens, and other tabs still work', async () => {
    const other = (await app.ok('open_url', { url: app.site.other.page('<p>Still here</p>') })).tab.id;
    // Through a reference that the page kept, the dialog really opens on every driver.
    await app.open(`<button id="go" onclick="answers.push(ask('Delete it?'))">Go</button>
      <script>var answers = [], ask = confirm.bind(window)</script>`);
    const result = await app.call('click', { selector: '#go' }, IN_TIME);
    assert.equal((await app.ok('get_page_content', { tab_id: other }, IN_TIME)).text, 'Still here');
    if (app.devtools) {
      assert.deepEqual([result.dialog.type, result.dialog.message], ['confirm', 'Delete it?']);
      assert.match((await app.fails('dialog_open', 'snapshot', {}, IN_TIME)).error, /handle_dialog/);
      await app.ok('handle_dialog', { action: 'dismiss' });
    } else {
      assert.equal(result.code, 'outcome_unknown');
      assert.match(result.error, /dialog/);
      const refusal = await app.fails('unsupported', 'handle_dialog', { action: 'accept' }, IN_TIME);
      assert.match(refusal.error, /ARC_MCP_CDP_URL/);
      await app.browser.person.dismissDialog(app.tabId);
    }
    await app.ok('snapshot');
    assert.deepEqual(await app.read('answers'), [false]);
  });

  it('uploads to a hidden input', async () => {
    const bytes = [0, 255, 13, 10, 128];
    const paths = ['résumé 1.pdf', 'notes.txt'].map((name) => join(root, name));
    for (const path of paths) writeFileSync(path, Buffer.from(bytes));
    await app.open('<input id="picker" type="file" multiple hidden onchange="window.told = true">');
    await app.ok('upload_file', { selector: '#picker', paths });
    const files = await app.read(`Promise.all([...picker.files].map(async (file) =>
      [file.name, file.type, [...new Uint8Array(await file.arrayBuffer())]]))`);
    assert.deepEqual(files, [
      ['résumé 1.pdf', 'application/pdf', bytes],
      ['notes.txt', 'text/plain', bytes],
    ]);
    assert.equal(await app.read('told'), true);
  });

  it('uploads nothing that is missing, outside the roots or one too many', async () => {
    const [inside, outside] = [root, tempFolder()].map((folder) => join(folder, 'a.txt'));
    for (const path of [inside, outside]) writeFileSync(path, 'text');
    await app.open('<input id="picker" type="file">');
    const upload = (...paths) => app.call('upload_file', { selector: '#picker', paths });
    assert.match((await upload(join(root, 'missing.txt'))).error, /missing\.txt/);
    assert.match((await upload(outside)).error, /ARC_MCP_FILE_ROOTS/);
    assert.equal((await upload(inside, inside)).ok, false);
    assert.equal(await app.read('picker.files.length'), 0);
  });
}

onEveryEngine('what an action caused', declare, { env: { ARC_MCP_FILE_ROOTS: root } });
