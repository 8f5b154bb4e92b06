import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';

useFullChromium();

const LOG = `<script>var log = []; const note = (...facts) => log.push(facts.join(' '))</script>`;
const MAP = `${LOG}<body style="margin: 0"><div style="height: 50px"></div>
  <canvas id="map" width="400" height="3000" style="display: block; margin-left: 30px"
    onclick="note(event.offsetX, event.offsetY)" onmousemove="window.over = [event.offsetX, event.offsetY]"></canvas>`;
const DAYS = ['Mon', 'Tue', 'Wed'];
const CHOSEN = `[...document.querySelectorAll(':checked, [aria-selected=true]')].map((each) => each.textContent).join()`;

inOneTab('the pointer at a point, and with keys held', (app) => {
  it('clicks and hovers in the viewport, or from the corner of an element', async () => {
    await app.open(MAP);
    await app.ok('click', { x: 140, y: 90 });
    await app.ok('click', { selector: '#map', x: 5, y: 7 });
    await app.ok('click', { selector: '#map', x: 20, y: 2_900 });
    assert.deepEqual(await app.read('log'), ['110 40', '5 7', '20 2900']);
    await app.ok('hover', { selector: '#map', x: 9, y: 11 });
    assert.deepEqual(await app.read('over'), [9, 11]);
  });

  it("moves a slider's thumb to the point of its track that is clicked", async () => {
    await app.open(`${LOG}<input type="range" max="4" value="0" style="width: 200px"
      oninput="note('input', value)" onchange="note('change', value)">`);
    await app.ok('click', { selector: 'input', x: 146, y: 8 });
    assert.deepEqual(await app.read('log'), ['input 3', 'change 3']);
  });

  it('refuses a point that is outside, covered, disabled or half given', async () => {
    await app.open(
      `${MAP}<button disabled style="position: fixed; left: 0; top: 50px; width: 90px; height: 40px">No</button>`,
    );
    const refusal = async (code, args) => (await app.fails(code, 'click', { timeout_ms: 0, ...args })).error;
    assert.match(await refusal('invalid_arguments', { x: 90_000, y: 1 }), /outside the viewport/);
    assert.match(await refusal('invalid_arguments', { selector: '#map', x: 400, y: 1 }), /which is 400x3000/);
    assert.match(await refusal('invalid_arguments', { x: 1 }), /both x and y/);
    assert.match(await refusal('invalid_arguments', {}), /selector/);
    assert.match(await refusal('not_actionable', { x: 40, y: 60 }), /disabled/);
    assert.match(await refusal('not_actionable', { selector: '#map', x: 10, y: 10 }), /covered/);
    assert.deepEqual(await app.read('log'), []);
  });

  it('holds modifiers as flags and as keys, and lets them go', async () => {
    await app.open(`${LOG}<button onclick="note('click', event.shiftKey, event.altKey)"
        onmousemove="window.isCopying = event.altKey">Row</button>
      <script>onkeydown = onkeyup = ({ type, key }) => note(type, key)</script>`);
    await app.ok('click', { selector: 'button', modifiers: ['Shift'] });
    await app.ok('click', { selector: 'button' });
    assert.deepEqual(await app.read('log'), ['keydown Shift', 'click true false', 'keyup Shift', 'click false false']);
    await app.ok('hover', { selector: 'button', x: 3, y: 3, modifiers: ['Alt'] });
    assert.equal(await app.read('isCopying'), true);
  });

  it('extends a selection with Shift, and opens a link in a new tab with ControlOrMeta', async () => {
    const next = app.site.page('<title>Next</title>');
    await app.open(`<p><b>one</b> two <i>three</i></p><a href="${next}">Next</a>`);
    await app.ok('click', { selector: 'b', x: 0, y: 8 });
    await app.ok('click', { selector: 'i', x: 1, y: 8, modifiers: ['Shift'] });
    assert.equal(await app.read('String(getSelection()).trim()'), 'one two');
    const { newTab } = await app.ok('click', { selector: 'a', modifiers: ['ControlOrMeta'] });
    assert.equal(newTab.url, next);
    assert.notEqual(await app.read('location.href'), next);
    await app.ok('close_tab', { tab_id: newTab.id });
  });

  it('drags through each point of a path, and back to its start', async () => {
    await app.open(`${MAP}<script>
      for (const type of ['pointerdown', 'pointerup']) map.addEventListener(type, ({ x, y }) => note(type, x, y));
      map.onpointermove = ({ buttons, x, y }) => buttons && note(x, y)</script>`);
    const path = [
      [100, 100],
      [300, 100],
      [300, 250],
      [100, 100],
    ].map(([x, y]) => ({ x, y }));
    assert.equal((await app.ok('drag', { path })).verified, false);
    const corners = (await app.read('log')).filter((line) => /pointer|^300 (?:100|250)$/.test(line));
    assert.deepEqual(corners, ['pointerdown 100 100', '300 100', '300 250', 'pointerup 100 100']);
    await app.fails('invalid_arguments', 'drag', { path: [path[0]] });
  });
});

