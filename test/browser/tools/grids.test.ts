import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

const rowOf = (name: string) => `<tr><td>${name}<td><button onclick="window.refunded = '${name}'">Refund</button>`;
const tableOf = (...names: string[]) =>
  `<script>var refunded = null</script><table>${names.map(rowOf).join('')}</table>`;

inOneTab('rows and grids', (app) => {
  const refund = (row: string) => app.call('click', { selector: `row=${row} >> text=Refund`, timeout_ms: 0 });
  const outline = async () => (await app.ok('snapshot')).snapshot.replace(/\[e\d+\] /g, '').split('\n');

  it('never takes a number for a part of a longer one, nor offers the controls of other rows', async () => {
    await app.open(tableOf('Order 1771', 'Order 217', 'Order 18, open'));
    for (const row of ['Order 17', '17', '771']) {
      const { code, error, candidates } = await refund(row);
      assert.deepEqual([code, candidates], ['no_match', []]);
      assert.match(error, /only the rows in view: scroll/);
    }
    assert.equal(await app.read('refunded'), null);
    assert.equal((await refund('order 18')).ok, true);
    assert.equal(await app.read('refunded'), 'Order 18, open');
  });

  it('prefers whole words, and says when it had only a part of one', async () => {
    await app.open(tableOf('Annabel Lee', 'Ann Lee', 'Zoë Ray'));
    assert.doesNotMatch((await refund('Ann')).note, /only a part/);
    assert.equal(await app.read('refunded'), 'Ann Lee');
    assert.match((await refund('Zo')).note, /row=Zo matched only a part of "Zoë"/);
    assert.equal(await app.read('refunded'), 'Zoë Ray');
  });

  it('finds a row by a field in it, or by the text of a shadow root', async () => {
    await app.open(`<ul><li id="one"><input value="Order 17"><li id="two"><span id="host"></span></ul>
      <script>host.attachShadow({ mode: 'open' }).append('Order 18')</script>`);
    for (const [row, id] of [
      ['Order 17', 'one'],
      ['Order 18', 'two'],
    ]) {
      assert.equal((await app.ok('query_elements', { selector: `row=${row}` })).elements[0]?.attrs.id, id);
    }
  });

  it('shows a virtual grid in its order on screen, with its sorting and its size', async () => {
    const cell = (place: number, text: string) => `<span role="gridcell" aria-colindex="${place}">${text}</span>`;
    await app.open(`<div role="grid" aria-rowcount="2001"><div role="row" aria-rowindex="1">
        <span role="columnheader" aria-sort="none">Name</span><span role="columnheader" aria-sort="ascending">Total</span>
      </div><div role="rowgroup">
        <div role="row" aria-rowindex="10">${cell(1, 'Bob')}${cell(2, '20')}</div>
        <div role="row" aria-rowindex="9">${cell(2, '10')}${cell(1, 'Ada')}</div>
      </div></div>`);
    assert.deepEqual(await outline(), [
      'grid (2001 rows, not all drawn)',
      '  row Name | Total (sorted ascending)',
      '  row Ada | 10',
      '  row Bob | 20',
    ]);
  });

  it("reports a new sorting on the header's own control", async () => {
    await app.open(`<table aria-rowcount="2"><tr><th><button onclick="parentNode.ariaSort = 'descending'">Total</button>
      <tr><td>10</table>`);
    const { changes } = await app.ok('click', { selector: 'text=Total' });
    assert.match(changes.changed.join(), /^\[e\d+\] button Total \(sorted descending\)$/);
    assert.equal((await outline())[0], 'table');
  });
});
