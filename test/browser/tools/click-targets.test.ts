import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

const LOG = `<script>var log = []; addEventListener('click', ({ target }) => log.push(target.id))</script>`;
const BUY = `<body style="margin:0"><button style="position:absolute;left:300px;top:200px;width:30px;height:20px"
  onclick="textContent = event.offsetX > 8 && event.offsetX < 18 ? 'Bought' : 'Edge'" id="buy">Buy</button>`;
const frame = (url, style) => `<iframe src="${url}" style="width:400px;height:300px;${style}"></iframe>`;

inOneTab('where a click lands', (app) => {
  async function assertLands(landings) {
    for (const selector of Object.keys(landings)) await app.ok('click', { selector, timeout_ms: 0 });
    assert.deepEqual(await app.read('log.splice(0)'), Object.values(landings));
  }

  async function assertRefuses(causes) {
    for (const [selector, cause] of Object.entries(causes)) {
      assert.match((await app.fails('not_actionable', 'click', { selector, timeout_ms: 0 })).error, cause);
    }
    assert.deepEqual(await app.read('log'), []);
  }

  it('names a button by the text that it had', async () => {
    await app.open(`<button onclick="textContent = 'Unstar'">Star</button>`);
    const { clicked, changes } = await app.ok('click', { selector: 'button' });
    assert.equal(clicked.text, 'Star');
    assert.match(changes.changed.join(), /Unstar/);
  });

  it('scrolls an item into its list, and does not click the card around it', async () => {
    const list = (name, style, itemStyle = '') => `<div style="height:60px;width:200px;${style}">
      <div style="height:90px"></div><div id="${name}" style="${itemStyle}">${name}</div></div><div style="height:70px"></div>`;
    await app.open(`${LOG}<div id="card" style="cursor:pointer">${list('plum', 'overflow:auto')}
      ${list('pear', 'overflow:hidden;position:relative', 'position:absolute')}
      <div style="height:30px;overflow:clip"><div style="height:24px"></div><div id="tall" style="height:90px"></div></div></div>
      <div id="link" role="link">${list('fig', 'overflow:auto')}</div>`);
    await assertLands({ '#plum': 'plum', '#pear': 'pear', '#tall': 'tall', '#fig': 'fig' });
  });

  it('refuses what only the card around it would get', async () => {
    await app.open(`${LOG}<div style="cursor:pointer;height:400px">
      <div id="short" style="height:20px;overflow:clip"><p style="padding-top:40px"><b id="cut">Cut</b></div>
      <div id="mask" style="height:20px;margin-bottom:60px;clip-path:inset(0)"><p style="padding-top:40px"><b id="masked">Masked</b></div>
      <button id="off" style="pointer-events:none">Off</button>
      <ul><li>In stock<li id="gone" style="pointer-events:none">Sold out</ul></div>`);
    await assertRefuses({
      '#cut': /cut off by <div id="short">/,
      '#masked': /cut off by <div id="mask">/,
      '#off': /pointer-events/,
      '#gone': /pointer-events/,
    });
  });

  it('clicks a label through to its own shape, over it or under it', async () => {
    await app.open(`${LOG}<style>.over { pointer-events: none } .tile { position: relative; width: 99px }
        .tile > i { position: absolute; inset: 0 } .tile > .over { position: relative }</style>
      <svg width="600" height="120">
        <g><rect id="a" width="90" height="40" fill="wheat"/><g class="over"><text x="9" y="25">Inject</text></g></g>
        <g><text x="109" y="25">Debug</text><rect id="b" x="100" width="90" height="40" fill="transparent"/></g>
        <g><circle id="c" cx="240" cy="30" r="30"/></g><g class="over"><text x="220" y="35">Slice</text></g>
        <path id="wire" d="M300 100 C300 0 500 0 500 100" fill="none" stroke="red" stroke-width="4"/>
        <g id="pair"><rect id="dot" x="520" width="6" height="6"/><rect x="590" y="90" width="6" height="6"/></g></svg>
      <div class="tile"><i id="d" style="background:wheat"></i><span class="over">Above</span></div>
      <div class="tile"><span>Below</span><i id="e"></i></div>
      <button id="f"><span class="over">Inside</span></button>`);
    await assertLands({ 'text=Inject': 'a', 'text=Debug': 'b', 'text=Slice': 'c', '#wire': 'wire', '#pair': 'dot' });
    await assertLands({ 'text=Above': 'd', 'text=Below': 'e', 'text=Inside': 'f' });
  });

  it('refuses a label under a true cover', async () => {
    await app.open(`${LOG}<style>div { position: relative } i { position: absolute; inset: 0 }</style>
      <svg width="600" height="50">
        <g><text x="9" y="25" pointer-events="none">Painted over</text><rect id="paint" width="120" height="40"/></g>
        <g><rect x="200" width="90" height="40" fill="wheat"/><text x="209" y="25">Behind</text></g>
        <rect id="other" x="190" width="120" height="40" fill="transparent"/></svg>
      <div><span>Busy</span><i id="tint" style="background:#fff8"></i></div>
      <div><span>Blocked</span><button>Save</button><i id="blocker"></i></div>
      <div><button id="pay">Pay</button><i id="glass"></i></div>`);
    await assertRefuses({
      'text=Painted over': /covered by <rect id="paint">/,
      'text=Behind': /covered by <rect id="other">/,
      'text=Busy': /covered by <i id="tint">/,
      'text=Blocked': /covered by <i id="blocker">/,
      '#pay': /covered by <i id="glass">/,
    });
  });

  const FRAME_STYLES = [
    'transform:scale(.5);transform-origin:0 0;border:9px solid;padding:7px',
    'zoom:1.5',
    'rotate:90deg;scale:-.7 .7',
  ];
  const origins = {
    'its own origin': () => app.site,
    ...(app.devtools && { 'another site': () => app.site.other }),
  };
  for (const [name, site] of Object.entries(origins)) {
    it(`clicks the middle of a button in a frame of ${name} that is scaled, zoomed, turned or nested`, async () => {
      const inner = site().page(BUY);
      const nested = app.site.page(frame(inner, 'scale:.8;zoom:.9'));
      const pages = [
        ...FRAME_STYLES.map((style) => frame(inner, style)),
        `<div style="zoom:1.2;scale:.6">${frame(nested, '')}</div>`,
      ];
      for (const html of pages) {
        await app.open(html);
        assert.match((await app.ok('click', { selector: '#buy' })).changes.changed.join(), /Bought/, html);
      }
    });
  }

  it('reports a click that leaves the document with no element', async () => {
    await app.open(
      '<button onclick="document.open(); document.close(); document.documentElement.remove()">Wipe</button>',
    );
    assert.match((await app.ok('click', { selector: 'button' })).changes.removed.join(), /Wipe/);
    for (const tool of ['snapshot', 'get_page_content', 'get_html', 'get_page_info', 'scroll']) await app.ok(tool);
    await app.ok('press_key', { key: 'Tab' });
    await app.open('<button onclick="document.open()">Wipe</button>');
    assert.equal((await app.ok('click', { selector: 'button' })).clicked.text, 'Wipe');
    assert.equal(await app.read('document.documentElement'), null);
  });
});
