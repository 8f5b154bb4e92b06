import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { startApp } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { childrenOf } from '../../support/processes.ts';
import { eventually } from '../../support/wait.ts';
import { assertRecovers, blockOn, COUNTER, startWithOwnChromium } from './helpers.ts';

useFullChromium();

const MAX_CALL_MS = 50_000;

it("gets out of a page's endless loop by stop_loading, reload_tab or open_url", async (test) => {
  const { site, server } = await startWithOwnChromium(test);
  const html = `<button onclick="${blockOn(site.page('', { path: '/spin' }))} for (;;);">Spin</button>`;
  const url = site.page(html);
  const waysOut = Object.entries({ stop_loading: {}, reload_tab: {}, open_url: { url, new_tab: false } });
  for (const [tool, args] of waysOut) {
    await server.ok('open_url', { url });
    assert.match((await server.fails('outcome_unknown', 'click', { selector: 'button' })).error, /stop_loading/);
    assert.notEqual((await server.ok(tool, args)).loaded, false, tool);
    assert.equal((await server.ok('get_page_content')).text, 'Spin');
  }
  assert.equal(site.requestsTo('/spin').length, waysOut.length);
  await assertRecovers(server, site);
});

it('gives up on an endless script in Arc, which cannot end it, and closes its tab', async (test) => {
  const app = await startApp(test, 'arc');
  await app.ok('open_url', { url: app.site.other.page('<p>Spin</p>') });
  await app.fails('outcome_unknown', 'execute_javascript', { code: 'for (;;);' });
  await app.fails('tab_unresponsive', 'snapshot');
  await app.ok('close_tab');
  await assertRecovers(app.server, app.site);
});

it('says that a frozen Chromium does not answer, and owns the tab that it opens late', async (test) => {
  const { site, server } = await startWithOwnChromium(test);
  const url = site.page('<p>Work</p>');
  await server.ok('open_url', { url });
  const [browser] = childrenOf(server.pid);
  process.kill(browser, 'SIGSTOP');
  const calls = [
    server.fails('browser_unavailable', 'list_tabs'),
    server.fails('browser_unavailable', 'close_tab'),
    server.fails('outcome_unknown', 'open_url', { url }),
    server.fails('tab_unresponsive', 'snapshot'),
  ];
  const failures = await Promise.all(calls).finally(() => process.kill(browser, 'SIGCONT'));
  for (const { error } of failures) assert.match(error, /does not answer/);
  await eventually(async () => (await server.ok('list_tabs', { scope: 'own' })).count === 2);
  await assertRecovers(server, site);
});

describe('the ceiling on a call', { concurrency: true }, () => {
  for (const driver of ['chromium', 'arc']) {
    it(`ends a batch, whose later steps never run (${driver})`, async (test) => {
      const app = await startApp(test, driver);
      await app.open(COUNTER);
      const wait = { tool: 'wait_for_selector', args: { selector: 'table', timeout_ms: 30_000 } };
      const steps = [wait, wait, { tool: 'click', args: { selector: 'button' } }];
      const { ran, raw } = await app.fails('timed_out', 'batch', { steps, continue_on_error: true });
      assert.ok(raw._meta.durationMs < MAX_CALL_MS);
      assert.deepEqual([ran, await app.read('clicks')], [2, 0]);
      await assertRecovers(app.server, app.site);
    });
  }

  it('ends typing that a page draws out, and presses no key afterwards', async (test) => {
    const app = await startApp(test, 'chromium');
    const slow = app.site.route('/slow', (_, response) => setTimeout(() => response.end(), 200));
    await app.open(`<input id="field" oninput="${blockOn(slow)}">`);
    const { raw } = await app.fails('timed_out', 'type', { selector: 'input', text: 'x'.repeat(2000) });
    assert.ok(raw._meta.durationMs < MAX_CALL_MS);
    const typed = await app.read('field.value.length');
    await app.ok('click', { selector: 'input' });
    assert.ok(typed > 0);
    assert.equal(await app.read('field.value.length'), typed);
    await assertRecovers(app.server, app.site);
  });
});
