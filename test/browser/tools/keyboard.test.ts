import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { fakePlatform } from '../../support/server.ts';

const FORM = `<form onsubmit="sent++; return false"><input id="first"><input disabled><input id="second">
  <input id="box" type="checkbox"><button>Go</button></form><script>var sent = 0</script>`;

inOneTab('the keyboard', (app) => {
  const press = (key, selector?) => app.ok('press_key', { key, selector });

  it('submits on Enter, moves focus on Tab and toggles on Space', async () => {
    await app.open(FORM);
    const { key, target, trusted } = await press('Enter', '#first');
    assert.deepEqual([key, target.id, trusted, await app.read('sent')], ['Enter', 'first', app.devtools, 1]);
    assert.equal((await press('Tab')).usedFocusedElement, true);
    assert.equal(await app.read('document.activeElement.id'), 'second');
    await press('Shift+Tab');
    assert.equal(await app.read('document.activeElement.id'), 'first');
    await press('Space', '#box');
    assert.equal(await app.read('box.checked'), true);
  });

  it('edits text', async () => {
    await app.open(FORM);
    await app.ok('fill', { selector: '#first', value: 'ab😀' });
    for (const key of ['Backspace', 'Space', 'c']) await press(key);
    assert.equal(await app.read('first.value'), 'ab c');
    await press('ControlOrMeta+A');
    await press('Delete');
    assert.equal(await app.read('first.value'), '');
  });

  it("moves, selects and deletes by line and by document with a Mac's Meta chords", async () => {
    await app.open('<textarea id="notes"></textarea><div style="height:5000px"></div>');
    const mac = await app.startServer(fakePlatform('darwin'));
    const text = 'one two\nthree four\nfive';
    const cases = {
      'Meta+ArrowLeft': [text, 8, 8],
      'Meta+ArrowRight': [text, 18, 18],
      'Meta+ArrowUp': [text, 0, 0],
      'Meta+ArrowDown': [text, 23, 23],
      'Meta+Shift+ArrowLeft': [text, 8, 16],
      'Meta+Shift+ArrowRight': [text, 16, 18],
      'Meta+Shift+ArrowUp': [text, 0, 16],
      'Meta+Shift+ArrowDown': [text, 16, 23],
      'Meta+Backspace': ['one two\nur\nfive', 8, 8],
      'Meta+Shift+Backspace': ['one two\nur\nfive', 8, 8],
    };
    for (const [key, expected] of Object.entries(cases)) {
      await app.read(`notes.value = ${JSON.stringify(text)}; notes.focus(); notes.setSelectionRange(16, 16)`);
      await mac.ok('press_key', { key, tab_id: app.tabId });
      assert.deepEqual(await app.read('[notes.value, notes.selectionStart, notes.selectionEnd]'), expected, key);
    }
    if (app.devtools) return;
    await mac.ok('press_key', { key: 'Meta+ArrowDown', selector: 'body', tab_id: app.tabId });
    await app.until('scrollY > 4000');
  });

  it('deletes by word', async () => {
    await app.open('<input id="field" value="one two three">');
    const modifier = process.platform === 'darwin' ? 'Alt' : 'Control';
    await press(`${modifier}+Backspace`, '#field');
    assert.equal(await app.read('field.value'), 'one two ');
    await app.read('field.setSelectionRange(4, 4)');
    await press(`${modifier}+Delete`);
    assert.match(await app.read('field.value'), /^one +$/);
  });

  it('knows every chord of the clipboard, and copies no password with any', async () => {
    await app.open('<input id="shown" autocomplete="current-password" value="walrus"><input id="plain" value="ab">');
    const copying = ['ControlOrMeta+C', 'ControlOrMeta+X', 'Control+Insert', 'Shift+Delete'];
    await press('ControlOrMeta+A', '#shown');
    for (const key of [...copying, 'Control+Numpad0', 'Shift+NumpadDecimal']) {
      await app.fails(app.devtools ? 'blocked' : 'unsupported', 'press_key', { key });
    }
    assert.equal(await app.read('shown.value'), 'walrus');
    if (!app.devtools) {
      for (const key of ['Shift+Insert', 'ControlOrMeta+Shift+V']) await app.fails('unsupported', 'press_key', { key });
      return;
    }
    await press('ControlOrMeta+A', '#plain');
    for (const key of ['Shift+Delete', 'Shift+Insert', 'Shift+Insert', 'ControlOrMeta+Shift+V']) await press(key);
    assert.equal(await app.read('plain.value'), 'ababab');
  });

  it('has no default effect where the page cancels the key', async () => {
    await app.open(`${FORM}<script>first.value = 'ab'; first.onkeydown = () => false</script>`);
    for (const key of ['Enter', 'Backspace', 'x', 'Tab']) await press(key, '#first');
    assert.deepEqual(await app.read('[sent, first.value, document.activeElement.id]'), [0, 'ab', 'first']);
  });

  it('sends the code and modifiers of a chord, and refuses an unknown key', async () => {
    await app.open(`${FORM}<script>
      first.onkeydown = (event) => { window.last = [event.code, event.keyCode, event.ctrlKey, event.shiftKey] }
    </script>`);
    await press('Control+Shift+Y', '#first');
    await app.fails('invalid_arguments', 'press_key', { key: 'Entr' });
    assert.deepEqual(await app.read('[last, first.value]'), [['KeyY', 89, true, true], '']);
  });

  it('types key by key, after the old text or in its place', async () => {
    await app.open(`<input id="field" value="old " onkeydown="keys.push(event.key)"><script>var keys = []</script>`);
    await app.ok('type', { selector: '#field', text: 'Hi!' });
    const typed = await app.read("[field.value, keys.filter((key) => key.length === 1).join('')]");
    assert.deepEqual(typed, ['old Hi!', 'Hi!']);
    await app.ok('type', { selector: '#field', text: '漢字😀', clear: true });
    assert.equal(await app.read('field.value'), '漢字😀');
  });

  it('does not claim to have typed what the page refused', async () => {
    await app.open('<input id="field" onkeydown="return false">');
    await app.fails('value_rejected', 'type', { selector: '#field', text: 'abc' });
    assert.equal(await app.read('field.value'), '');
  });
});
