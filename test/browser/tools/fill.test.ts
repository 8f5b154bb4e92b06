import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

inOneTab('fill', (app) => {
  const refusal = (code, value, args = {}) =>
    app.fails(code, 'fill', { selector: '#field', value, timeout_ms: 100, ...args });

  it('replaces a value, tells the page, and keeps text as text', async () => {
    await app.open(`<textarea id="field" oninput="seen.add('input')" onchange="seen.add('change')">old</textarea>
      <script>var seen = new Set()</script>`);
    for (const value of ['"\'`${x}\\ </script>\n漢字 😀', '']) {
      const { filled, matches } = await app.ok('fill', { selector: '#field', value });
      assert.deepEqual([filled.tag, matches, await app.read('field.value')], ['textarea', 1, value]);
    }
    assert.deepEqual(await app.read('[...seen]'), ['input', 'change']);
  });

  it('fills inputs of every type', async () => {
    const values = {
      email: 'a@b.co',
      url: 'https://a.example/',
      tel: '555',
      search: 'tides',
      number: '-1.5',
      range: '30',
      color: '#336699',
      date: '2024-02-29',
      time: '13:45',
      'datetime-local': '2024-02-29T13:45',
      month: '2024-02',
      week: '2024-W09',
    };
    const types = Object.keys(values);
    await app.open(types.map((type) => `<input type="${type}">`).join(''));
    const fields = types.map((type) => ({ selector: `[type=${type}]`, value: values[type] }));
    assert.equal((await app.ok('fill_form', { fields })).fields.length, types.length);
    const actual = await app.read("[...document.querySelectorAll('input')].map((input) => input.value)");
    assert.deepEqual(actual, Object.values(values));
  });

  it('fills selects, checkboxes, radios and editable elements', async () => {
    await app.open(`<select id="size"><option>Small<option value="l">Large</select><input id="news" type="checkbox">
      <input id="spam" type="checkbox" checked><input id="air" name="by" type="radio" checked>
      <input id="sea" name="by" type="radio"><div id="bio" contenteditable>Old</div><input id="age">`);
    const values = { size: 'Large', news: true, spam: 'false', sea: 'true', bio: 'New', age: 36 };
    for (const [id, value] of Object.entries(values)) await app.ok('fill', { selector: `#${id}`, value });
    await app.ok('fill', { selector: '#news', value: 'true' });
    const state = '[size.value, news.checked, spam.checked, air.checked, sea.checked, bio.innerText, age.value]';
    assert.deepEqual(await app.read(state), ['l', true, false, false, true, 'New', '36']);
    assert.equal((await app.call('fill', { selector: '#spam', value: 'perhaps' })).ok, false);
    assert.equal(await app.read('spam.checked'), false);
  });

  it('accepts a value that the page only reformats', async () => {
    await app.open(String.raw`<input id="field" oninput="this.value = this.value.replace(/^(\d{3})(\d+)$/, '$1-$2')">`);
    assert.equal((await app.ok('fill', { selector: '#field', value: '5551234' })).actual, '555-1234');
    assert.equal(await app.read('field.value'), '555-1234');
  });

  const rejections = [
    ['is not a number', 'type="number"', '7', 'seven'],
    ['is not a date', 'type="date"', '2024-01-01', '2024-02-31'],
    ['is cut short by maxlength', 'maxlength="3"', 'old', 'too long'],
    ['is cut short by the page', 'oninput="this.value = this.value.slice(0, 3)"', 'old', 'too long'],
    ['is reverted', 'oninput="this.value = this.defaultValue"', 'old', 'new'],
    ['is reverted a moment later', 'oninput="queueMicrotask(() => { this.value = this.defaultValue })"', 'old', 'new'],
  ];
  for (const [name, attributes, old, value] of rejections) {
    it(`rejects a value that ${name}, and leaves the old one`, async () => {
      await app.open(`<input id="field" value="${old}" ${attributes}>`);
      assert.equal(typeof (await refusal('value_rejected', value, { timeout_ms: 2000 })).actual, 'string');
      assert.equal(await app.read('field.value'), old);
    });
  }

  it('rejects a checkbox that the page keeps unchecked', async () => {
    await app.open('<input id="field" type="checkbox" onclick="return false">');
    await refusal('value_rejected', true, { timeout_ms: 2000 });
    assert.equal(await app.read('field.checked'), false);
  });

  it('refuses what cannot be filled, naming the cause', async () => {
    await app.open(`<input id="field" value="old" readonly><fieldset disabled><input id="off" value="old"></fieldset>
      <input id="go" type="button" value="old">`);
    assert.match((await refusal('not_actionable', 'new')).error, /read-?only/);
    assert.match((await refusal('not_actionable', 'new', { selector: '#off' })).error, /disabled/);
    await refusal('not_actionable', 'new', { selector: '#go' });
    assert.deepEqual(await app.read('[field.value, off.value, go.value]'), ['old', 'old', 'old']);
  });

  it('submits once, also where the page submits on Enter itself', async () => {
    const onEnter = `onkeydown="if (event.key === 'Enter') { event.preventDefault(); this.form.requestSubmit() }"`;
    for (const attributes of ['', onEnter]) {
      await app.open(`<form onsubmit="sent.push(field.value); return false"><input id="field" ${attributes}>
        <button>Go</button></form><script>var sent = []</script>`);
      assert.equal((await app.ok('fill', { selector: '#field', value: 'tides', submit: true })).submitted, true);
      assert.deepEqual(await app.read('sent'), ['tides']);
    }
  });

  it('reports a form that failed validation', async () => {
    await app.open(`<form onsubmit="window.sent = true; return false"><input id="field">
      <label>Postcode <input name="postcode" required></label><button>Go</button></form>`);
    const { submitted, invalid } = await refusal('value_rejected', 'Ada', { submit: true, timeout_ms: 2000 });
    assert.equal(submitted, false);
    assert.match(JSON.stringify(invalid), /postcode/i);
    assert.equal(await app.read('typeof sent'), 'undefined');
  });

  it('stops a form at the first field that fails', async () => {
    await app.open('<input id="a"><input id="b" type="number"><input id="c">');
    const fields = ['#a', '#b', '#c'].map((selector) => ({ selector, value: 'text' }));
    assert.equal((await app.fails('value_rejected', 'fill_form', { fields })).failedIndex, 1);
    assert.deepEqual(await app.read('[a.value, b.value, c.value]'), ['text', '', '']);
  });

  it('names the later fields that it had entered when a refusal comes late', async () => {
    await app.open(`<input id="a" onblur="if (this.value > 8) this.value = 8" value="1">
      <input id="b"><input id="c" type="checkbox">`);
    const fields = Object.entries({ '#a': '12', '#b': 'Hi', '#c': 'true' }).map(([selector, value]) => ({
      selector,
      value,
    }));
    const { failedIndex, actual, error, filledAfter } = await app.fails('value_rejected', 'fill_form', { fields });
    assert.deepEqual([failedIndex, actual, filledAfter.map(({ selector }) => selector)], [0, '8', ['#b', '#c']]);
    assert.match(error, /old value was put back.*see filledAfter/);
    assert.deepEqual(await app.read('[a.value, b.value, c.checked]'), ['1', 'Hi', true]);
  });

  it('says that a radio is covered, where its label takes the pointer for it', async () => {
    await app.open(`<label><input id="field" type="radio" style="opacity: 0; pointer-events: none"> Cash</label>
      <div style="position: fixed; inset: 0 0 50%; background: white">Calendar</div>`);
    assert.match((await refusal('not_actionable', 'true')).error, /covered by .*Calendar/);
  });

  it('selects by label or value, and never a disabled or unknown option', async () => {
    await app.open(`<select id="field" onchange="log.push(this.value)"><option value="s">Small<option value="m">Medium
      <option value="l">Large<option value="x" disabled>Huge</select><script>var log = []</script>`);
    const select = (option) => app.call('select_option', { selector: '#field', option, timeout_ms: 300 });
    assert.deepEqual((await select('Medium')).selected, { value: 'm', text: 'Medium' });
    assert.equal((await select('l')).ok, true);
    assert.match((await select('Huge')).error, /disabled/);
    const { ok, available, total } = await select('Tiny');
    assert.deepEqual([ok, available[0], total], [false, { value: 's', text: 'Small' }, 4]);
    assert.deepEqual(await app.read('[log, field.value]'), [['m', 'l'], 'l']);
  });

  it('selects in an ARIA listbox', async () => {
    await app.open(`<ul role="listbox" aria-label="Fruit" onclick="event.target.ariaSelected = 'true'">
      <li role="option" aria-selected="false">Apple<li id="pear" role="option" aria-selected="false">Pear</ul>`);
    await app.ok('select_option', { selector: 'role=listbox', option: 'Pear' });
    assert.equal(await app.read('pear.ariaSelected'), 'true');
  });

  const DROP_DOWN = `<div id="box" role="combobox" aria-label="Fruit" aria-controls="list" aria-expanded="false"
      tabindex="0" onclick="show(list.hidden)">Choose</div>
    <ul id="list" role="listbox" hidden onclick="box.textContent = event.target.textContent; show(false)">
      <li role="option">Apple</li><li role="option">Pear</li></ul>
    <script>function show(isOpen) { list.hidden = !isOpen; box.ariaExpanded = isOpen }</script>`;

  it('opens an ARIA combobox to select in it, also for fill', async () => {
    await app.open(DROP_DOWN);
    await app.ok('select_option', { selector: '#box', option: 'Pear' });
    assert.equal(await app.read('box.textContent'), 'Pear');
    await app.ok('fill', { selector: '#box', value: 'Apple' });
    assert.equal(await app.read('box.textContent'), 'Apple');
    assert.equal((await app.fails('no_match', 'fill', { selector: '#box', value: 'Fig', timeout_ms: 200 })).total, 2);
  });

  it('fails a form in which a later field undoes a choice', async () => {
    await app.open(`${DROP_DOWN}<input id="shop" oninput="box.textContent = 'Choose'">`);
    const fields = [
      { selector: '#box', value: 'Pear' },
      { selector: '#shop', value: 'Market' },
    ];
    const { failedIndex, actual } = await app.fails('value_rejected', 'fill_form', { fields });
    assert.deepEqual([failedIndex, actual], [0, 'Choose']);
  });
});
