import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { virtualList } from '../../../support/csv.ts';
import { refOf } from '../../../support/outline.ts';
import { pdfOf } from '../../../support/pdf.ts';
import { tempFolder } from '../../../support/server.ts';
import { eventually } from '../../../support/wait.ts';
import { sharedSuite } from './suite.ts';

sharedSuite('scripts and input', (app, it) => {
  it('carries a large value into the page and back, whole', async () => {
    await app.open('<textarea id="notes"></textarea>');
    const value = '"\\\u2028<漢😀\n'.repeat(10) + 'x'.repeat(150_000);
    await app.ok('fill', { selector: '#notes', value });
    assert.ok((await app.read('notes.value')) === value);
    const { result } = await app.ok('execute_javascript', { code: 'notes.value', max_chars: 1_000_000 });
    assert.ok(result === value);
  });

  it("sees the page's globals only in the main world", async () => {
    await app.open('<script>var store = { user: "Ada" }</script>');
    assert.equal((await app.ok('execute_javascript', { code: 'window.leak = 1; typeof store' })).result, 'undefined');
    assert.equal(await app.read('typeof leak'), 'undefined');
    assert.equal(
      (await app.ok('execute_javascript', { code: 'await Promise.resolve(store.user)', world: 'main' })).result,
      'Ada',
    );
    await app.fails('script_error', 'execute_javascript', { code: 'store.no.such', world: 'main' });
  });

  it('scrolls through a virtual list, and saves it', async () => {
    const texts = Array.from({ length: 40 }, (_, row) => `Row ${row}`);
    await app.open(
      `${virtualList(texts)}<script>pane.onscroll = draw; for (const row of room.children) row.ariaSetSize = 40</script>`,
    );
    const { path } = await app.ok('save_page', { path: join(tempFolder(), 'rows.csv'), all_rows: true });
    assert.deepEqual(readFileSync(path, 'utf8').split('\r\n').slice(1, -1), texts);
  });

  it('reads the text of a PDF', async () => {
    const url = app.site.file(await pdfOf(['The terms']), 'application/pdf');
    // WebKitGTK never says that a PDF has loaded.
    await app.ok('open_url', { url, wait_until_loaded: false });
    await eventually(async () =>
      (await app.call('get_page_content')).raw.content[0].text.includes('"text":"The terms"'),
    );
  });

  it('gives real input and true screenshots', async () => {
    await app.open(`<button onclick="log.push(event.isTrusted)">Go</button><input onkeydown="log.push(event.isTrusted)">
      <script>var log = []</script>`);
    assert.equal((await app.ok('click', { selector: 'button' })).trusted, true, 'The click was imitated.');
    await app.ok('press_key', { selector: 'input', key: 'a' });
    assert.deepEqual(await app.read('log'), [true, true]);
    assert.equal((await app.ok('screenshot')).method, 'devtools');
  });

  it('answers a prompt, and fails where there is no dialog', async () => {
    await app.open(`<button onclick="window.answer = prompt('Name?')">Go</button>`);
    await app.fails('not_found', 'handle_dialog', { action: 'accept' });
    assert.equal((await app.ok('click', { selector: 'button' })).dialog.type, 'prompt');
    await app.ok('handle_dialog', { action: 'accept', prompt_text: 'Ada' });
    assert.equal(await app.read('answer'), 'Ada');
  });

  it('answers a confirm, fills the chooser that follows, and gives the window that a script opens', async () => {
    const path = join(tempFolder(), 'notes.txt');
    writeFileSync(path, 'notes');
    await app.open(`<button onclick="confirm('Replace it?') && picker.click()">Import</button><script>
      const picker = Object.assign(document.createElement('input'), { type: 'file' });
      picker.onchange = () => { document.title = picker.files[0].name }
    </script><p onclick="window.open('${app.site.page('<title>Help</title>')}')">Help</p>`);
    await app.ok('upload_file', { selector: 'button', paths: [path], dialog: 'accept' });
    assert.equal(await app.read('document.title'), 'notes.txt');
    await app.until("document.title === 'Help'", (await app.ok('click', { selector: 'p' })).newTab.id);
  });

  it("takes a file's address for a download, and not for a page", async () => {
    await app.open('<p>Reports</p>');
    const url = app.site.file('figures', 'application/octet-stream', {
      headers: { 'content-disposition': 'attachment' },
    });
    const { loaded, download, verified } = await app.ok('open_url', { url, new_tab: false });
    assert.deepEqual([loaded, verified], [false, download ? undefined : false]);
    assert.equal((await app.ok('get_page_content')).text, 'Reports');
  });

  it('gives the path of a download', async () => {
    const headers = { 'content-disposition': 'attachment; filename="report.csv"' };
    await app.open(`<a href="${app.site.file('a,b\n', 'text/csv', { headers })}">Export</a>`);
    const { download } = await app.ok('click', { selector: 'a' });
    assert.ok(download, 'No download was reported.');
    assert.equal(readFileSync(download.path, 'utf8'), 'a,b\n');
  });

  it('does not call an action settled while its request hangs', async () => {
    await app.open(`<button onclick="fetch('${app.site.hanging()}')">Save</button>`);
    assert.equal((await app.ok('click', { selector: 'button' })).settled, false, 'The request was not seen.');
  });

  it('reads and drives a cross-origin frame, by ref and by selector', async () => {
    const frame = app.site.other.page(`<label>Card <input id="card"></label>
      <button onclick="parent.postMessage(card.value, '*')">Pay</button>`);
    await app.open(`<button>Cancel</button><iframe style="margin:150px;border:20px solid" src="${frame}"></iframe>
      <script>var paid = []; onmessage = (event) => paid.push(event.data)</script>`);
    const { snapshot } = await app.ok('snapshot');
    assert.notEqual(refOf(snapshot, 'textbox Card'), refOf(snapshot, 'button Cancel'));
    await app.ok('fill', { selector: refOf(snapshot, 'textbox Card'), value: '4242' });
    await app.ok('click', { selector: refOf(snapshot, 'button Pay') });
    await app.ok('fill', { selector: 'label=Card', value: '5555' });
    await app.ok('click', { selector: 'text=Pay' });
    await app.until('paid.length === 2');
    assert.deepEqual(await app.read('paid'), ['4242', '5555']);
  });
});
