import assert from 'node:assert/strict';
import { it } from 'node:test';
import { csvOf } from '../../support/csv.ts';
import { inOneTab } from '../../support/drivers.ts';

const card = (title: string, price: string, { badge = '', note = '' } = {}) =>
  `<div class="card">${badge && `<span class="badge">${badge}</span>`}<h3 class="card__title"><a href="#">${title}</a></h3>
    ${note && `<p class="note">${note}</p>`}<p class="price">${price}</p></div>`;

inOneTab('get_page_content as CSV', (app) => {
  const read = (args = {}) => csvOf(app, args);
  async function rowsOf(html: string, args = {}) {
    await app.open(html);
    return (await read(args)).lines.map((line) => line.join('|'));
  }

  it('repeats spanned cells, and keeps a span within its group of rows', async () => {
    const html = `<table><tfoot><tr><td colspan="100">Sum</tfoot>
      <thead><tr><th rowspan="9">Town<th colspan="2">Sales<tr><th>Q1<th>Q2</thead>
      <tbody><tr><td rowspan="0">Oslo<td>1<td rowspan="2">2<tr><td>3<tr><td colspan="2">4</tbody>
      <tbody><tr><td>Bern<td rowspan="2" colspan="2">5<tr><td>Rome<tr><td>Short</table>`;
    const head = ['Town|Sales|Sales', 'Town|Q1|Q2'];
    const body = ['Oslo|1|2', 'Oslo|3|2', 'Oslo|4|4', 'Bern|5|5', 'Rome|5|5', 'Short||'];
    assert.deepEqual(await rowsOf(html), [...head, ...body, 'Sum|Sum|Sum']);
  });

  it('quotes what needs it, keeps a nested table in its cell, and gives the values of fields', async () => {
    const html = `<table><tr><th>What<th>Value
      <tr><td>Quotes<td>Say "hi", <b>then</b><br>=go
      <tr><td>Nested<td><table><tr><td>a<td>b<tr><td>c<td>d</table>
      <tr><td>Text<td><input id="amount" value="old"> kg<input type="hidden" value="token">
      <tr><td>List<td><select><option>Small<option selected>Large</select>
      <tr><td>Tick<td><input type="checkbox" checked style="opacity: 0">
      <tr><td>Picture<td><img alt="Paid" width="20" height="20">
      <tr><td>Key<td><input type="password" value='tiger"lily,7'>
      <tr><td>Revealed<td>It is tiger"lily,7</table><script>amount.value = '12'</script>`;
    assert.deepEqual(await rowsOf(html), [
      ...['What|Value', 'Quotes|Say "hi", then\n=go', 'Nested|a\tb\nc\td', 'Text|12 kg', 'List|Large', 'Tick|true'],
      ...['Picture|Paid', 'Key|[hidden]', 'Revealed|It is [hidden]'],
    ]);
  });

  it('leaves out unseen text without shifting a column', async () => {
    const html = `<table><tr><th>A<th hidden>Gone<th>B<th>C
      <tr><td style="opacity: 0">Faded<td hidden>Gone<td>b<span style="font-size: 0">Tiny</span><td style="color: transparent">Clear
      <tr hidden><td>Folded<tr><td style="visibility: hidden"><input value="Veiled"><td hidden><td>x<td>y</table>`;
    assert.deepEqual(await rowsOf(html), ['A|B|C', '|b|', '|x|y']);
  });

  it('puts an ARIA grid together from its pinned parts, and says what is not drawn', async () => {
    const cell = (column: number, text: string, more = '') =>
      `<span role="gridcell" aria-colindex="${column}" ${more}>${text}</span>`;
    const row = (index: number, ...cells: string[]) =>
      `<div role="row" aria-rowindex="${index}">${cells.join('')}</div>`;
    const html = `<div role="grid" aria-rowcount="900" aria-colcount="3">
      <div role="rowgroup">${row(10, cell(3, 'z'), cell(2, 'y'))}${row(9, cell(2, 'wide', 'aria-colspan="2"'))}${row(11, cell(3, 'w'))}</div>
      <div role="rowgroup">${row(9, cell(1, 'Ada'))}${row(10, cell(1, 'Bob', 'aria-rowspan="2"'))}</div></div>`;
    assert.deepEqual(await rowsOf(html), ['Ada|wide|wide', 'Bob|y|z', 'Bob||w']);
    const { truncated, note } = await read();
    assert.equal(truncated, true);
    assert.match(note, /3 of 900 rows.*all_rows/);
  });

  it('joins a header that is a table of its own, and looks through a table that only lays out', async () => {
    const html = `<table><tr><td>Menu<td><div><table><tr><th>Name<th>Town</table></div>
      <div><table><tr><td>Ada Lovelace<td>London<tr><td>Bob<td>Oslo</table></div></table>`;
    assert.deepEqual(await rowsOf(html), ['Name|Town', 'Ada Lovelace|London', 'Bob|Oslo']);
    assert.equal((await read()).note, undefined);
  });

  it('keeps the columns of cards whose parts are optional', async () => {
    const cards = [card('Lamp', '$5'), card('Desk', '$80', { badge: 'New' }), card('Rug', '$9', { note: 'Wool' })];
    const expected = ['badge|title|note|price', '|Lamp||$5', 'New|Desk||$80', '|Rug|Wool|$9'];
    const menu = '<nav><ul><li>Home<li>Shop<li>Help<li>About<li>Jobs</ul></nav>';
    assert.deepEqual(await rowsOf(`${menu}<div id="shop">${cards.join('')}</div>`), expected);
    for (const selector of ['#shop', '.card']) {
      assert.deepEqual(
        (await read({ selector })).lines.map((line) => line.join('|')),
        expected,
      );
    }
    const lines = `<div class="line">${cards[0]}${cards[1]}</div><div class="line">${cards[2]}</div>`;
    assert.deepEqual(await rowsOf(`<div>${lines}</div>`), expected);
  });

  it('tells parts apart that have no class, a class of state, or no text', async () => {
    const plain = `<ul><li><h3>Lamp</h3><p>$5.00</p><li><h3>Desk</h3><p>On sale</p><p>$80</p><li><h3>Rug</h3><p>Sold out</p></ul>`;
    assert.deepEqual(await rowsOf(plain), ['h3|p|p 2', 'Lamp||$5.00', 'Desk|On sale|$80', 'Rug|Sold out|']);
    const row = (stripe: string, state: string, ...texts: string[]) =>
      `<div class="${stripe}">${texts.map((text) => `<div class="cell">${text}</div>`).join('')}<i class="state ${state}">${state}</i></div>`;
    const rows =
      row('odd', 'open', 'Ada', '', 'x') + row('even', 'shut', '', 'Oslo', 'y') + row('odd', 'open', 'Cy', 'Rome', '');
    assert.deepEqual((await rowsOf(`<div>${rows}</div>`)).slice(1), ['Ada||x|open', '|Oslo|y|shut', 'Cy|Rome||open']);
  });

  it('takes the main table, names the others, and takes rows that a selector picks', async () => {
    const orders = ['Ada', 'Bob', 'Cy'].map((name) => `<tr class="${name}"><td>${name}<td>Paid in full`).join('');
    await app.open(
      `<table><tr><td>Legend<td>Key</table><table>${orders}</table><table hidden>${orders}${orders}</table>`,
    );
    const main = await read();
    assert.deepEqual([main.lines[0], main.rows, main.columns], [['Ada', 'Paid in full'], 3, 2]);
    const [, selector] = /the other: (ref=e\d+) \(table, 1 row\)/.exec(main.note);
    assert.deepEqual((await read({ selector })).lines, [['Legend', 'Key']]);
    assert.match((await read({ selector: 'table' })).note, /the other: ref=e\d+ \(table, 3 rows\)/);
    assert.equal(
      (await read({ selector: 'table:not([hidden]) tr:not(.Bob)[class]' })).text,
      'Ada,Paid in full\nCy,Paid in full\n',
    );
    await app.open('<h1>Nothing here</h1>');
    assert.match((await app.fails('no_match', 'get_page_content', { format: 'csv' })).error, /no table/);
    await app.fails('invalid_arguments', 'get_page_content', { all_rows: true });
  });

  it('does not take a list beside a long column, or under a tall picture, for a virtual one', async () => {
    const list = '<ul id="list"><li>Ada<li>Bob</ul>';
    await app.open(`<style>section { display: flex } p, svg { height: 3000px }</style>
      <section>${list}<p>Long</p></section><div><svg></svg>${list.replace('list', 'low')}<br style="height: 0"></div>`);
    for (const selector of ['#list', '#low']) assert.equal((await read({ selector })).truncated, false);
  });

  it('ends each part at the end of a row, and says so if a row is too long for that', async () => {
    await app.open(
      `<table>${Array.from({ length: 9 }, (_, row) => `<tr><td>${row}<td>two<br>lines 😀`).join('')}</table>`,
    );
    const parts = [];
    for (let offset = 0; offset !== undefined; offset = parts.at(-1).nextOffset)
      parts.push(await read({ offset, max_chars: 60 }));
    assert.deepEqual(
      parts.map(({ lines }) => lines.length),
      [3, 3, 3],
    );
    assert.equal(parts.map(({ text }) => text).join(''), (await read()).text);
    const { nextOffset, note } = await app.ok('get_page_content', { format: 'csv', max_chars: 5 });
    assert.equal(nextOffset, 5);
    assert.match(note, /ends inside it/);
  });
});
