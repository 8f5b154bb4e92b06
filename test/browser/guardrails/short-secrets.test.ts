import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { secretsFileOf } from '../../support/secrets.ts';
import { runCli, startServer, tempFolder } from '../../support/server.ts';

const BUTTONS =
  '<script>for (let n = 1; n <= 1100; n++) document.write("<button onclick=\'window.pressed=" + n + "\'>B</button>")</script>';

it('doctor names the secrets that are too short to hide, and not their values', async () => {
  const env = { ARC_MCP_SECRETS: secretsFileOf({ CVV: '739', PIN: '7391' }), ARC_MCP_BROWSER: 'arc' };
  const { checks } = JSON.parse((await runCli(['doctor', '--json'], { env })).stdout);
  const { status, detail } = checks.find(({ name }) => name === 'settings');
  assert.equal(status, 'note');
  assert.match(detail, /too short to hide in a page's text: CVV\./);
});

it('leaves the dates, codes and verdicts of runs and bug files', async (test) => {
  const stateDir = tempFolder();
  cpSync(new URL('../../surface/samples/0.6.0', import.meta.url), stateDir, { recursive: true });
  const server = await startServer({
    ARC_MCP_STATE_DIR: stateDir,
    ARC_MCP_TOOLSETS: 'browser,testing',
    ARC_MCP_SECRETS: secretsFileOf({ YEAR: '2026', STATUS: 'fail', VERDICT: 'repr', MODE: 'line' }),
  });
  test.after(() => server.stop());
  const [{ firstSeen, lastSeen, latest }] = (await server.ok('runs', { action: 'triage' })).groups;
  const [{ recent }] = (await server.ok('runs', { action: 'trend' })).flows;
  const path = join(stateDir, 'runs', latest.runId, '0.bug');
  const { createdAt } = await server.ok('bug', { action: 'inspect', path });
  const { verdict, mode } = await server.ok('bug', { action: 'replay', path });
  for (const date of [firstSeen, lastSeen, createdAt]) assert.match(date, /^2026-/);
  assert.deepEqual([latest.code, recent, verdict, mode], ['expectation_failed', ['failed'], 'reproduced', 'offline']);
  assert.match(latest.consoleErrors.at(-1), /Checkout \[hidden\]ed/);
});

onBothDrivers('a secret that occurs by chance', (app) => {
  it('is entered and hidden in its field, but not sought in text, if it is very short', async () => {
    const server = await app.startServer({ ARC_MCP_SECRETS: secretsFileOf({ MONTH: '12' }) });
    const url = app.site.page(`<input id="month">${'<button>B</button>'.repeat(12)}<p>12 items</p>`);
    const { tab, snapshot } = await server.ok('open_url', { url, snapshot: true });
    assert.equal(tab.url, url);
    assert.match(snapshot, /\[e12\] button B.*12 items/s);
    const { filled } = await server.ok('fill', { selector: '#month', value: '{{secret:MONTH}}' });
    assert.deepEqual([filled.value, await app.read('month.value', tab.id)], ['[hidden]', '12']);
  });

  it('leaves ids, refs, dates, paths and origins working, and is still masked in the page', async () => {
    const url = app.site.page(`<p>PIN 1012, [e1012]</p>${BUTTONS}`);
    const tabId = await app.browser.person.openTab(url);
    const year = String(new Date().getUTCFullYear());
    const secrets = {
      REF: '1012',
      TAB: tabId.slice(-6),
      YEAR: year,
      HOST: '127.0.0.1',
      WORD: 'pass',
      FILE: '.json',
      CODE: 'match',
    };
    const server = await app.startServer({
      ARC_MCP_SECRETS: secretsFileOf(secrets),
      ARC_MCP_TOOLSETS: 'browser,testing',
    });
    await app.until('document.querySelectorAll("button").length === 1100', tabId);

    const { tabs } = await server.ok('list_tabs');
    assert.equal(tabs.find(({ id }) => id === tabId)?.url, url);
    const { snapshot } = await server.ok('snapshot', { tab_id: tabId, max_chars: 50_000 });
    assert.match(snapshot, /^PIN \[hidden\], \(e\[hidden\]\)\n.*\[e1012\] button B/s);
    assert.match(
      (await server.ok('batch', { tab_id: tabId, steps: [{ tool: 'get_page_content' }] })).results[0].result.text,
      /^PIN \[hidden\], \[e\[hidden\]\]/,
    );
    await server.ok('click', { tab_id: tabId, selector: 'ref=e1012' });
    assert.equal(await app.read('pressed', tabId), 1012);
    await server.fails('no_match', 'click', { tab_id: tabId, selector: '#absent', timeout_ms: 0 });
    await app.browser.person.closeTab(tabId);
    assert.ok((await server.fails('tab_not_found', 'snapshot', { tab_id: tabId })).error.includes(tabId));
    const onClosedTab = { steps: [{ tool: 'snapshot', args: { tab_id: tabId } }] };
    assert.ok((await server.fails('tab_not_found', 'batch', onClosedTab)).error.includes(tabId));
    assert.match((await server.call('batch', { steps: [{ tool: 'pin_1012' }] })).error, /pin_\[hidden\]/);

    const steps = [{ tool: 'open_url', args: { url: app.site.page('<h1>Shop</h1>') } }];
    assert.ok(existsSync((await server.ok('flow', { action: 'save', name: 'visit', steps })).path));
    const run = await server.ok('run_flows', { names: ['visit'] });
    assert.deepEqual([run.status, run.results[0].status, run.startedAt.slice(0, 4)], ['passed', 'passed', year]);
    assert.equal((await server.ok('runs', { action: 'get', run_id: run.runId })).runId, run.runId);
  });
});
