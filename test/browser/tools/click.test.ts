import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

const LOG = '<script>var log = []</script>';
const target = (attributes = '') => `<button id="target" onclick="log.push('hit')" ${attributes}>Pay</button>`;
const listen = (types) => `<script>for (const type of ${JSON.stringify(types)})
  target.addEventListener(type, (event) => log.push(type + event.button))</script>`;

inOneTab('the pointer', (app) => {
  it('clicks once, moves focus and says whether the input was real', async () => {
    await app.open(`${LOG}<button id="target" onclick="log.push(event.isTrusted)">Pay</button>`);
    const { trusted, clicked, matches, matched, urlBefore, tab } = await app.ok('click', { selector: 'text=Pay' });
    assert.deepEqual([trusted, clicked.tag, matches, matched, urlBefore], [app.devtools, 'button', 1, 1, tab.url]);
    assert.deepEqual(await app.read('[log, document.activeElement.id]'), [[trusted], 'target']);
  });

  it('sends the events of a click, a double click and a right click', async () => {
    const types = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'contextmenu'];
    await app.open(`${LOG}<button id="target" oncontextmenu="return false">Pay</button>${listen(types)}`);
    const single = ['pointerdown0', 'mousedown0', 'pointerup0', 'mouseup0', 'click0'];
    await app.ok('click', { selector: 'button', click_count: 2 });
    assert.deepEqual(await app.read('log.splice(0)'), [...single, ...single, 'dblclick0']);
    await app.ok('click', { selector: 'button', button: 'right' });
    const log = await app.read('log');
    assert.ok(log.includes('contextmenu2') && !log.some((entry) => entry.startsWith('click')), String(log));
  });

  const obstacles = [
    ['disabled', target('disabled'), /disabled/],
    ['in a disabled fieldset', `<fieldset disabled>${target()}</fieldset>`, /disabled/],
    ['aria-disabled', target('aria-disabled="true"'), /disabled/],
    ['inert', `<div inert>${target()}</div>`, /inert|disabled/],
    ['hidden', target('hidden'), /hidden/],
    [
      'covered',
      `${target()}<div id="cookies" style="position:fixed;inset:0" onclick="log.push('cover')">We use cookies</div>`,
      /covered.*cookies/,
    ],
  ];
  for (const [name, html, cause] of obstacles) {
    it(`refuses a button that is ${name}`, async () => {
      await app.open(LOG + html);
      assert.match((await app.fails('not_actionable', 'click', { selector: '#target', timeout_ms: 100 })).error, cause);
      assert.deepEqual(await app.read('log'), []);
    });
  }

  it('waits for its target to appear and become enabled', async () => {
    await app.open(LOG);
    const clicking = app.ok('click', { selector: '#target', timeout_ms: 10_000 });
    await app.read(`document.body.innerHTML = ${JSON.stringify(target('disabled'))}`);
    await app.read('target.disabled = false');
    await clicking;
    assert.deepEqual(await app.read('log'), ['hit']);
  });

  it('clicks a styled checkbox under its own label', async () => {
    await app.open(`<label style="position:relative"><input id="terms" type="checkbox">
      <span style="position:absolute;inset:-4px;background:teal"></span> Agree</label>`);
    await app.ok('click', { selector: '#terms' });
    assert.equal(await app.read('terms.checked'), true);
  });

  it('scrolls clear of a sticky header, on a page that scrolls smoothly', async () => {
    await app.open(`${LOG}<style>html { scroll-behavior: smooth }</style>
      <header style="position:sticky;top:0;height:120px;background:white">Shop</header>
      <div style="height:3000px"></div>${target()}<div style="height:3000px"></div>`);
    await app.ok('click', { selector: '#target' });
    await app.read("target.scrollIntoView({ block: 'start', behavior: 'instant' })");
    await app.ok('click', { selector: '#target' });
    assert.deepEqual(await app.read('log'), ['hit', 'hit']);
  });

  const movingButton = (type) => `${LOG}<div id="above" style="height:0" onclick="log.push('above')"
      onpointerdown="log.push('above')" onpointerup="log.push('above')"></div>
    <button id="target" on${type}="above.style.height = '200px'">Pay</button>
    ${listen(['pointerdown', 'pointerup', 'click', 'dblclick'])}`;
  const ONE_CLICK = ['pointerdown0', 'pointerup0', 'click0'];

  it('clicks a button once that moves away while it is pressed', async () => {
    await app.open(movingButton('mousedown'));
    assert.equal((await app.ok('click', { selector: '#target' })).trusted, false);
    assert.deepEqual(await app.read('log'), ONE_CLICK);
  });

  it('gives the second of two clicks to a button that the first has moved', async () => {
    await app.open(movingButton('click'));
    await app.ok('click', { selector: '#target', click_count: 2 });
    assert.deepEqual(await app.read('log'), [...ONE_CLICK, ...ONE_CLICK, 'dblclick0']);
  });

  it('prefers a visible match to a hidden one', async () => {
    await app.open(`${LOG}<button hidden onclick="log.push('hidden')">Pay</button>${target()}`);
    await app.ok('click', { selector: 'text=Pay' });
    assert.deepEqual(await app.read('log'), ['hit']);
  });

  it('hovers over a menu that a script opens', async () => {
    await app.open('<button onmouseenter="menu.hidden = false">File</button><a id="menu" href="/" hidden>Export</a>');
    assert.match((await app.ok('hover', { selector: 'button' })).changes.added.join(), /link Export/);
    assert.equal(await app.read('menu.hidden'), false);
  });

  it('opens a CSS :hover menu only with DevTools', async () => {
    await app.open(`<style>#menu { display: none } nav:hover #menu { display: block }</style>
      <nav>File<a id="menu" href="/">Export</a></nav>`);
    const args = { selector: 'nav' };
    if (app.devtools) await app.ok('hover', args);
    else assert.match((await app.fails('unsupported', 'hover', args)).error, /ARC_MCP_CDP_URL/);
    assert.equal(await app.read('menu.checkVisibility()'), app.devtools);
  });

  it('drags and drops with data', async () => {
    await app.open(`${LOG}<p id="card" draggable="true"
        ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
      <div id="done" style="height:200px" ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); log.push(event.dataTransfer.getData('text'))">Done</div>`);
    await app.ok('drag', { from_selector: '#card', to_selector: '#done' });
    assert.deepEqual(await app.read('log'), ['card']);
  });

  it('drags between points with the button held', async () => {
    await app.open(`${LOG}<div style="position:fixed;inset:0" onpointerdown="log.push(event.clientX)"
      onpointermove="if (event.buttons) window.moved = true" onpointerup="log.push(event.clientX)"></div>`);
    await app.ok('drag', { from_x: 20, from_y: 50, to_x: 220, to_y: 50, steps: 4 });
    assert.deepEqual(await app.read('[log, moved]'), [[20, 220], true]);
    await app.fails('invalid_arguments', 'drag', { from_x: 20, from_y: 50 });
  });

  it('scrolls the page, tells the page, and says when nothing moved', async () => {
    await app.open(`<div style="height:5000px">Top</div><p id="end">End</p>
      <script>addEventListener('scroll', () => { window.heard = true })</script>`);
    const down = await app.ok('scroll', { amount: 500 });
    assert.ok(down.moved && down.pageHeight > 5000);
    assert.deepEqual([down.scrollY, await app.read('scrollY')], [500, 500]);
    await app.until('window.heard');
    await app.ok('scroll', { direction: 'top' });
    assert.equal((await app.call('scroll', { direction: 'up' })).moved, false);
    assert.equal((await app.ok('scroll', { selector: '#end' })).scrolledTo.text, 'End');
    assert.ok(await app.read('end.getBoundingClientRect().top < innerHeight'));
  });

  it('scrolls the pane that really scrolls', async () => {
    await app.open(`<body style="margin:0;height:100vh;overflow:hidden;display:flex">
      <nav id="side" style="width:100px;overflow:auto"><div style="height:5000px">Folders</div></nav>
      <main id="pane" style="flex:1;overflow:auto"><div style="height:5000px">Mail</div></main>`);
    assert.ok((await app.ok('scroll')).moved);
    assert.deepEqual(await app.read('[pane.scrollTop, side.scrollTop]'), [800, 0]);
  });
});
