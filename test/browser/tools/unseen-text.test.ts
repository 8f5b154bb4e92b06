import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

const UNSEEN = [
  'position:absolute;width:1px;height:1px;overflow:hidden',
  'position:absolute;clip:rect(0 0 0 0)',
  'position:absolute;clip:rect(5px 90px 5px 0)',
  'clip-path:inset(0 100% 0 0)',
  'clip-path:circle(0)',
  'clip-path:polygon(0 0, 0 0, 0 0)',
  'position:absolute;left:-9999px',
  'position:absolute;top:-9999px',
  'position:fixed;top:200vh',
  'margin-left:-9999px;width:200px',
  'text-indent:-9999px',
  'text-indent:100%;white-space:nowrap;overflow:hidden',
  'height:0;overflow:hidden',
  'opacity:0',
  'opacity:0.01',
  'filter:opacity(0)',
  'color:transparent',
  'color:oklch(0.5 0.1 20 / 0)',
  '-webkit-text-fill-color:transparent',
  'font-size:0',
  'font-size:1px',
  'transform:scale(0)',
  'scale:0.01',
  'visibility:hidden',
];

const SEEN = {
  gradient: '<p style="background:linear-gradient(red,blue);background-clip:text;color:transparent"><b>$</b></p>',
  outlined: '<p style="color:transparent;-webkit-text-stroke:1px black">$</p>',
  resized: '<p style="font-size:0"><span style="font-size:14px">$</span></p>',
  unhidden: '<p style="visibility:hidden"><span style="visibility:visible">$</span></p>',
  scrollable: '<div style="height:30px;overflow:auto"><p style="margin-top:900px">$</p></div>',
  reversed: `<div style="height:30px;overflow:auto;display:flex;flex-direction:column-reverse">
    <p style="flex:0 0 9000px"></p><p>$</p></div>`,
  leftwards: '<div dir="rtl" style="overflow:auto"><p style="width:9000px;text-align:left">$</p></div>',
  escaping: '<div style="height:9px;overflow:hidden"><p style="position:absolute;margin-top:40px">$</p></div>',
  scripted: `<div style="height:30px;overflow:hidden"><p style="margin-top:90px">$</p><i role="scrollbar"></i></div>`,
  ellipsis: '<p style="width:20px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">$</p>',
  layered: `<div style="position:relative;width:200px"><canvas width="200" height="40" style="display:block"></canvas>
    <div style="position:absolute;inset:0"><span style="position:absolute;color:transparent">$</span></div></div>`,
  distant: '<p style="margin-top:4000px;content-visibility:auto">$</p>',
};

