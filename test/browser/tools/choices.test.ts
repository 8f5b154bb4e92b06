import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab, onBothDrivers } from '../../support/drivers.ts';

const GUESTS = '<option value="0">1<option value="1">2<option value="2">3';
const OPEN = `menu.hidden = false; this.ariaExpanded = 'true'`;
const CLOSE = `menu.hidden = true; field.ariaExpanded = 'false'`;

/** A combobox whose list runs `onChoice` with `option` set, with `beside` next to it. */
const combobox = (options: string[], onChoice: string, beside = '') => `<div>${beside}
  <input id="field" role="combobox" aria-controls="menu" aria-expanded="false" onclick="${OPEN}">
  <div id="menu" role="listbox" hidden>${options.map((option) => `<p role="option" ${option}</p>`).join('')}</div></div>
  <script>menu.onclick = ({ target }) => { const option = target.closest('p'); ${onChoice} }</script>`;

inOneTab('which option is chosen', (app) => {
  const choose = (option: string, more = {}) => app.ok('select_option', { selector: '#field', option, ...more });

  it('tells apart options that share a value', async () => {
    await app.open('<select id="field"><option value="44">UK<option value="1">USA<option value="1">Canada</select>');
    await choose('Canada');
    assert.equal(await app.read('field.selectedIndex'), 2);
    await app.ok('fill', { selector: '#field', value: 'USA' });
    assert.equal(await app.read('field.selectedIndex'), 1);

    await app.read('void (field.onchange = () => { field.value = field.value })');
    await app.fails('value_rejected', 'select_option', { selector: '#field', option: 'Canada' });
  });

  it('puts back all that was chosen in a list of many that refuses', async () => {
    await app.open(`<select id="field" multiple onchange="this.options[2].selected = false">
      <option selected>Mon<option selected>Tue<option>Wed</select>`);
    await app.fails('value_rejected', 'select_option', { selector: '#field', option: 'Wed' });
    assert.equal(await app.read('[...field.selectedOptions].map((each) => each.value).join()'), 'Mon,Tue');
  });

  it('prefers a value to a label, says so, and follows by', async () => {
    await app.open(`<select id="field">${GUESTS}</select>`);
    assert.match((await app.ok('snapshot')).snapshot, /options: 1 \| 2 \(value 1\) \| 3 \(value 2\)/);
    const bothNamed = /"3" \(value "2"\) was chosen; for "2" \(value "1"\).*by: "label"/;
    assert.match((await app.ok('fill', { selector: '#field', value: '2' })).note, bothNamed);
    assert.match((await choose('2')).note, bothNamed);
    assert.equal(await app.read('field.value'), '2');

    assert.equal((await choose('2', { by: 'label' })).note, undefined);
    assert.equal(await app.read('field.value'), '1');
    const { error } = await app.fails('no_match', 'select_option', { selector: '#field', option: '3', by: 'value' });
    assert.match(error, /No option has the value "3"/);
  });

  it('does the same in a list that the page draws', async () => {
    await app.open(combobox(['data-value="1">2', 'data-value="2">3'], `field.value = option.textContent; ${CLOSE}`));
    assert.match((await choose('2')).note, /Two options match/);
    assert.equal(await app.read('field.value'), '3');
    await choose('2', { by: 'label' });
    assert.equal(await app.read('field.value'), '2');
  });

  it('takes a new chip for the choice while the list stays open, and keeps one that a click removes', async () => {
    const toggle = `const old = chips.querySelector('#' + option.textContent);
      if (old) old.remove(); else chips.innerHTML += '<b id=' + option.textContent + '>' + option.textContent + ' ×</b>'`;
    await app.open(combobox(['>linux', '>rust'], toggle, '<span id="chips"></span>'));
    for (const option of ['rust', 'linux', 'rust']) assert.equal((await choose(option)).verified, undefined);
    assert.equal(await app.read('[...chips.children].map((chip) => chip.id).sort().join()'), 'linux,rust');
  });

  const PEOPLE = ['data-value="7"><b>ada</b> <i>Admin</i>', 'data-value="9"><b>grace</b> <i>Admin</i>'];
  const BESIDE = '<span id="shown"></span><input id="sent" type="hidden">';
  for (const [evidence, onChoice] of Object.entries({
    'a part of its label': 'shown.textContent = option.firstChild.textContent',
    'its value in a hidden field': `sent.value = '3,' + option.dataset.value; shown.textContent = '2 chosen'`,
  })) {
    it(`knows the choice by ${evidence}`, async () => {
      await app.open(combobox(PEOPLE, `${onChoice}; ${CLOSE}`, BESIDE));
      assert.equal((await choose('9')).verified, undefined);
      assert.match(await app.read('shown.textContent + sent.value'), /grace|9/);
    });
  }

  it('fails where the page shows another option, with which this one shares a word', async () => {
    await app.open(combobox(PEOPLE, `shown.innerHTML = '<b>ada</b> <i>Admin</i>'; ${CLOSE}`, BESIDE));
    await app.fails('value_rejected', 'select_option', { selector: '#field', option: '9' });
  });

  it('does not take another option for this one because one name contains the other', async () => {
    const languages = ['>Java', '>JavaScript'];
    for (const [option, kept] of [
      ['Java', 'JavaScript'],
      ['JavaScript', 'Java'],
    ]) {
      await app.open(combobox(languages, `field.value = '${kept}'; ${CLOSE}`));
      await app.fails('value_rejected', 'select_option', { selector: '#field', option });
    }
    const withoutInput = combobox(languages, CLOSE).replace(/<input (.*)>/, '<div $1>Language: JavaScript</div>');
    await app.open(withoutInput);
    await app.fails('value_rejected', 'select_option', { selector: '#field', option: 'Java' });
    await choose('JavaScript');
  });

  it('does not take a sentence that names the option as proof', async () => {
    const refuse = `shown.textContent = option.textContent + ' is not allowed'; ${CLOSE}`;
    await app.open(combobox(['>linux', '>rust'], refuse, BESIDE));
    assert.equal((await choose('rust')).verified, false);
  });

  it('does not take words that were there before as proof', async () => {
    await app.open(combobox(['>Paris', '>Rome'], CLOSE, '<small>Try Paris</small>'));
    assert.equal((await choose('Paris')).verified, false);
    await app.fails('value_rejected', 'select_option', { selector: '#field', option: 'Rome' });
  });
});

