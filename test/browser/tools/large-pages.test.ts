import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { lineWith } from '../../support/outline.ts';

const rows = (count, cells) =>
  `<table>${Array.from({ length: count }, (_, index) => `<tr>${cells(index)}`).join('')}</table>`;

inOneTab('large pages', (app) => {
  it('finds a row by anything that its line says', async () => {
    await app.open(`<p id="far">Faraway</p><table>
      <tr><td>Ada <b>Love</b>lace<tr><td><button aria-label="Archive"></button><tr><td><input id="field">
      <tr><td><input type="checkbox" aria-labelledby="far"><tr><td><button disabled>Stop</button></table>`);
    await app.read('field.value = "Typed"');
    const expected = {
      'ada lovelace': /Lovelace/,
      'button archive': /Archive/,
      typed: /= Typed/,
      'checkbox faraway': /checkbox/,
      disabled: /Stop/,
    };
    for (const [query, line] of Object.entries(expected)) {
      assert.match((await app.ok('snapshot', { query })).snapshot, line);
    }
  });

  it('limits the depth of a snapshot, and gives boxes', async () => {
    await app.open(
      '<nav><a href="#" style="position:absolute;left:10px;top:20px;width:30px;height:40px">Home</a></nav>',
    );
    assert.equal((await app.ok('snapshot', { depth: 0 })).snapshot, 'navigation');
    assert.match((await app.ok('snapshot', { boxes: true })).snapshot, /link Home @10,20 30x40/);
  });

  it('reports a change far from the viewport', async () => {
    const table = rows(800, (index) => `<td>Row ${index}<td id="cell${index}">Open`);
    await app.open(`<button onclick="cell799.textContent = 'Closed'">Close the last</button>${table}`);
    const { changes } = await app.ok('click', { selector: 'button' });
    assert.deepEqual([changes.added, changes.removed, lineWith(changes.changed, 'Closed')], [[], [], 'Closed']);
  });

  it('says when Markdown covers only the first part of a page', async () => {
    await app.open(`<p>First words</p><p>${'<i></i>'.repeat(15_100)}</p><p>Last words</p>`);
    const { text, truncated, note } = await app.ok('get_page_content', { format: 'markdown' });
    assert.deepEqual([/First/.test(text), /Last/.test(text), truncated], [true, false, true]);
    assert.match(note, /first part/);
  });
});
