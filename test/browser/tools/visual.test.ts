import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { PNG } from 'pngjs';
import { onEveryDriver } from '../../support/drivers.ts';
import { pngOf } from '../../support/pictures.ts';
import { tempFolder } from '../../support/server.ts';
import { underStrictPolicy } from '../../support/strict-policy.ts';

const SECRET = 'QZ&"<kx-77-VWJ>-GHKQ-long-enough-to-be-cut';
const folder = tempFolder();
const env = { ARC_MCP_FLOWS_DIR: folder, ARC_MCP_FILE_ROOTS: tempFolder(), ARC_MCP_SECRET_TOKEN: SECRET };
const inPage = (html) => `<html lang="en"><title>Shop</title><main><h1>Shop</h1>${html}</main>`;
const now = { timeout_ms: 0 };

onEveryDriver(
  'visual checks',
  (app) => {
    async function keep(name, selector) {
      const [{ data }] = (await app.ok('screenshot', { selector })).images;
      writeFileSync(join(folder, name), Buffer.from(data, 'base64'));
      return { selector, screenshot: name };
    }

    it('names the broken rules and their elements, in frames and shadow roots too, and leaves no trace', async () => {
      const html = inPage(`<img id="logo" src="data:," data-key="${'x'.repeat(100)}${SECRET.replace('"', '&quot;')}">
        <p style="color:#ccc">Faint</p><div id="host"></div><section id="fine"><button>Pay</button></section>
        <input type="password" value="hunter2-pass"><div>${'<a href="/a" style="padding:9px"></a>'.repeat(40)}</div>
        <iframe title="Own" src="${app.site.page('<html lang="en"><title>Own</title><select><option>A</select>')}"></iframe>
        <iframe title="Other" src="${app.site.other.page('<img src="data:,">')}"></iframe>`);
      const script = `host.attachShadow({ mode: 'open' }).innerHTML = '<button></button>';
        var axe = 'theirs', define = Object.assign(() => { axe = 'defined' }, { amd: {} }), listeners = 0;
        const [add, remove] = [addEventListener, removeEventListener];
        addEventListener = (...args) => { listeners += args[0] === 'message'; add(...args) };
        removeEventListener = (...args) => { listeners -= args[0] === 'message'; remove(...args) };`;
      await app.open(...underStrictPolicy(app.site, html, script));
      const { actual, error, text } = await app.fails('expectation_failed', 'expect', { accessible: true, ...now });
      const rules = Object.fromEntries(actual.violations.map((rule) => [rule.id, rule]));
      const ids = ['button-name', 'color-contrast', 'image-alt', 'label', 'link-name', 'select-name'];
      assert.deepEqual(Object.keys(rules), ids);
      assert.match(error, /button-name, color-contrast.*1 cross-origin frame was not checked/);
      assert.equal(rules['image-alt'].elements[0].selector, '#logo');
      assert.deepEqual([rules['link-name'].count, rules['link-name'].elements.length], [40, 8]);
      assert.doesNotMatch(text, /hunter2|kx-77/);
      for (const [id, tag] of [
        ['button-name', 'button'],
        ['select-name', 'select'],
      ]) {
        const found = await app.ok('wait_for_selector', { selector: rules[id].elements[0].selector, ...now });
        assert.deepEqual([found.count, found.first.tag], [1, tag]);
      }
      const traces = `[axe, listeners, Object.hasOwn(document, 'elementsFromPoint'), typeof frames[0].axe]`;
      assert.deepEqual(await app.read(traces), ['theirs', 0, false, 'undefined']);
      await app.ok('expect', { accessible: true, selector: '#fine', ...now });
    });

    it('finds a changed digit, shows it in red, and waits for the match', async () => {
      await app.open('<p id="total" style="width:200px">Total: 18</p>');
      const wanted = await keep('total.png', '#total');
      await app.read(`total.textContent = 'Total: 13'`);
      const failed = await app.fails('expectation_failed', 'expect', { ...wanted, ...now });
      const { data } = PNG.sync.read(Buffer.from(failed.images[0].data, 'base64'));
      const red = data.filter((byte, at) => at % 4 === 0 && byte === 255 && data[at + 1] === 0).length;
      assert.equal(red, failed.differentPixels);
      await app.ok('expect', { ...wanted, tolerance: 0.05, ...now });
      await app.read(`total.style.width = '210px'`);
      assert.match(
        (await app.fails('expectation_failed', 'expect', { ...wanted, tolerance: 1, ...now })).error,
        /is 210x\d+, and the picture is 200x/,
      );
      await app.read(`void setTimeout(() => { total.textContent = 'Total: 18'; total.style.width = '200px' }, 200)`);
      await app.ok('expect', { ...wanted, timeout_ms: 20_000 });
    });

    it('takes pictures of thin elements in a background tab, page after page', async () => {
      for (const size of ['700x20', '700x2', '2x300', '15x500', '900x18', '700x3']) {
        const [width, height] = size.split('x');
        await app.open(`<div style="width:${width}px;height:${height}px;background:blue"></div>`);
        const [{ data }] = (await app.ok('screenshot', { selector: 'div' })).images;
        const picture = PNG.sync.read(Buffer.from(data, 'base64'));
        assert.equal(`${picture.width}x${picture.height}`, size);
        assert.deepEqual([...picture.data.subarray(0, 4)], [0, 0, 255, 255]);
      }
    });

    it('is not disturbed by the caret or by animations, and does not disturb them', async () => {
      const card = (spin, fade) => `<style>@keyframes spin { from { rotate: 20deg } to { rotate: 70deg } }
        @keyframes fade { from { opacity: 0 } to { opacity: .5 } } b, i::before { display: block; content: '';
        width: 30px; height: 30px; background: blue; margin: 9px } i::before { rotate: 0deg; ${spin} } b { ${fade} }
        u { display: block; height: 9px; background: red; width: 99px; transition: width 90s }</style>
        <div id="card" style="width:200px"><i></i><b></b><u></u><input style="border:0;outline:0;font-size:30px;width:99px"></div>`;
      await app.open(card('rotate: 70deg', 'opacity: .5'));
      const wanted = await keep('card.png', '#card');
      await app.open(
        `${card('animation: spin 1s infinite', 'animation: fade 90s forwards')}<script>
        const bar = document.querySelector('u'); bar.offsetWidth; bar.style.width = '';
        var ended = ''; for (const type of ['animationend', 'animationcancel', 'transitionend', 'transitioncancel']) addEventListener(type, () => ended += type);
        </script>`.replace('<u>', '<u style="width:0">'),
      );
      await app.ok('click', { selector: 'input' });
      for (let round = 0; round < 2; round++) await app.ok('expect', { ...wanted, ...now });
      const states = `[ended, document.getAnimations().map((each) => each.effect.getKeyframes().length + each.playState).join()]`;
      assert.deepEqual(await app.read(states), ['', '2running,2running,2running']);
    });

    it("matches a design's transparent 2x export, and not a page that departs from it", async () => {
      const pixelAt = (x, y) => (x >= 20 && x < 80 && y >= 20 && y < 60 ? [0, 0, 255, 255] : [0, 0, 0, 0]);
      writeFileSync(join(folder, 'design.png'), pngOf(200, 100, pixelAt));
      await app.open(`<body style="background:#223"><div style="width:100px;height:50px;position:relative">
        <b id="box" style="position:absolute;left:10px;top:10px;width:30px;height:20px;background:blue"></b></div>`);
      const wanted = { selector: 'div', screenshot: 'design.png', ...now };
      assert.match((await app.ok('expect', wanted)).note, /2x/);
      await app.read(`box.style.width = '40px'`);
      assert.equal((await app.fails('expectation_failed', 'expect', wanted)).actual.differsAt, '10x20 at 40,10');
    });

    it('waits for a page to become accessible', async () => {
      await app.open(inPage('<button></button>'));
      const checking = app.ok('expect', { accessible: true, timeout_ms: 20_000 });
      await app.fails('expectation_failed', 'expect', { accessible: true, selector: 'h1, button', ...now });
      await app.read(`document.querySelector('button').textContent = 'Pay'`);
      await checking;
    });

    it('waits for a font', async () => {
      const font = readFileSync('node_modules/monaco-editor/esm/vs/base/browser/ui/codicons/codicon/codicon.ttf');
      let send;
      const url = app.site.route('/font', (_, response) => {
        send = () => response.end(font);
      });
      await app.open(
        `<style>@font-face { font-family: Late; src: url(${url}); font-display: swap }</style><p>Hello</p>`,
      );
      const wanted = await keep('font.png', 'p');
      await app.read(`void document.fonts.load('9px Late')`);
      assert.match((await app.ok('expect', { ...wanted, ...now })).note, /fonts were still loading/);
      const checking = app.ok('expect', { ...wanted, timeout_ms: 20_000 });
      await app.ok('expect', { ...wanted, ...now });
      send();
      assert.doesNotMatch((await checking).note ?? '', /loading/);
    });

    it('matches text that was exported at 3x', async () => {
      const html = '<p style="width:300px;height:40px;font:15px sans-serif">The quick brown fox, 1234567890</p>';
      await app.open(html);
      await app.read(`document.body.style.cssText = 'margin:0;transform:scale(3);transform-origin:0 0'`);
      const wanted = await keep('text.png', 'p');
      await app.open(html);
      await app.ok('expect', { ...wanted, ...now });
    });

    it('says how to make a missing picture, writes none, and keeps to the file roots', async () => {
      await app.open('<p>Hello</p>');
      const { error } = await app.fails('expectation_failed', 'expect', { screenshot: 'new.png' });
      assert.match(error, /new\.png is missing.*run --update-screenshots/);
      assert.ok(!existsSync(join(folder, 'new.png')));
      await app.fails('blocked', 'expect', { screenshot: '../new.png' });
      await app.fails('expectation_failed', 'expect', { screenshot: join(env.ARC_MCP_FILE_ROOTS, 'new.png') });
      for (const args of [{ screenshot: 'a.jpg' }, { text: 'Hello', tolerance: 0.1 }, { accessible: false }]) {
        await app.fails('invalid_arguments', 'expect', args);
      }
    });

    if (app.driver !== 'chromium') return;

    it('is advertised only with the testing toolset', async () => {
      const isOffered = async ({ client }) =>
        /accessible|screenshot|tolerance|full_page/.test(
          JSON.stringify((await client.listTools()).tools.find(({ name }) => name === 'expect')),
        );
      assert.equal(await isOffered(app.server), false);
      assert.equal(await isOffered(await app.startServer({ ARC_MCP_TOOLSETS: 'browser,testing' })), true);
    });
  },
  { env, reusesTab: true },
);
