import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { widgetPage } from '../../../support/widgets/index.ts';

const LOGGING = `<script>var log = [];
  for (const type of ['pointerdown', 'pointerup']) addEventListener(type, () => log.push(type))</script>`;
/** With no text or image to show, Chromium keeps the last page's picture for half a second. */
const WORDLESS = `${LOGGING}<canvas width="400" height="300"></canvas>`;
const PRESSED = ['pointerdown', 'pointerup'];

onDrivers(['consent'], 'a browser with a window, which the server did not start', (app) => {
  const INPUTS = {
    click: { selector: 'canvas' },
    drag: { from_x: 20, from_y: 20, to_x: 90, to_y: 90 },
  };
  for (const [tool, args] of Object.entries(INPUTS)) {
    it(`delivers a ${tool} to a page that has not drawn yet`, async () => {
      await app.open('<p>First</p>');
      await app.ok('open_url', { url: app.site.page(WORDLESS), new_tab: false });
      await app.ok(tool, args);
      assert.deepEqual(await app.read('log'), PRESSED);
    });
  }

  it('delivers a click to each page that the click before it led to', async () => {
    const last = app.site.page(WORDLESS);
    const leadingTo = (url) => `<canvas onclick="location = '${url}'"></canvas>`;
    await app.open(leadingTo(app.site.page(leadingTo(last))));
    const click = { tool: 'click', args: { selector: 'canvas' } };
    await app.ok('batch', { steps: [click, click, click] });
    assert.deepEqual(await app.read('[location.href, log]'), [last, PRESSED]);
  });

  it("delivers a click to a page that loaded in a hidden tab of the person's", async () => {
    const tab_id = await app.personOpens('<p>First</p>');
    await app.personOpens('<p>Elsewhere</p>');
    await app.ok('open_url', { url: app.site.page(WORDLESS), new_tab: false, tab_id });
    await app.ok('click', { selector: 'canvas', tab_id });
    assert.deepEqual(await app.read('log', tab_id), PRESSED);
  });

  it('fills Monaco, which asks for the clipboard when it is given a paste', async () => {
    await app.open(await widgetPage(app.site, 'monaco'));
    await app.until('!!window.content');
    await app.ok('fill', { selector: '#editor', value: 'one\ntwo' });
    assert.equal(await app.read('content()'), 'one\ntwo');
  });

  it("refuses the clipboard to an editor during a fill, and then leaves the browser's methods as they were", async () => {
    await app.open(`<div id="notes" contenteditable>Old</div><script>
      var original = Clipboard.prototype.readText, refusal;
      notes.onpaste = async (event) => {
        const text = event.clipboardData.getData('text');
        event.preventDefault();
        await navigator.clipboard.readText().catch(({ name }) => { refusal = name });
        notes.innerText = text;
      }</script>`);
    const value = Array.from({ length: 60 }, (_, index) => `Line ${index}`).join('\n');
    await app.ok('fill', { selector: '#notes', value });
    const state = '[notes.innerText, refusal, original === Clipboard.prototype.readText]';
    assert.deepEqual(await app.read(state), [value, 'NotAllowedError', true]);
  });
});
