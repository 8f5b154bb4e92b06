import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';

useFullChromium();

inOneTab('drop-downs and dialogs as libraries make them', (app) => {
  it('picks again in an open list whose roles are on a hidden twin', async () => {
    await app.open(`<input role="combobox" aria-label="Extras" aria-controls="twin" aria-expanded="false"
        onclick="popup.hidden = false; this.ariaExpanded = 'true'">
      <div id="popup" hidden>
        <div id="twin" role="listbox" style="width: 0; height: 0; overflow: hidden"><p role="option">Spa</div>
        ${['Spa', 'Wifi'].map((name) => `<p style="cursor: pointer" onclick="this.ariaSelected = 'true'">${name}</p>`).join('')}
      </div>`);
    for (const option of ['Spa', 'Wifi']) await app.ok('select_option', { selector: 'label=Extras', option });
    assert.equal(await app.read('document.querySelectorAll("[aria-selected=true]").length'), 2);
  });

  it('leaves an option of a list of many chosen, where a click would clear it', async () => {
    await app.open(`<div role="combobox" aria-controls="list" aria-expanded="true">Spa</div>
      <div id="list" role="listbox" aria-multiselectable="true">
        <p id="spa" role="option" aria-selected="true" onclick="this.ariaSelected = 'false'">Spa</div>`);
    await app.ok('select_option', { selector: 'role=combobox', option: 'Spa' });
    assert.equal(await app.read('spa.ariaSelected'), 'true');
  });

  it('chooses by the first line of a link in the list, and takes a tick that appears for proof', async () => {
    const item = (name, about) => `<a href="#" onclick="this.classList.toggle('on'); return false">
      <svg class="icon-check" width="9" height="9"></svg> ${name} <p>${about}</p></a>`;
    await app.open(`<style>a { display: block } a:not(.on) svg { visibility: hidden }</style>
      <div id="box" role="combobox" aria-controls="list" aria-expanded="false"
        onclick="list.hidden = false; this.ariaExpanded = 'true'">Labels
        <div id="list" role="listbox" hidden>${item('bug', 'It is broken')}${item('question', 'Is it a bug?')}</div></div>`);
    for (const option of ['bug', 'bug']) {
      const { note, verified } = await app.ok('select_option', { selector: '#box', option });
      assert.deepEqual([/still open/.test(note), verified], [true, undefined]);
      assert.deepEqual(await app.read('[...list.children].map((item) => item.className)'), ['on', '']);
    }
    assert.match((await app.ok('snapshot')).snapshot, /combobox = Labels \(expanded\)/);
  });

  it('says that nothing is chosen in a field that has a list and no role, and then chooses', async () => {
    await app.open(`<input id="field" aria-haspopup="listbox" aria-controls="menu"
        oninput="menu.hidden = false" onclick="menu.hidden = !menu.hidden">
      <div id="menu" role="listbox" hidden><p role="option" onclick="window.chosen = 'USD'; menu.hidden = true">USD</div>`);
    assert.match((await app.ok('fill', { selector: '#field', value: 'USD' })).note, /no option is chosen/);
    await app.ok('select_option', { selector: '#field', option: 'USD' });
    assert.equal(await app.read('chosen'), 'USD');
  });

  it('reports a dialog that is transparent for a moment before it fades in', async () => {
    await app.open(`<button onclick="box.hidden = false; setTimeout(() => { box.style.opacity = 1 }, 120)">Review</button>
      <div id="box" role="dialog" hidden style="opacity: 0; transition: opacity 0.1s">Sure? <button>Book</button></div>`);
    await app.show();
    const { changes } = await app.ok('click', { selector: 'text=Review' });
    assert.match(changes?.added.join() ?? '', /button Book/);
  });
});
