import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { lineWith, refOf } from '../../support/outline.ts';
import { widgetPage } from '../../support/widgets/index.ts';

useFullChromium();

inOneTab('apps built from widget libraries', (app) => {
  const click = (selector) => app.ok('click', { selector });

  it('books a trip through a combobox, a date picker, a select and a modal, with no snapshot between', async () => {
    app.site.file('{"ticket":{"seat":"4A"}}', 'application/json', { path: '/api/bookings' });
    await app.open(await widgetPage(app.site, 'booking'));
    await app.ok('select_option', { selector: 'label=City', option: 'Lisbon' });
    await app.ok('select_option', { selector: 'label=City', option: 'Oslo' });
    const calendar = await click('label=Date');
    const picked = await click(refOf(calendar.changes.added, 'May 14th'));
    assert.match(lineWith(picked.changes.changed, 'Date'), /05\/14\/2030/);
    assert.ok(picked.changes.removed.length <= 8 && picked.changes.truncated > 0);

    const unknown = await app.fails('no_match', 'select_option', {
      selector: 'label=Cabin',
      option: 'First',
      timeout_ms: 500,
    });
    assert.deepEqual(
      unknown.available.map((option) => option.text),
      ['Economy', 'Business'],
    );
    const cabin = await app.ok('select_option', { selector: 'label=Cabin', option: 'Business' });
    assert.match(lineWith(cabin.changes.changed, 'Cabin'), /combobox Cabin = Business/);

    const next = await click('text=Next');
    const dialog = await click(refOf(next.changes.added, 'Review'));
    await click(refOf(dialog.changes.added, 'button Book'));
    await app.ok('expect', { text: 'Booked' });
    const booked = await app.read('[booking.city, booking.date.getDate(), booking.cabin, booking.isBooked]');
    assert.deepEqual(booked, ['Oslo', 14, 'Business', true]);
  });

  it('says that text typed into a combobox chooses nothing', async () => {
    await app.open(await widgetPage(app.site, 'booking'));
    assert.match((await app.ok('fill', { selector: 'label=City', value: 'Oslo' })).note, /no option is chosen/);
    assert.equal(await app.read('"city" in booking'), false);
  });

  it('removes the right row of a sorted, virtualised table', async () => {
    await app.open(await widgetPage(app.site, 'people'));
    await app.ok('expect', { text: 'Person 0001' });
    const removeFirst = refOf((await app.ok('snapshot', { query: 'Person 0001' })).snapshot, 'Remove');
    await click('text=Sort');
    await app.fails('stale_ref', 'click', { selector: removeFirst });
    await app.ok('scroll', { amount: 3_000 });
    await click('row=Person 4898 >> text=Remove');
    assert.deepEqual(await app.read('[names.length, names.includes("Person 4898")]'), [4_999, false]);
  });

  it('sets a slider whose input is clipped inside its thumb', async () => {
    await app.open(`<span style="display:block;position:relative;width:20px;height:20px;background:blue">
      <input id="volume" type="range" aria-label="Volume" style="position:absolute;clip:rect(0 0 0 0)"></span>`);
    await app.ok('fill', { selector: refOf((await app.ok('snapshot')).snapshot, 'slider Volume'), value: 70 });
    assert.equal(await app.read('volume.value'), '70');
  });

  it('fills a date that is made of segments', async () => {
    const segment = (text) => `<span role="spinbutton" contenteditable onfocus="this.typed = ''"
      onkeydown="event.preventDefault(); textContent = (this.typed += event.key).padStart(2, 0)">${text}</span>`;
    await app.open(
      `<div id="born" role="group" aria-label="Born">${['MM', 'DD', 'YYYY'].map(segment).join('/')}</div>`,
    );
    assert.match(
      (await app.fails('value_rejected', 'fill', { selector: 'label=Born', value: '1990' })).error,
      /MM\/DD\/YYYY/,
    );
    assert.equal((await app.ok('fill', { selector: 'label=Born', value: '5/20/1990' })).actual, '05/20/1990');
    assert.equal(await app.read('born.textContent'), '05/20/1990');
  });

  it('chooses in a list that fades in and gives its options no role', async () => {
    await app.open(`<style>#menu { animation: fade .3s } #menu div { cursor: pointer } @keyframes fade { from { opacity: 0 } }</style>
      <input id="fruit" role="combobox" readonly onclick="menu.hidden = false">
      <div id="menu" hidden onclick="fruit.value = event.target.textContent; hidden = true"><div>Apple</div><div>Elder</div></div>`);
    await app.ok('select_option', { selector: '#fruit', option: 'Elder' });
    assert.equal(await app.read('fruit.value'), 'Elder');
  });

  it('lists no wrapper round a checkbox, and every pressable cell inside a focusable panel', async () => {
    await app.open(`<span style="cursor:pointer"><input type="checkbox" aria-label="Pick"></span>
      <div tabindex="0">May <table><tr><td style="cursor:pointer">14</table></div>`);
    const { snapshot } = await app.ok('snapshot');
    assert.match(snapshot, /^\[e\d+\] checkbox Pick/);
    assert.match(snapshot, /\[e\d+\] cell 14/);
  });
});
