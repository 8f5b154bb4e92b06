import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { sampleFile } from '../../bugs/samples.ts';
import { assertHoldsNone, checkoutSteps, entriesOf, PLANTED, secretsEnv, startShop } from '../../bugs/shop.ts';
import { startApp } from '../../support/drivers.ts';
import { startServer, tempFolder } from '../../support/server.ts';

const TESTING = { ARC_MCP_TOOLSETS: 'browser,testing' };
const newPath = () => join(tempFolder(), 'checkout.bug');

test('a session that was signed in before is captured with its own site’s starting state alone', async (t) => {
  const shop = await startShop(t);
  const app = await startApp(t, 'chromium', { env: TESTING });
  const path = newPath();
  await app.fails('not_found', 'bug', { action: 'capture', path });
  await app.ok('open_url', { url: shop.other.page('', { headers: { 'set-cookie': 'bank=1' } }) });
  await app.ok('batch', { steps: checkoutSteps(shop.origin, PLANTED.password).slice(0, 4) });
  await app.ok('execute_javascript', { code: 'localStorage.items = "2"; document.cookie = "lang=en"' });

  const html = `<button onclick="fetch('/api/me').then((r) => { this.textContent = r.status })">Pay</button>
    <script>const language = document.cookie.match(/lang=\\w+/);
    document.write(localStorage.items++ + ' items, ' + language + ', ' + !!localStorage.accessToken)</script>`;
  const { snapshot } = await app.ok('open_url', { url: shop.page(html), snapshot: true });
  await app.ok('expect', { text: '2 items, lang=en, true' });
  await app.fails('no_match', 'click', { selector: '#a-slip', timeout_ms: 0 });
  await app.ok('click', { selector: `ref=${/\[(e\d+)\] button/.exec(snapshot)[1]}` });
  await app.ok('expect', { text: '200' });
  await app.fails('expectation_failed', 'expect', { text: 'Paid', timeout_ms: 0 });

  const requestsBefore = shop.requests.length;
  assert.equal((await app.ok('bug', { action: 'capture', path })).steps, 5);
  assertHoldsNone(path, Object.values(PLANTED));
  const { cookies } = JSON.parse(entriesOf(path)['state.json']);
  assert.deepEqual(cookies.map(({ name }) => name).sort(), ['lang', 'shop']);
  const tabsBefore = await app.tabIds();
  assert.equal((await app.ok('bug', { action: 'replay', path })).verdict, 'reproduced');
  assert.deepEqual([shop.requests.length, await app.tabIds()], [requestsBefore, tabsBefore]);

  await app.fails('confirmation_required', 'bug', { action: 'capture', path });
  await app.ok('bug', { action: 'capture', path, confirm: true });
});

test('a failed run is captured later, by another server, without running again', async (t) => {
  const shop = await startShop(t);
  const env = { ...TESTING, ...secretsEnv(), ARC_MCP_STATE_DIR: tempFolder() };
  const [first, second] = await Promise.all([startServer(env), startServer(env)]);
  t.after(() => Promise.all([first.stop(), second.stop()]));
  await first.ok('flow', { action: 'save', name: 'checkout', steps: checkoutSteps(shop.origin) });
  const { runId } = await first.call('run_flows', { names: ['checkout'] });
  await first.stop();

  const path = newPath();
  await second.fails('invalid_arguments', 'bug', { action: 'capture', path, run_id: runId, name: 'other' });
  const { replay, requests } = await second.ok('bug', { action: 'capture', path, run_id: runId });
  assert.deepEqual([replay, requests, shop.requestsTo('/api/checkout').length], ['offline', 7, 1]);
  assertHoldsNone(path, Object.values(PLANTED));
  assert.equal((await second.ok('bug', { action: 'inspect', path })).failedRequests[0].status, 500);
  assert.equal((await second.ok('bug', { action: 'diff', path, other_path: path })).same, true);
  assert.deepEqual((await second.fails('invalid_file', 'bug', { action: 'verify', path })).problems, [
    'it is not signed',
  ]);

  const contested = { action: 'capture', path: newPath(), run_id: runId };
  const replies = await Promise.all([1, 2, 3].map(() => second.call('bug', contested)));
  assert.deepEqual(replies.map(({ code = 'ok' }) => code).sort(), [...Array(2).fill('confirmation_required'), 'ok']);

  const prompt = await second.client.getPrompt({ name: 'report_bug', arguments: { run_id: runId } });
  assert.match(prompt.messages[0].content.text, new RegExp(`action: capture, run_id: "${runId}"`));
});

test('without DevTools the file says that it can only be replayed live', async (t) => {
  const app = await startApp(t, 'arc', { env: TESTING });
  await app.open('<input type="password"><h1>Unpaid</h1>');
  await app.ok('fill', { selector: 'input', value: PLANTED.password });
  await app.fails('expectation_failed', 'expect', { text: 'Thank you', timeout_ms: 0 });
  const path = newPath();
  const { replay, note } = await app.ok('bug', { action: 'capture', path });
  assert.equal(replay, 'live');
  assert.match(note, /can only be replayed live/);
  assertHoldsNone(path, [PLANTED.password]);
  await app.fails('unsupported', 'bug', { action: 'replay', path });
  assert.equal((await app.ok('bug', { action: 'replay', path, live: true })).verdict, 'reproduced');
});

test('file roots and origin rules hold for the tool', async (t) => {
  const shop = await startShop(t);
  const root = tempFolder();
  const server = await startServer({ ...TESTING, ARC_MCP_FILE_ROOTS: root, ARC_MCP_BLOCKED_ORIGINS: 'localhost' });
  t.after(() => server.stop());
  const frame = shop.other.page('<script>console.log("Ledger" + "Balance"); localStorage.a = 1</script>Ledger balance');
  await server.ok('open_url', { url: shop.page(`<iframe src="${frame}"></iframe>`) });
  await server.fails('expectation_failed', 'expect', { text: 'Paid', timeout_ms: 0 });

  const [path, outside] = [join(root, 'a.bug'), await sampleFile()];
  assert.match(
    (await server.ok('bug', { action: 'capture', path })).missing.join(),
    /1 request that the origin rules refuse/,
  );
  assertHoldsNone(path, ['LedgerBalance', 'Ledger balance']);
  for (const action of ['capture', 'inspect', 'verify', 'replay']) {
    await server.fails('blocked', 'bug', { action, path: outside });
  }
  await server.fails('blocked', 'bug', { action: 'diff', path, other_path: outside });
  await server.fails('blocked', 'bug', { action: 'replay', path, base_url: shop.other.origin });
  await server.fails('invalid_arguments', 'bug', { action: 'inspect', path, live: true });
});