inOneTab('several options', (app) => {
  const choose = (options, code?: string) => {
    const args = { selector: '#days', options, timeout_ms: 0 };
    return code ? app.fails(code, 'select_option', args) : app.ok('select_option', args);
  };

  it('ends with just those in a native list, and changes nothing if one is missing or refused', async () => {
    await app.open(`<select id="days" multiple onchange="if (window.isFull) options[0].selected = false">
      ${DAYS.map((day) => `<option ${day === 'Tue' ? 'selected' : ''}>${day}</option>`).join('')}</select>`);
    assert.match((await app.ok('snapshot')).snapshot, /listbox = Tue \(multiple/);
    const { selected } = await choose(['Wed', 'mon']);
    assert.deepEqual([selected.length, await app.read(CHOSEN)], [2, 'Mon,Wed']);
    await choose(['Tue', 'Sun'], 'no_match');
    await choose(['Wed']);
    await app.read('window.isFull = true');
    await choose(['Mon', 'Tue'], 'value_rejected');
    assert.equal(await app.read(CHOSEN), 'Wed');
    await choose([]);
    assert.equal(await app.read(CHOSEN), '');

    await app.read('days.multiple = false');
    assert.match((await choose(['Mon', 'Tue'], 'not_actionable')).error, /takes one option/);
    await app.fails('invalid_arguments', 'select_option', { selector: '#days', option: 'Mon', options: ['Tue'] });
  });

  it('does the same in a list where a plain click replaces the choice', async () => {
    await app.open(`<div id="days" role="listbox" aria-multiselectable="true">
      ${DAYS.map((day) => `<p role="option" aria-selected="${day === 'Tue'}">${day}</p>`).join('')}</div><script>
      days.onclick = ({ target, ctrlKey, metaKey }) => {
        if (!ctrlKey && !metaKey) for (const option of days.children) option.ariaSelected = false;
        target.ariaSelected = target.ariaSelected !== 'true';
      }</script>`);
    await choose(['Mon', 'Wed']);
    assert.equal(await app.read(CHOSEN), 'Mon,Wed');
  });

  it('adds each to a drop-down with chips, and fails in one that keeps only the last', async () => {
    await app.open(`<div><span id="chips"></span>
      <input id="days" role="combobox" aria-controls="menu" readonly onclick="menu.hidden = false">
      <div id="menu" role="listbox" hidden>${DAYS.map((day) => `<p role="option">${day}</p>`).join('')}</div></div><script>
      menu.onclick = ({ target }) => {
        if (window.takesOne) chips.replaceChildren();
        chips.append(Object.assign(document.createElement('b'), { textContent: target.textContent }));
        menu.hidden = true;
      }</script>`);
    await choose(['Mon', 'Wed']);
    assert.equal(await app.read('chips.textContent'), 'MonWed');
    await app.read('window.takesOne = true');
    assert.match((await choose(['Tue', 'Mon'], 'value_rejected')).error, /did not keep "Tue"/);
  });
});

inOneTab('typing at the focus', (app) => {
  it('goes to the caret of a field or an editor, and replaces a selection', async () => {
    await app.open('<input id="field" value="one three"><p id="editor" contenteditable>a c</p>');
    await app.read('field.focus(), field.setSelectionRange(3, 3)');
    assert.equal((await app.ok('type', { text: ' two' })).verified, undefined);
    await app.read('field.setSelectionRange(0, 3)');
    await app.ok('type', { text: '1' });
    assert.equal(await app.read('field.value'), '1 two three');
    await app.read('void (field.onbeforeinput = () => false)');
    await app.fails('value_rejected', 'type', { text: 'x' });

    await app.read('editor.focus(), getSelection().collapse(editor.firstChild, 1)');
    assert.equal((await app.ok('type', { text: 'b' })).verified, undefined);
    assert.equal(await app.read('editor.textContent'), 'ab c');
  });

  it('reaches the page itself unverified, and never presses a button', async () => {
    await app.open(
      `${LOG}<button onclick="note('pressed')">Pay</button><script>onkeydown = ({ key }) => note(key)</script>`,
    );
    assert.equal((await app.ok('type', { text: 'gg' })).verified, false);
    await app.read('document.querySelector("button").focus()');
    await app.fails('not_actionable', 'type', { text: 'a b', timeout_ms: 0 });
    assert.deepEqual(await app.read('log'), ['g', 'g']);
  });

  it('follows the focus into a cross-origin frame where it can', async () => {
    const frame = (name) => `<iframe src="${app.site.other.page(`<input id="${name}">`)}"></iframe>`;
    await app.open(frame('first') + frame('second'));
    if (!app.devtools) {
      await app.read('document.querySelector("iframe").focus()');
      return app.fails('unsupported', 'type', { text: 'x' });
    }
    await app.ok('click', { selector: '#second' });
    assert.equal((await app.ok('type', { text: 'hi' })).typed.attrs.id, 'second');
    await app.ok('expect', { selector: '#second', value: 'hi' });
  });

  it('keeps a password that was typed that way out of a saved flow', async () => {
    await app.open('<input type="password">');
    await app.ok('click', { selector: 'input' });
    await app.ok('type', { text: 'opensesame' });
    await app.ok('flow', { action: 'save', name: 'sign-in' });
    const { flow } = await app.ok('flow', { action: 'get', name: 'sign-in' });
    assert.deepEqual(flow.steps.at(-1).args, { text: '{{secret:PASSWORD}}' });
  });
});