// WebKit gives the options of a select no place of their own to click.
onBothDrivers('a click on an option of a select that is shown as a list', (app) => {
  it('chooses it alone, as well as the others, or with all up to it', async () => {
    await app.open(`<select id="field" multiple size="5" onchange="log.push([...this.selectedOptions].map((each) => each.id).join(''))">
      <option id="a" selected>A<option id="b">B<option id="c" disabled>C<option id="d">D</select><script>var log = []</script>`);
    await app.ok('click', { selector: '#b' });
    await app.ok('click', { selector: '#a', modifiers: ['ControlOrMeta'] });
    await app.ok('click', { selector: '#d', modifiers: ['Shift'] });
    await app.ok('click', { selector: '#b', modifiers: ['ControlOrMeta'] });
    assert.deepEqual(await app.read('log'), ['b', 'ab', 'abd', 'ad']);
  });
});

// WebKit goes on answering from the old page while the next one loads, so there the value is read back.
onBothDrivers('an entry that cannot be read back', (app) => {
  const fields = [{ selector: '#field', value: '1' }];
  for (const [tool, args, field] of [
    ['fill', fields[0], '<input'],
    ['fill_form', { fields }, '<input'],
    ['type', { selector: '#field', text: '1' }, '<input'],
    ['select_option', { selector: '#field', option: '1' }, '<select'],
  ]) {
    it(`has verified: false from ${tool}, which is otherwise left out`, async () => {
      const next = app.site.page('<h1>Next</h1>');
      const form = (onInput: string) =>
        `<form action="${next}">${field} id="field" name="code" oninput="${onInput}"><option>0<option>1</select></form>`;
      await app.open(form(''));
      assert.equal('verified' in (await app.ok(tool, args)), false);
      await app.open(form('this.form.submit()'));
      assert.equal((await app.ok(tool, args)).verified, false);
      await app.until('location.search === "?code=1"');
    });
  }
});
