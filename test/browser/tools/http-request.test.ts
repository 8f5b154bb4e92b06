import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, it } from 'node:test';
import { unzipSync } from 'fflate';
import { SESSION, serveApi, TOKEN } from '../../support/api.ts';
import { onEveryDriver } from '../../support/drivers.ts';
import { runCli, tempFolder } from '../../support/server.ts';
import { deadOrigin, startSite } from '../../support/site.ts';

const KEY = 'a"b&c=d/e 9Xq';
const root = tempFolder();
const [refused, third] = [await startSite(), await startSite()];
after(() => [refused, third].map((site) => site.stop()));

const env = (app) => ({
  ARC_MCP_TOOLSETS: 'browser,testing',
  ARC_MCP_FILE_ROOTS: root,
  ARC_MCP_FLOWS_DIR: join(root, app.driver),
  ARC_MCP_BLOCKED_ORIGINS: refused.origin,
  ARC_MCP_SECRET_KEY: KEY,
  ARC_MCP_SECRET_KEY_ORIGINS: app.site.origin,
});

/** All that is in a folder's files, with bug files unpacked. */
function textIn(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.flatMap(({ parentPath, name }) => {
    const bytes = readFileSync(join(parentPath, name));
    return name.endsWith('.bug') ? Object.values(unzipSync(bytes)) : [bytes];
  });
  return Buffer.concat(contents).toString();
}