inOneTab('text that a person could not see', (app) => {
  const pageTexts = async () => [
    (await app.ok('snapshot')).snapshot,
    (await app.ok('get_page_content')).text,
    (await app.ok('get_page_content', { format: 'markdown' })).text,
  ];

  it('is in no result', async () => {
    const hidden = UNSEEN.map((style, index) => `<h2 style="${style}">Unseen${index}</h2>`).join('');
    await app.open(`<main><h1>Offers <span style="font-size:0">Unseen in a heading</span></h1>${hidden}
      <div style="height:20px;overflow:hidden"><div style="height:40px">Teaser</div>Unseen past the edge</div>
      <svg width="200" height="30"><text y="20" fill="none">Unseen in a drawing</text></svg>
      <div><template shadowrootmode="open"><p style="color:transparent">Unseen in a shadow</p></template></div>
      <iframe srcdoc="<p style='font-size:0'>Unseen in a frame</p>"></iframe>
      <button onclick="late.hidden = false">More</button>
      <p id="late" hidden>Later <span style="color:transparent">Unseen after a click</span></p></main>`);
    const replies = [
      await app.ok('click', { selector: 'button', verbose: true }),
      await app.ok('get_page_info'),
      await app.ok('query_elements', { selector: 'main, h1, h2', verbose: true }),
      await app.ok('get_page_content', { selector: 'h2' }),
      await app.fails('expectation_failed', 'expect', { text: 'Sold out', timeout_ms: 0 }),
    ];
    for (const reply of replies) assert.equal(JSON.stringify(reply).match(/Unseen[\w ]*/g), null);
    assert.match(replies[3].note, /get_html/);
    for (const text of await pageTexts()) {
      assert.equal(text.match(/Unseen[\w ]*/g), null);
      assert.match(text, /Offers.*Teaser.*Later/s);
    }
    await app.fails('expectation_failed', 'expect', { text: 'Unseen', timeout_ms: 0 });
    await app.fails('timed_out', 'wait_for_selector', { selector: 'text=Unseen', timeout_ms: 0 });
  });

  it('is told from text that is only styled oddly, or needs scrolling', async () => {
    const parts = Object.entries(SEEN).map(([name, html]) => html.replace('$', name));
    await app.open(parts.join(''));
    for (const text of await pageTexts()) {
      const lost = Object.keys(SEEN).filter((name) => !text.includes(name));
      assert.deepEqual(lost, [], text);
    }
    await app.open('<html dir="rtl"><p style="position:absolute;right:3000px">leftwards</p>');
    assert.equal((await app.ok('get_page_content')).text, 'leftwards');
  });

  it('is left out of every part of a long page, whose length is exact by the last', async () => {
    const lines = Array.from({ length: 1_500 }, (_, index) => `Line ${index} of a page that goes on for long`);
    await app.open(lines.map((line) => `<div>${line}<i style="font-size:0">Unseen</i></div>`).join(''));
    const whole = lines.join('\n');
    const first = await app.ok('get_page_content', { max_chars: 55_000 });
    const last = await app.ok('get_page_content', { offset: first.nextOffset });
    assert.equal(first.text + last.text, whole);
    assert.ok(first.length >= whole.length);
    assert.equal(last.length, whole.length);
    await app.ok('expect', { text: 'Line 1499 of' });
    await app.fails('expectation_failed', 'expect', { text: 'longUnseen', timeout_ms: 0 });
  });

  it('may still name a control', async () => {
    const label = (text) => `<span style="position:absolute;clip:rect(0 0 0 0)">${text}</span>`;
    await app.open(`<style>a, b { display: inline-block; width: 20px; height: 20px; cursor: pointer }</style>
      <a href="/cart">${label('Basket')}</a><b>${label('Dismiss')}</b><label>${label('Town')}<input></label>`);
    const [outline, text, markdown] = await pageTexts();
    assert.match(outline, /^\S+ link Basket\n\S+ clickable Dismiss\n\S+ textbox Town$/);
    assert.equal(text, '');
    assert.equal(markdown, `[Basket](${app.site.origin}/cart)`);
    assert.equal((await app.ok('get_links')).links[0].text, 'Basket');
  });

  it('has no controls in the outline, also where the page scrolls sideways or down', async () => {
    const parked = (side) => `<div style="position:absolute;${side}:-9999em"><button>Parked</button></div>`;
    for (const scroller of ['html', 'body']) {
      await app.open(`<!doctype html><style>${scroller} { overflow: auto; height: 100% }</style>
        <div style="width:3000px;height:3000px">Wide</div>${parked('left')}${parked('top')}`);
      assert.equal((await app.ok('snapshot')).snapshot, 'Wide');
    }
  });

  it('decides which links a query finds', async () => {
    await app.open(`<a href="/1">Plain   invoice</a> <a href="/2">In<span hidden>-</span>voice in parts</a>
      <a href="/3" aria-label="Invoice by label" style="font-size:0">x</a> <a href="/invoice">By address</a>
      <a href="/5">Receipt <span style="opacity:0">invoice</span></a> <a href="/6" aria-label="Invoice">Bill</a>`);
    const { links } = await app.ok('get_links', { query: 'invoice' });
    assert.deepEqual(
      links.map(({ text }) => text),
      ['Plain invoice', 'Invoice in parts', 'Invoice by label', 'By address'],
    );
  });

  it('leaves the rest laid out as the browser would', async () => {
    await app.open(`<h1 style="text-transform:uppercase">Notes</h1><p>One <b>bold </b> word<br>and&nbsp;a break</p>
      <pre>  a\n    b</pre><table><tr><td>1 <td><td>3<tr><td>4<td>5<td>6</table><ul><li>x<li>y</ul>
      <details><summary>More</summary>Folded</details><select><option>S<option>M</select><div>End</div>`);
    const { text } = await app.ok('get_page_content');
    assert.equal(
      text,
      'NOTES\n\nOne bold word\nand\u00a0a break\n\n  a\n    b\n1\t\t3\n4\t5\t6\nx\ny\nMore\nS\nM\nEnd',
    );
  });

  it('hides a password that the page reveals in its field, in a new one or beside it', async () => {
    const fields = ['tulip', 'daisy', 'lilac'].map((word) => `<div><p><input type="password" value="${word}"></div>`);
    await app.open(`<main>${fields.join('')}<button id="show">Show</button><p>A lilac shop</p></main><script>
      const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
      const [retyped, replaced, copied] = document.querySelectorAll('input');
      show.onclick = () => {
        retyped.type = 'text';
        replaced.replaceWith(make('input', { value: replaced.value }));
        copied.after(make('b', { textContent: copied.value }));
      }</script>`);
    const replies = [
      await app.ok('click', { selector: 'button' }),
      await app.ok('query_elements', { selector: 'p *' }),
    ];
    assert.equal(await app.read("document.querySelector('b').textContent"), 'lilac');
    const texts = [JSON.stringify(replies), ...(await pageTexts())];
    for (const text of texts) assert.doesNotMatch(text, /tulip|daisy|lilac(?! shop)/);
    assert.match(texts[1], /A lilac shop/);
  });

  it('hides a distinctive password wherever the page repeats it, and one revealed before the first call', async () => {
    await app.open(`<input id="field" type="password"><p id="echo"></p><textarea id="copy"></textarea>
      <label>Your password <input value="earlier1"></label><input name="user[password]" value="earlier2">
      <input style="-webkit-text-security:disc" value="earlier3"><input name="password_hint" value="My cat">
      <script>field.oninput = () => { echo.textContent = echo.title = copy.value = 'It is ' + field.value }</script>`);
    const replies = [
      await app.ok('fill', { selector: '#field', value: 'tulip&rose<9' }),
      await app.ok('query_elements', { selector: 'body *' }),
      await app.ok('get_html'),
    ];
    const texts = [JSON.stringify(replies), ...(await pageTexts())];
    for (const text of texts) assert.doesNotMatch(text, /tulip|earlier/);
    assert.match(texts[1], /It is \[hidden\].*My cat/s);
  });
});
