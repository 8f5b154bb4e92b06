import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { widgetPage } from '../../support/widgets/index.ts';

const linesOf = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}`).join('\n');
const OLD = linesOf('old', 40);

/** An editor that keeps its own text and draws five lines of it. Only new text ends its selection. */
const homeMade = (more = '') => `<div id="editor" contenteditable style="white-space: pre"></div><script>
  var text = ${JSON.stringify(OLD)}, isAllSelected = false, clean = (entered) => entered;
  function draw() { editor.textContent = text.split('\\n').slice(0, 5).join('\\n') }
  function enter(event, entered) {
    event.preventDefault();
    text = (isAllSelected ? '' : text) + clean(entered);
    isAllSelected = false;
    draw();
  }
  editor.onkeydown = (event) => { if (event.key === 'a' && (event.ctrlKey || event.metaKey)) isAllSelected = true };
  editor.onbeforeinput = (event) => enter(event, event.data ?? '');
  editor.onpaste = (event) => enter(event, event.clipboardData.getData('text/plain'));
  draw(); ${more}</script>`;
const COPIES = `editor.oncopy = (event) => {
  event.preventDefault();
  event.clipboardData.setData('text/plain', isAllSelected ? text : '');
};`;
const DROPS_DIGITS = "clean = (entered) => entered.startsWith('new') ? entered.replace(/\\d/g, '') : entered;";

const boxes = (attributes, script) => `<fieldset>${`<input size="1" ${attributes}>`.repeat(4)}</fieldset>
  <script>var boxes = [...document.querySelectorAll('input')]; ${script}</script>`;
const SPREADS = `boxes[0].oninput = () => [...boxes[0].value].slice(0, 4).forEach((digit, at) => { boxes[at].value = digit })`;
const ADVANCES = 'boxes.forEach((box, at) => { box.oninput = () => box.value && boxes[at + 1]?.focus() })';
const CODE = "boxes.map((box) => box.value).join('|')";

const ADDRESS = '<label>Postcode <input id="postcode" value="12"></label><label>Town <input id="town"></label>';

inOneTab('entering text', (app) => {
  const fill = (selector, value) => app.ok('fill', { selector, value });
  const refusal = (tool, args) => app.fails('value_rejected', tool, args);

  it('enters text in an editor that cannot be read whole, and says what it could not check', async () => {
    await app.open(homeMade());
    assert.equal((await app.ok('type', { selector: '#editor', text: '!' })).verified, false);
    assert.equal(await app.read('text'), `${OLD}!`);
    const value = linesOf('new', 8);
    assert.equal((await fill('#editor', value)).verified, false);
    assert.match((await app.ok('snapshot')).snapshot, /new 5 \(only the part that it draws/);
    assert.match((await app.ok('get_page_content')).note, /only a part/);
    const expectation = { selector: '#editor', value: linesOf('new', 5), timeout_ms: 0 };
    assert.match((await app.fails('expectation_failed', 'expect', expectation)).actual.note, /only a part/);
    await app.ok('type', { selector: '#editor', text: '?' });
    assert.equal(await app.read('text'), `${value}?`);
  });

  it('reads and checks a home-made editor that can be copied from', async () => {
    await app.open(homeMade(COPIES));
    assert.equal((await app.ok('get_page_content')).text, OLD);
    await app.ok('type', { selector: '#editor', text: '!' });
    assert.equal(await app.read('text'), `${OLD}!`);
    assert.equal((await fill('#editor', linesOf('new', 8))).verified, undefined);
    await app.ok('expect', { selector: '#editor', value: linesOf('new', 8) });
  });

  it('puts back only a document that it has read whole', async () => {
    const args = { selector: '#editor', value: linesOf('new', 8) };
    await app.open(homeMade(COPIES + DROPS_DIGITS));
    assert.match((await refusal('fill', args)).error, /old value was put back/);
    assert.equal(await app.read('text'), OLD);
    await app.open(homeMade(DROPS_DIGITS));
    assert.match((await refusal('fill', args)).error, /could not be read whole, so it was not put back/);
    assert.doesNotMatch(await app.read('text'), /old/);
  });

  it('undoes a refused change to formatted text', async () => {
    await app.open(`<div id="editor" contenteditable onbeforeinput="if (event.data?.length > 3) {
      event.preventDefault(); document.execCommand('insertText', false, 'no') }"><b>Bold</b> text</div>`);
    await refusal('fill', { selector: '#editor', value: 'too long' });
    assert.equal(await app.read('editor.innerHTML'), '<b>Bold</b> text');
  });

  it('types on a canvas, however it takes its keys', async () => {
    const pages = [
      '<canvas tabindex="0" onkeypress="got += event.key"></canvas>',
      '<input autofocus><canvas></canvas><script>onkeypress = (event) => { if (event.target === document.body) got += event.key }</script>',
      `<div><canvas></canvas><textarea style="position: absolute; opacity: 0" oninput="got += this.value; this.value = ''"></textarea></div>`,
    ];
    const context = `<canvas id="pad"></canvas><script>pad.editContext = new EditContext();
      pad.editContext.ontextupdate = (event) => { got += event.text }</script>`;
    for (const html of app.driver === 'safari' ? pages : [...pages, context]) {
      await app.open(`<script>var got = ''</script>${html}`);
      assert.match((await app.ok('snapshot')).snapshot, /\[e\d+\] (?:canvas|textbox)/);
      assert.equal((await app.ok('type', { selector: 'canvas', text: 'Hi 5' })).verified, false, html);
      assert.equal(await app.read('got'), 'Hi 5', html);
    }
  });

  it('does not take a trap for robots for the field of an editor', async () => {
    await app.open('<div>Write <textarea name="trap" style="position: absolute; left: -9999px"></textarea></div>');
    assert.doesNotMatch((await app.ok('snapshot')).snapshot, /textbox/);
    await app.fails('not_actionable', 'fill', { selector: 'textarea', value: 'a', timeout_ms: 0 });
  });

  it('keeps text out of a field to which the page sends the focus', async () => {
    await app.open(`${ADDRESS}<script>town.onfocus = () => setTimeout(() => postcode.focus())</script>`);
    const { ok, error } = await app.call('fill', { selector: '#town', value: 'Northfield' });
    assert.deepEqual(await app.read('[postcode.value, town.value]'), ['12', ok ? 'Northfield' : '']);
    if (!ok) assert.match(error, /focus/);

    const thefts = { onkeydown: ["event.key === 'r'", 'No'], oninput: ['town.value.length === 3', 'Nor'] };
    for (const [handler, [condition, kept]] of Object.entries(thefts)) {
      await app.open(`${ADDRESS}<script>town.${handler} = (event) => { if (${condition}) postcode.focus() }</script>`);
      const failure = await refusal('type', { selector: '#town', text: 'Northfield' });
      assert.match(failure.error, /lost the focus to .*Postcode.*held back/);
      assert.deepEqual([failure.actual, await app.read('[postcode.value, town.value]')], [kept, ['12', kept]]);
    }
  });

  it('holds back a key that is pressed on a field which gives the focus away', async () => {
    await app.open(`${ADDRESS}<script>town.onkeydown = () => postcode.focus()</script>`);
    assert.match((await refusal('press_key', { selector: '#town', key: 'x' })).error, /lost the focus/);
    assert.equal(await app.read('postcode.value'), '12');
  });

  it('says so when the page sends the focus into a cross-origin frame', async () => {
    await app.open(`<input id="town" oninput="if (this.value.length === 2) frame.focus()">
      <iframe id="frame" src="${app.site.other.page('<input>')}"></iframe>`);
    assert.match((await refusal('type', { selector: '#town', text: 'North' })).error, /lost the focus to <iframe/);
  });

  it('names the field to which a Tab took the rest', async () => {
    await app.open(ADDRESS);
    assert.match((await app.ok('type', { selector: '#postcode', text: '3\tNorth' })).note, /later keys went to .*Town/);
    assert.deepEqual(await app.read('[postcode.value, town.value]'), ['123', 'North']);
  });

  it('enters a code that is spread over boxes', async () => {
    for (const html of [boxes('', SPREADS), boxes('maxlength="1"', ADVANCES), boxes('maxlength="1"', '')]) {
      await app.open(html);
      assert.match((await fill('input', '7305')).note, /spread over 4 boxes/);
      assert.equal(await app.read(CODE), '7|3|0|5');
    }
    await app.open(boxes('maxlength="1"', ADVANCES));
    await app.ok('type', { selector: 'fieldset', text: '7305' });
    assert.equal(await app.read(CODE), '7|3|0|5');
  });

  it('empties every box again when a code is too long', async () => {
    await app.open(boxes('', SPREADS));
    await refusal('fill', { selector: 'input', value: '730512' });
    assert.equal(await app.read(CODE), '|||');
  });

  it('refuses an amount that the page turns into another', async () => {
    const field = String.raw`<input id="amount" value="3" oninput="this.value = this.value.replace(/[^\d.]/g, '')">`;
    await app.open(`<p lang="de">${field}</p>`);
    for (const [value, actual] of [
      ['12,50', '1250'],
      ['-4', '4'],
      ['1,250', '1250'],
    ]) {
      assert.equal((await refusal('fill', { selector: '#amount', value })).actual, actual);
      assert.equal(await app.read('amount.value'), '3');
    }
  });

  it('fills thousands of lines, and still obeys maxlength', async () => {
    const value = `${linesOf('row', 3_000)}\n\n  last`;
    await app.open(`<textarea id="notes" oninput="window.heard = this.value.length"></textarea>
      <textarea id="short" maxlength="99">old</textarea><div id="rich" contenteditable>old</div>`);
    await fill('#notes', value);
    assert.deepEqual(await app.read('[notes.value, heard]'), [value, value.length]);
    await refusal('fill', { selector: '#short', value });
    assert.equal(await app.read('short.value'), 'old');
    await fill('#rich', value);
    assert.equal(await app.read("[...rich.children].map((line) => line.textContent).join('\\n')"), value);
    await app.open(await widgetPage(app.site, 'lexical'));
    await fill('#editor', linesOf('row', 300));
    assert.equal(await app.read('content()'), linesOf('row', 300));
  });
});
