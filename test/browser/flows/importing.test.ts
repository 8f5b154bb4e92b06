import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { workspace } from '../../flows/shop.ts';
import { onBothDrivers } from '../../support/drivers.ts';

const { env, folder } = workspace();
const confirm = (more) => ({ type: 'click', selectors: [['aria/Confirm[role="button"]']], ...more });
const button = (name: string) => `<button onclick="navigator.sendBeacon('/clicked', '${name}')">Confirm</button>`;

onBothDrivers(
  'imported and recorded flows',
  (app) => {
    async function run(title: string, html: string, recorded: object[]) {
      const path = join(folder, 'recording.json');
      const steps = [{ type: 'navigate', url: app.site.page(html) }, ...recorded];
      writeFileSync(path, JSON.stringify({ title, steps }));
      const { leftOut } = await app.ok('flow', { action: 'import', path, confirm: true });
      assert.equal(leftOut, undefined);
      return (await app.ok('run_flows', { names: [title] })).results[0];
    }

    it('clicks in the frame and the tab that were recorded', async () => {
      const { site } = app;
      const nested = site.page(`${button('second')}<iframe src="${site.page(button('nested'))}"></iframe>`);
      const popup = site.page(button('popup'));
      const foreign = site.other.page(button('foreign'));
      const html = `${button('outer')}<a href="${popup}" target="_blank">Open</a>
        <iframe src="${foreign}"></iframe><iframe height="250" src="${nested}"></iframe>`;
      const { failure } = await run('places', html, [
        confirm({ frame: [1] }),
        confirm({ frame: [1, 0] }),
        ...(app.devtools ? [confirm({ frame: [0] }), confirm({ target: foreign })] : []),
        { type: 'click', selectors: ['a'] },
        confirm({ target: popup }),
        confirm({ target: 'main' }),
        { type: 'close', target: popup },
        { type: 'waitForElement', selectors: ['a'] },
      ]);
      assert.equal(failure, undefined);
      const clicked = (server) => server.requestsTo('/clicked').map(({ body }) => body);
      assert.deepEqual(clicked(site), ['second', 'nested', 'popup', 'outer']);
      assert.equal(clicked(site.other).length, app.devtools ? 2 : 0);
    });

    it('keeps offsets and scrolling, and waits for expressions, attributes and properties', async () => {
      const long = app.site.page('<p style="height: 2000px">Terms</p>');
      const html = `<!doctype html><canvas onclick="setTimeout(() => { window.x = this.dataset.x = event.offsetX }, 200)"></canvas>
        <input value="Ada"><iframe src="${long}"></iframe>`;
      const hasOffset = (x) => ({ type: 'waitForElement', selectors: ['canvas'], attributes: { 'data-x': x } });
      const { failure } = await run('waits', html, [
        { type: 'click', selectors: ['canvas'], offsetX: 20, offsetY: 10 },
        { type: 'scroll', frame: [0], x: 0, y: 300 },
        { type: 'waitForExpression', expression: 'window.x === 20 && frames[0].scrollY === 300' },
        { type: 'waitForElement', selectors: ['input'], properties: { value: 'Ada', disabled: false } },
        hasOffset('20'),
        { ...hasOffset('21'), timeout: 100 },
      ]);
      assert.equal(failure.step.args.selector, 'canvas[data-x="21"]', failure.error);
    });

    it('saves the closing of tabs as steps, and names the other calls that change one', async () => {
      const server = await app.startServer(env);
      const tabs = [];
      for (const text of ['One', 'Two']) tabs.push((await server.ok('open_url', { url: app.site.page(text) })).tab);
      await server.ok('close_tab');
      await server.ok('expect', { text: 'One' });
      await server.ok('switch_to_tab', { tab_id: tabs[0].id });
      await server.ok('close_tab', { tab_id: await app.personOpens('Theirs') });
      await server.ok('close_own_tabs');
      const { steps, leftOut } = await server.ok('flow', { action: 'save', name: 'closing', confirm: true });
      const firstWords = (lines) => lines.map((line) => line.split(' ')[0]);
      assert.deepEqual(firstWords(steps), ['open_url', 'open_url', 'close_tab', 'expect', 'close_tab']);
      assert.deepEqual(firstWords(leftOut), ['switch_to_tab', 'close_tab']);
      assert.equal((await server.ok('run_flows', { names: ['closing'] })).status, 'passed');
    });
  },
  { env: { ...env, ARC_MCP_FILE_ROOTS: folder } },
);
