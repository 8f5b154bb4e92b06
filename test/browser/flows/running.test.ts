import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, it } from 'node:test';
import { open, PASSWORD, sees, step, workspace } from '../../flows/shop.ts';
import { deadOrigin, startSite } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';
import { onBothBrowsers } from './browsers.ts';

onBothBrowsers('running flows', (startServer, driver) => {
  const space = workspace();
  let site;
  let server;
  const run = (name, more = {}) => server.ok('run_flows', { names: [name], ...more });
  const setEnvironment = (name, more) => server.ok('environment', { action: 'set', name, ...more });

  /** A page that says each of the texts in turn, and the last from then on. */
  function pageSaying(path, ...texts) {
    return site.route(path, (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(texts.length > 1 ? texts.shift() : texts[0]),
    );
  }

  before(async () => {
    site = await startSite();
    server = await startServer(space.withSecrets);
  });
  after(async () => {
    await server.stop();
    site.stop();
  });

  it("swaps only the starting origin for an environment's base URL, and fills its variables", async () => {
    const old = await deadOrigin();
    site.other.page('<input><button>Say "hi"</button>', { path: '/app/form' });
    space.write('moved', [
      open(`${old}/form?who={{WHO}}`),
      step('fill', { selector: 'input', value: '{{KEY}}' }),
      step('click', { selector: 'role=button[name="{{BUTTON}}"]' }),
      step('expect', { url_contains: `${old}/form` }),
      open(site.page('Elsewhere')),
      sees('Elsewhere'),
    ]);
    const variables = { WHO: 7, BUTTON: 'Say "hi"', KEY: '{{secret:PASSWORD}}' };
    await setEnvironment('staging', { base_url: `${site.other.origin}/app/`, variables });
    assert.equal((await run('moved', { environment: 'staging' })).status, 'passed');
    assert.equal(site.other.requestsTo('/app/form')[0].url, '/app/form?who=7');
    assert.match((await server.fails('not_found', 'run_flows', { names: ['moved'] })).error, /variable WHO/);
  });

  it('keeps environments, with secrets only by name', async () => {
    const set = { action: 'set', name: 'local' };
    for (const bad of [
      { variables: { API_TOKEN: 'abc' } },
      { variables: { X: PASSWORD } },
      { base_url: 'http://a:b@localhost' },
      { emulate: { device: 'Pixle 7' } },
    ]) {
      await server.fails('invalid_arguments', 'environment', { ...set, ...bad });
    }
    await setEnvironment('local', { base_url: 'localhost:3000', variables: { A: 'b' } });
    await server.fails('confirmation_required', 'environment', set);
    const { environment } = await server.ok('environment', { action: 'get', name: 'local' });
    assert.deepEqual(environment, {
      version: 1,
      name: 'local',
      baseUrl: 'http://localhost:3000',
      variables: { A: 'b' },
    });
    const { environments } = await server.ok('environment', { action: 'list', limit: 1 });
    assert.deepEqual(environments, [{ name: 'local', baseUrl: 'http://localhost:3000', variables: ['A'] }]);
    await server.fails('confirmation_required', 'environment', { action: 'delete', name: 'local' });
    await server.ok('environment', { action: 'delete', name: 'local', confirm: true });
    await server.fails('not_found', 'run_flows', { environment: 'local' });
  });

  it('starts no run against a base URL that does not answer', async () => {
    space.write('anywhere', [open(site.origin)]);
    await setEnvironment('down', { base_url: await deadOrigin() });
    const { total } = await server.ok('runs', { action: 'list' });
    const { error } = await server.fails('navigation_failed', 'run_flows', {
      names: ['anywhere'],
      environment: 'down',
    });
    assert.match(error, /does not answer/);
    assert.equal((await server.ok('runs', { action: 'list' })).total, total);
  });

  it('gives each flow a clean context where the browser has them, and tells of progress', async () => {
    const url = site.page(
      `<body><script>document.write(localStorage.seen || document.cookie || 'New here');
      localStorage.seen = document.cookie = 'a=1'</script>`,
    );
    await server.ok('open_url', { url });
    const greeting = driver === 'arc' ? 'a=1' : 'New here';
    for (const name of ['c1', 'c2', 'c3']) space.write(name, [open(url), sees(greeting)], { suite: 'clean' });
    const told = [];
    const { passed } = await server.ok('run_flows', { suite: 'clean' }, { onprogress: (news) => told.push(news) });
    assert.equal(passed, 3);
    assert.deepEqual([told[0].progress, told[0].total], [0, 3]);
    assert.equal((await server.ok('list_tabs')).total, 1);
  });

  it('heals a later field without filling the earlier ones again', async () => {
    const url = site.page('<input id="a" oninput="document.title += `a`"><input name="b">');
    const fields = [
      { selector: '#a', value: '1' },
      { selector: '#b', value: '2' },
    ];
    space.write('form', [
      open(url),
      step('fill_form', { fields, timeout_ms: 0 }, { fallbacks: { '#b': ['input', '[name=b]'] } }),
      step('expect', { selector: '[name=b]', value: '2' }),
      step('expect', { selector: '#a', value: '1' }),
    ]);
    const [{ status, healed }] = (await run('form')).results;
    assert.deepEqual([status, healed], ['passed', [{ stepIndex: 1, selector: '#b', fallback: '[name=b]' }]]);
  });

  it('never heals an expectation or a disabled button, and suggests the nearest selector', async () => {
    const url = site.page('<button>Save draft</button><button id="send" disabled>Send</button>');
    const fallbacks = ['text=Save draft'];
    space.write('strict', [open(url), step('expect', { selector: 'text=Safe draft', timeout_ms: 0 }, { fallbacks })]);
    space.write('disabled', [open(url), step('click', { selector: '#send', timeout_ms: 0 }, { fallbacks })]);
    const [strict, disabled] = (await server.ok('run_flows', { names: ['strict', 'disabled'] })).results;
    assert.deepEqual([strict.status, strict.failure.suggestion], ['failed', 'role=button[name="Save draft"]']);
    assert.deepEqual([disabled.failure.code, disabled.healed], ['not_actionable', undefined]);
  });

  it('calls a pass on retry flaky, and counts it in the trend', async () => {
    space.write('moody', [open(pageSaying('/moody', 'No', 'No', 'Yes')), sees('Yes')]);
    assert.equal((await run('moody')).status, 'failed');
    const { status, results } = await run('moody', { retries: 3 });
    assert.deepEqual([status, results[0].status, results[0].attempts], ['passed', 'flaky', 2]);
    await run('moody');
    const [{ medianMs, ...trend }] = (await server.ok('runs', { action: 'trend', query: 'moody' })).flows;
    assert.deepEqual(trend, {
      name: 'moody',
      runs: 3,
      passRate: 0.667,
      flakiness: 0.333,
      recent: ['failed', 'flaky', 'passed'],
    });
    const page = await server.ok('runs', { action: 'list', query: 'moody', limit: 2 });
    assert.deepEqual([page.runs.length, page.total, page.nextOffset], [2, 3, 2]);
  });

  it('runs again only what failed last', async () => {
    space.write('mended', [open(pageSaying('/mended', 'No', 'Yes')), sees('Yes')]);
    const again = async () => (await server.ok('run_flows', { names: ['mended', 'c1'], failed_only: true })).results;
    await run('mended');
    assert.deepEqual(
      (await again()).map(({ name, status }) => [name, status]),
      [['mended', 'passed']],
    );
    assert.deepEqual(await again(), []);
  });

  it('groups failures that differ only in ids, ports and times', async () => {
    const lost = async (id) => [open(`${await deadOrigin()}/orders/${id}?at=${new Date().toISOString()}`)];
    space.write('lost-1', await lost(crypto.randomUUID()));
    space.write('lost-2', await lost(4711));
    const { runId } = await server.ok('run_flows', { names: ['strict', 'lost-1', 'lost-2'] });
    const { groups } = await server.ok('runs', { action: 'triage', run_id: runId });
    assert.deepEqual(
      groups.map(({ flows, latest }) => [flows, latest.code]),
      [
        [['lost-1', 'lost-2'], 'navigation_failed'],
        [['strict'], 'expectation_failed'],
      ],
    );
    assert.equal((await server.ok('runs', { action: 'triage', query: groups[0].fingerprint })).total, 1);
  });

  it('runs once for a key, also when two calls race', async () => {
    space.write('once', [open(pageSaying('/once', 'Hello'))]);
    const keyed = () => run('once', { idempotency_key: 'deploy-7' });
    const runs = [...(await Promise.all([keyed(), keyed()])), await keyed()];
    assert.equal(new Set(runs.map(({ runId, status }) => runId + status)).size, 1);
    assert.equal(site.requestsTo('/once').length, 1);
  });

  it('goes on after the call, and is watched to its end', async () => {
    let answer;
    const url = site.route('/held', (_, response) => {
      answer = () => response.writeHead(200, { 'content-type': 'text/html' }).end('Here');
    });
    space.write('held', [open(url), sees('Here')]);
    const { runId, status } = await run('held', { timeout_ms: 0 });
    assert.equal(status, 'running');
    (await eventually(() => answer))();
    assert.equal((await server.ok('runs', { action: 'get', run_id: runId, timeout_ms: 20_000 })).status, 'passed');
    const { contents } = await server.client.readResource({ uri: `arc-control://run/${runId}` });
    assert.equal(JSON.parse(contents[0].text).results[0].name, 'held');
  });

  it('is cancelled from another process, and leaves no tab', async (t) => {
    await server.ok('close_own_tabs');
    space.write('endless', [open(pageSaying('/endless', 'Wait')), sees('Never', 30_000), open(`${site.origin}/after`)]);
    const { runId } = await run('endless', { timeout_ms: 0 });
    const other = await startServer(space.env);
    t.after(other.stop);
    await eventually(() => site.requestsTo('/endless').length);
    assert.equal((await other.ok('runs', { action: 'cancel', run_id: runId })).status, 'cancelled');
    assert.equal((await server.ok('list_tabs')).total, 0);
    assert.equal(site.requestsTo('/after').length, 0);

    const orphan = await other.ok('run_flows', { names: ['endless'], timeout_ms: 0 });
    await other.stop();
    assert.equal(
      (await server.ok('runs', { action: 'get', run_id: orphan.runId, timeout_ms: 5000 })).status,
      'cancelled',
    );
  });

  it('holds each step to the guardrails', async (t) => {
    const guarded = await startServer({ ...space.env, ARC_MCP_BLOCKED_ORIGINS: 'localhost' });
    t.after(guarded.stop);
    space.write('astray', [open(site.page('Fine')), open(`${site.other.origin}/off-limits`)]);
    const [{ failure }] = (await guarded.ok('run_flows', { names: ['astray'] })).results;
    assert.deepEqual([failure.failedIndex, failure.code], [1, 'blocked']);
    assert.equal(site.other.requestsTo('/off-limits').length, 0);
  });

  it('keeps the newest 200 runs, and reads past a damaged one', async () => {
    const folder = join(space.env.ARC_MCP_STATE_DIR, 'runs');
    const { runId } = await run('once');
    const stored = readFileSync(join(folder, runId, 'run.json'), 'utf8');
    const oldId = (number) => `20200101-${String(number).padStart(9, '0')}-abcd`;
    for (let number = 0; number < 200; number++) {
      cpSync(join(folder, runId), join(folder, oldId(number)), { recursive: true });
      writeFileSync(
        join(folder, oldId(number), 'run.json'),
        number === 199 ? '{' : stored.replace(runId, oldId(number)),
      );
    }
    const newest = await run('once');
    assert.equal(readdirSync(folder).length, 200);
    const { runs, total } = await server.ok('runs', { action: 'list', limit: 1 });
    assert.deepEqual([runs[0].runId, total], [newest.runId, 199]);
    await server.fails('not_found', 'runs', { action: 'get', run_id: oldId(0) });
    await server.fails('not_found', 'runs', { action: 'get', run_id: '../runs' });
  });
});