function declare(app) {
  const at = (path: string) => app.site.origin + path;
  const send = (path: string, args = {}) => app.ok('http_request', { url: at(path), ...args });
  const fails = (code: string, path: string, args = {}) => app.fails(code, 'http_request', { url: at(path), ...args });
  const request = (path: string, args = {}, saveAs?) => ({
    tool: 'http_request',
    args: { url: at(path), ...args },
    saveAs,
  });
  const last = (path: string) => app.site.requestsTo(path).at(-1);
  const signedIn = { headers: { Authorization: 'Bearer {{TOKEN}}' } };
  before(() => [app.site, app.site.other, third].map(serveApi));

  it('shares cookies with the browser both ways, masks them, and leaves the tabs as they were', async () => {
    const personsTab = await app.personOpens('<p>Mail');
    const tabs = await app.tabIds();
    const { body, headers } = await send('/login', { method: 'post' });
    assert.deepEqual(body, { id: 7, access_token: '[hidden]' });
    assert.equal(headers['set-cookie'], app.devtools ? '[hidden]' : undefined);
    assert.deepEqual(await app.tabIds(), tabs);
    const fetched = `performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/login'))`;
    assert.equal(await app.read(fetched, personsTab), false);
    await send('/me', { tab_id: personsTab, headers: { Authorization: `Bearer ${TOKEN}` } });
    await app.open('<script>document.cookie = "theme=dark"</script>', { path: '/home' });
    assert.equal(last('/home').headers.cookie, `sid=${SESSION}`);
    assert.doesNotMatch(JSON.stringify(await send('/echo')), new RegExp(SESSION));
    assert.deepEqual(last('/echo').headers.cookie.split('; ').sort(), [`sid=${SESSION}`, 'theme=dark']);
    await send('/logout');
    await send('/echo');
    assert.equal(last('/echo').headers.cookie, 'theme=dark');
    await app.ok('http_request', { url: `${app.site.other.origin}/echo` });
    assert.equal(app.site.other.requestsTo('/echo').at(-1).headers.cookie, undefined);
    assert.equal((await app.ok('get_page_info')).tab.id, app.tabId);
  });

  it('checks the status and the schema, and limits bodies and time', async () => {
    await app.open('<p>Shop');
    assert.deepEqual((await fails('expectation_failed', '/gone')).actual, { status: 404 });
    for (const status of [404, '4xx', [200, 404]]) await send('/gone', { status });
    const schema = { type: 'object', properties: { name: { type: 'integer' } }, required: ['id'] };
    const { error } = await fails('expectation_failed', '/me', { status: 401, schema });
    assert.match(error, /body must have required property 'id'; body.name must be integer, not string/);
    await send('/me', { status: 401, schema: { required: ['name'] } });
    assert.match((await fails('expectation_failed', '/gone', { status: 404, schema })).error, /not JSON/);
    await fails('invalid_arguments', '/unsent', { schema: { $ref: at('/unsent') } });
    await fails('invalid_arguments', '/unsent', { headers: { 'X-Note': 'a\r\nX-Other: b' } });
    assert.deepEqual(app.site.requestsTo('/unsent'), []);

    app.site.file('\ufeff{"id":9007199254740993,"n":1.5}', 'application/json', { path: '/exact' });
    assert.deepEqual((await send('/exact')).body, { id: '9007199254740993', n: 1.5 });
    assert.equal((await send('/exact', { max_chars: 6 })).body, '{"id":…');
    app.site.file(Buffer.alloc(5_100_000, 'a'), 'text/plain', { path: '/large' });
    assert.match((await send('/large')).note, /over the limit of 5 MB/);
    await app.fails('timed_out', 'http_request', { url: app.site.hanging(), timeout_ms: 100 });
    if (!app.devtools) return;
    await app.fails('navigation_failed', 'http_request', { url: await deadOrigin() });
    app.site.file(`"${'a'.repeat(60)}!"`, 'application/json', { path: '/slow' });
    await fails('timed_out', '/slow', { schema: { pattern: '^(a+)+$' } });
  });

  it('keeps secrets as text, and keeps to the rules through redirects', async () => {
    await app.open('<p>Shop');
    const headers = { 'X-Note': '{{secret:KEY}}' };
    for (const body of [{ note: '{{secret:KEY}}' }, '{"note": "{{secret:KEY}}"}']) {
      const reply = await send('/echo?q={{secret:KEY}}', { method: 'PUT', headers, body });
      assert.doesNotMatch(JSON.stringify(reply), /9Xq/);
      const seen = last('/echo');
      const query = new URL(at(seen.url)).searchParams.get('q');
      assert.deepEqual([query, seen.headers['x-note'], JSON.parse(seen.body)], [KEY, KEY, { note: KEY }]);
    }
    assert.equal((await send('/go?to=/echo', { method: 'POST', headers, body: 'a' })).url, at('/echo'));
    assert.deepEqual([last('/echo').method, last('/echo').headers['x-note']], ['GET', KEY]);

    const stopped = app.devtools ? 'blocked' : 'navigation_failed';
    await app.fails('blocked', 'http_request', { url: refused.origin });
    await fails(stopped, `/go?to=${refused.origin}/`);
    await app.fails('blocked', 'http_request', { url: `${third.origin}/kept`, headers });
    await fails(stopped, `/go?status=307&to=${third.origin}/kept`, { method: 'POST', body: '{{secret:KEY}}' });
    await fails(stopped, `/go?to=${third.origin}/kept?{{secret:KEY}}`);
    assert.deepEqual([...refused.requests, ...third.requestsTo('/kept')], []);
    if (app.devtools) {
      await send(`/go?to=${third.origin}/echo`, { headers });
      assert.equal(third.requestsTo('/echo').at(-1).headers['x-note'], undefined);
      assert.equal((await send('/go?to=/echo', { status: 302 })).headers.location, '/echo');
    } else {
      await fails('unsupported', '/go?to=/echo', { status: 302 });
      assert.match((await fails('unsupported', '/echo', { headers: { Cookie: 'a=b' } })).error, /may not set cookie/);
    }
  });

  it('reaches an origin that has no page to send from', async () => {
    const headers = { 'content-security-policy': "default-src 'none'" };
    for (const path of ['/', '/robots.txt']) third.page('Cannot GET', { path, status: 404, headers });
    third.requests.length = 0;
    const { note = '' } = await app.ok('http_request', { url: `${third.origin}/login`, method: 'POST' });
    assert.equal(/without the browser's cookies/.test(note), !app.devtools);
    assert.equal(third.requestsTo('/login').length, 1);
    await app.ok('http_request', { url: `${third.origin}/me`, headers: { Authorization: `Bearer ${TOKEN}` } });
  });

  it('runs flows of requests with a saved token, which reaches no file, and replays a failure offline', async () => {
    const save = (name: string, steps, setup?) => app.ok('flow', { action: 'save', name, steps, setup });
    await save('login', [request('/login', { method: 'POST' }, { TOKEN: 'body.access_token', ID: 'body.id' })]);
    const page = { tool: 'open_url', args: { url: app.site.page('<h1>Shop</h1>') } };
    const sees = { tool: 'expect', args: { text: 'Shop' } };
    await save('mixed', [request('/me', signedIn), page, request('/gone', { status: 404 }), sees], 'login');
    await save('broken', [request('/me?id={{ID}}', signedIn), request('/broken', signedIn)], 'login');
    const run = await app.ok('run_flows', { names: ['mixed', 'broken'], fail_on_page_errors: true });
    assert.deepEqual(
      run.results.map(({ status }) => status),
      ['passed', 'failed'],
      JSON.stringify(run),
    );
    assert.match(run.results[1].failure.error, /GET \/broken gave the status 500, not 2xx.*\[hidden\]/);
    assert.ok(app.site.requests.some(({ url }) => url === '/me?id=7'));

    const path = join(root, `${app.driver}.bug`);
    await app.ok('bug', { action: 'capture', run_id: run.runId, path });
    const stored = JSON.stringify(run) + textIn(join(app.server.stateDir, 'runs')) + textIn(root);
    assert.doesNotMatch(stored, new RegExp(`${TOKEN}|${SESSION}`));
    const sent = app.site.requests.length;
    const { stdout } = await runCli(['bug', 'replay', path, '--json']);
    assert.equal(JSON.parse(stdout).verdict, 'reproduced', stdout);
    assert.equal(app.site.requests.length, sent);
  });

  it('records requests as steps, with their credentials as secrets', async () => {
    await app.ok('flow', { action: 'save', name: 'earlier', steps: [request('/echo')] });
    await send('/echo', {
      method: 'POST',
      headers: { Authorization: `Bearer ${TOKEN}` },
      body: { password: 'hunter22' },
    });
    await app.ok('flow', { action: 'save', name: 'recorded' });
    const [{ args }] = (await app.ok('flow', { action: 'get', name: 'recorded' })).flow.steps;
    assert.deepEqual(args.headers, { Authorization: 'Bearer {{secret:PASSWORD}}' });
    assert.deepEqual(args.body, { password: '{{secret:PASSWORD_2}}' });
  });

  if (!app.devtools) return;
  it('replays a failure of the session offline, with its pages and its requests', async () => {
    const server = await app.startServer(env(app));
    await server.ok('http_request', { url: at('/login'), method: 'POST' });
    await server.ok('open_url', { url: app.site.page('<h1>Shop</h1>') });
    await server.fails('expectation_failed', 'http_request', {
      url: at('/me'),
      status: 401,
      schema: { required: ['id'] },
    });
    const path = join(root, `${app.driver}-session.bug`);
    assert.equal((await server.ok('bug', { action: 'capture', path })).steps, 3);
    const sent = app.site.requests.length;
    assert.equal((await server.ok('bug', { action: 'replay', path })).verdict, 'reproduced');
    assert.equal(app.site.requests.length, sent);
  });

  it('runs from the command line against another base URL, with variables as text', async () => {
    const folder = join(tempFolder(), 'flows');
    const value = 'x", "admin": true, "y": "&/?';
    const url = 'http://127.0.0.1:1/echo?q={{V}}';
    const steps = ['{"code": "{{V}}"}', { code: '{{V}}' }].map((body) => request('', { url, method: 'POST', body }));
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.flow.json'), JSON.stringify({ version: 1, name: 'a', steps }));
    writeFileSync(
      join(folder, 'e.environment.json'),
      JSON.stringify({ version: 1, name: 'e', variables: { V: value } }),
    );
    const ran = await runCli(['run', '--env', 'e', '--base-url', app.site.origin], {
      env: { ARC_MCP_FLOWS_DIR: folder },
    });
    assert.equal(ran.exitCode, 0, ran.stdout + ran.stderr);
    for (const seen of app.site.requestsTo('/echo').slice(-2)) {
      assert.deepEqual([JSON.parse(seen.body), seen.url], [{ code: value }, `/echo?q=${encodeURIComponent(value)}`]);
    }
  });
}

onEveryDriver('http_request', declare, { env });
