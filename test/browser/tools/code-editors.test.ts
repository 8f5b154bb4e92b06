import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab, onDrivers } from '../../support/drivers.ts';
import { widgetPage } from '../../support/widgets/index.ts';

/** No script of ours can enter the page, so a hidden tab gets no frames either. */
const NO_INLINE_SCRIPTS = { 'content-security-policy': "script-src 'self'" };
const linesOf = (word, count) => Array.from({ length: count }, (_, index) => `${word}(${index + 1}) {`).join('\n  ');
const OLD = linesOf('old', 200);
const NEW = `${linesOf('new', 300)}\n"漢字 😀\n`;

const EDITORS = {
  'CodeMirror 6': ['codemirror'],
  'CodeMirror 5': ['codemirror5'],
  Ace: ['ace'],
  Monaco: ['monaco'],
  'Monaco with a text area': ['monaco', { editContext: false }],
};

inOneTab('code editors', (app) => {
  for (const [name, [widget, options]] of Object.entries(EDITORS)) {
    // WebKit has no EditContext, so Monaco uses its text area there anyway.
    if (options && app.driver === 'safari') continue;
    it(`reads, fills and types into ${name}, whole and exactly`, async () => {
      const page = await widgetPage(app.site, widget, { initial: OLD, options });
      await app.open(`<input id="title">${page}`, { headers: NO_INLINE_SCRIPTS });
      await app.until('!!window.content');

      await app.ok('click', { selector: '#title' });
      await app.read('title.onblur = () => { window.wasLeft = true }, 0');
      const { snapshot } = await app.ok('snapshot');
      const [, ref] = /\[(e\d+)\] textbox.* = old\(1\).*old\(200\) \{$/m.exec(snapshot) ?? assert.fail(snapshot);
      assert.equal(snapshot.match(/textbox/g).length, 2, snapshot);
      for (const format of ['text', 'markdown']) {
        const { text, note } = await app.ok('get_page_content', { format });
        assert.deepEqual([text.includes(OLD), note], [true, undefined], text);
      }
      assert.deepEqual(await app.read('[document.activeElement.id, !!window.wasLeft]'), ['title', false]);

      await app.ok('press_key', { selector: '#editor', key: 'Shift' });
      for (const selection of [
        [0, 0],
        [3, 3],
        [8, 8],
        [9, 9],
        [40, 45],
        [45, 40],
        [OLD.length, OLD.length],
      ]) {
        await app.read(`void select(${selection})`);
        await app.ok('expect', { selector: '#editor', value: OLD, timeout_ms: 0 });
        assert.deepEqual(await app.read('selection()'), selection);
      }

      for (const value of [NEW, '(', '', 'one']) {
        const { verified, actual, filled } = await app.ok('fill', { selector: value ? '#editor' : ref, value });
        assert.deepEqual([await app.read('content()'), verified, actual], [value, undefined, undefined]);
        assert.equal(filled.value, value.slice(0, 2_000));
      }

      const code = ' = f(function () {\n  return ["é';
      assert.equal((await app.ok('type', { selector: ref, text: code })).verified, undefined);
      assert.equal(await app.read('content()'), `one${code}`);
      await app.ok('type', { selector: '#editor', text: 'two', clear: true });
      await app.ok('press_key', { key: 'Backspace' });
      assert.equal(await app.read('content()'), 'tw');
    });
  }

  it('fills an editor that applies a paste late, and drops it if a key comes first', async () => {
    await app.open(await widgetPage(app.site, 'codemirror5', { initial: 'old' }));
    await app.read(`{
      const code = document.querySelector('.CodeMirror').CodeMirror;
      let timer;
      code.on('keydown', () => clearTimeout(timer));
      code.on('paste', (_, event) => {
        event.preventDefault();
        const text = event.clipboardData.getData('text/plain');
        timer = setTimeout(() => code.replaceSelection(text), 150);
      });
    }`);
    await app.ok('fill', { selector: '#editor', value: 'new' });
    assert.equal(await app.read("document.querySelector('.CodeMirror').CodeMirror.getValue()"), 'new');
  });

  it('judges an editor that the page rebuilds during a fill by the new one, and writes nothing more to it', async () => {
    const page = await widgetPage(app.site, 'monaco', { initial: 'old', options: { editContext: false } });
    for (const [rebuilding, code, content] of [
      ['onEdit(() => queueMicrotask(() => rebuild(content())))', undefined, 'new'],
      ["onEdit(() => queueMicrotask(() => rebuild('other file')))", 'stale_ref', 'other file'],
      ["addEventListener('paste', () => rebuild('old'), { capture: true, once: true })", 'stale_ref', 'old'],
    ]) {
      await app.open(page);
      await app.until('!!window.content');
      await app.read(`void ${rebuilding}`);
      const result = await app.call('fill', { selector: '#editor', value: 'new' });
      assert.deepEqual([result.code, await app.read('content()')], [code, content], result.error);
    }
  });

  it('types no more into an editor once the page has rebuilt it, and judges by the new one', async () => {
    const page = await widgetPage(app.site, 'monaco', { initial: 'old', options: { editContext: false } });
    for (const [rebuiltWith, text, code, content] of [
      ['content()', 'n', undefined, 'oldn'],
      ['content()', 'new', 'stale_ref', 'oldn'],
      ["'other file'", 'n', 'stale_ref', 'other file'],
      ["'other file'", 'new', 'stale_ref', 'other file'],
    ]) {
      await app.open(page);
      await app.until('!!window.content');
      await app.read(`void onEdit(() => queueMicrotask(() => rebuild(${rebuiltWith})))`);
      const result = await app.call('type', { selector: '#editor', text });
      assert.deepEqual([result.code, await app.read('content()')], [code, content], result.text);
    }
  });

  it('does not fail for an editor that closes at the last key', async () => {
    await app.open(await widgetPage(app.site, 'monaco', { initial: 'old', options: { editContext: false } }));
    await app.until('!!window.content');
    await app.read(`void onEdit(() => content().includes('\\n') && queueMicrotask(() => editor.remove()))`);
    await app.ok('type', { selector: '#editor', text: 'er\n' });
    assert.deepEqual(await app.read(`[content(), document.querySelector('#editor')]`), ['older\n', null]);
  });

  it('leaves the page scrolled as it was when it reads an editor', async () => {
    await app.open(await widgetPage(app.site, 'codemirror', { initial: OLD }));
    await app.ok('scroll', { direction: 'down', amount: 1_500 });
    await app.ok('expect', { text: 'old(200)' });
    await app.ok('press_key', { key: 'Shift' });
    assert.equal(await app.read('scrollY'), 1_500);
  });

  it('types into a terminal, and sends it nothing else', async () => {
    await app.open(await widgetPage(app.site, 'xterm'));
    await app.until('!!window.content');
    const { snapshot } = await app.ok('snapshot');
    const [, ref] = /\[(e\d+)\] textbox Terminal input \(terminal\)/.exec(snapshot) ?? assert.fail(snapshot);
    await app.ok('type', { selector: '#terminal', text: 'ls -l "A b" é漢😀\n' });
    await app.ok('type', { selector: ref, text: 'cd\t' });
    await app.ok('press_key', { selector: '#terminal', key: 'Control+C' });
    await app.ok('get_page_content');
    assert.match((await app.fails('not_actionable', 'fill', { selector: ref, value: 'pwd' })).error, /Call type/);
    await app.fails('not_actionable', 'type', { selector: ref, text: 'pwd', clear: true });
    assert.equal(await app.read('content()'), 'ls -l "A b" é漢😀\rcd\t\x03');
  });
});

onDrivers(['chrome', 'dia'], 'a code editor', (app) => {
  it("is read and filled in a hidden tab of the person's", async () => {
    const tab_id = await app.personOpens(await widgetPage(app.site, 'codemirror5', { initial: OLD }));
    await app.personOpens('<p>Elsewhere</p>');
    await app.ok('expect', { tab_id, selector: '#editor', value: OLD });
    await app.ok('fill', { tab_id, selector: '#editor', value: NEW });
    assert.equal(await app.read('content()', tab_id), NEW);
  });
});
