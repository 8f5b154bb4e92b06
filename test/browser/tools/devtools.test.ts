import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { refOf } from '../../support/outline.ts';

onDrivers(['chromium', 'arc with DevTools'], 'what DevTools adds', (app) => {
  it('gives real input and true screenshots', async () => {
    await app.open(`<button onclick="log.push(event.isTrusted)">Go</button><input onkeydown="log.push(event.isTrusted)">
      <script>var log = []</script>`);
    assert.equal((await app.ok('click', { selector: 'button' })).trusted, true);
    await app.ok('press_key', { selector: 'input', key: 'a' });
    assert.deepEqual(await app.read('log'), [true, true]);
    assert.equal((await app.ok('screenshot')).method, 'devtools');
  });

  it('answers a prompt, and fails where there is no dialog', async () => {
    await app.open(`<button onclick="window.answer = prompt('Name?')">Go</button>`);
    assert.equal((await app.call('handle_dialog', { action: 'accept' })).ok, false);
    assert.equal((await app.ok('click', { selector: 'button' })).dialog.type, 'prompt');
    await app.ok('handle_dialog', { action: 'accept', prompt_text: 'Ada' });
    assert.equal(await app.read('answer'), 'Ada');
  });

  it('gives the path of a download', async () => {
    const headers = { 'content-disposition': 'attachment; filename="report.csv"' };
    await app.open(`<a href="${app.site.file('a,b\n', 'text/csv', { headers })}">Export</a>`);
    const { download } = await app.ok('click', { selector: 'a' });
    assert.equal(readFileSync(download.path, 'utf8'), 'a,b\n');
    if (app.driver === 'chromium') assert.ok(download.path.startsWith(join(app.server.stateDir, 'downloads')));
  });

  it('does not call an action settled while its request hangs', async () => {
    await app.open(`<button onclick="fetch('${app.site.hanging()}')">Save</button>`);
    assert.equal((await app.ok('click', { selector: 'button' })).settled, false);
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
