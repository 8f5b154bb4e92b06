import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { bearer, INITIALIZE, post, startDaemon } from '../../support/daemon.ts';
import { childrenOf } from '../../support/processes.ts';
import { runCli, tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';

const TOKEN = 'a-token-for-tests';

describe('the HTTP daemon', () => {
  let daemon;
  before(async () => {
    daemon = await startDaemon({ ARC_MCP_TOKEN: TOKEN, ARC_MCP_PUBLIC_URL: 'https://browser.example' });
  });
  after(() => daemon.stop());
  const initialize = (headers) => post(daemon.url, INITIALIZE, { ...bearer(TOKEN), ...headers });

  it('listens on loopback, answers /health without a token, and starts no browser to list tools', async () => {
    assert.equal(new URL(daemon.url).hostname, '127.0.0.1');
    assert.equal((await (await fetch(`${daemon.origin}/health`)).json()).ok, true);
    const { client } = await daemon.connect();
    assert.ok((await client.listTools()).tools.some(({ name }) => name === 'open_url'));
    assert.deepEqual(childrenOf(daemon.pid), []);
    assert.ok(!daemon.stderr().includes(TOKEN));
  });

  it('refuses any request without the token, even in a session', async () => {
    const session = { 'mcp-session-id': (await initialize()).headers['mcp-session-id'] };
    const offers = [{}, bearer('wrong'), bearer(TOKEN.slice(0, -1)), bearer(`${TOKEN}x`), { authorization: TOKEN }];
    for (const offer of offers) {
      const { status, headers } = await post(`${daemon.url}?access_token=${TOKEN}`, INITIALIZE, offer);
      assert.equal(status, 401, JSON.stringify(offer));
      assert.match(headers['www-authenticate'], /^Bearer /);
    }
    for (const method of ['GET', 'POST', 'DELETE']) {
      assert.equal((await fetch(daemon.url, { method, headers: session })).status, 401, method);
    }
    assert.equal((await initialize({ authorization: `bearer ${TOKEN}` })).status, 200);
  });

  it('refuses a foreign Host or Origin, whatever the token', async () => {
    const { port } = new URL(daemon.url);
    const hosts = ['other.example', `localhost.other.example:${port}`, `other.example@127.0.0.1:${port}`];
    const origins = ['https://other.example', 'null', 'http://127.0.0.1:1', 'http://browser.example', ''];
    const foreign = [
      ...hosts.map((host) => ({ host })),
      ...origins.map((origin) => ({ origin })),
      { host: 'browser.example', origin: 'http://browser.example' },
    ];
    for (const headers of foreign) assert.equal((await initialize(headers)).status, 403, JSON.stringify(headers));
    assert.equal((await post(`${daemon.origin}/health`, '', { host: hosts[0] })).status, 403);

    const own = [
      { host: `LOCALHOST:${port}` },
      { origin: daemon.origin },
      { host: 'browser.example', origin: 'https://browser.example' },
    ];
    for (const headers of own) assert.equal((await initialize(headers)).status, 200, JSON.stringify(headers));
  });

  it('answers a mistaken request with its cause, and carries on', async () => {
    const send = (message, headers) => post(daemon.url, message, { ...bearer(TOKEN), ...headers });
    assert.equal((await send('{"jsonrpc":')).status, 400);
    assert.equal((await send({ method: 'tools/list' })).status, 400);
    const unknown = await send({ method: 'tools/list' }, { 'mcp-session-id': 'unknown' });
    assert.deepEqual([unknown.status, /initialize/.test(unknown.body)], [404, true]);
    assert.equal((await send({ method: 'ping', params: { padding: 'x'.repeat(5 << 20) } })).status, 413);
    assert.match((await post(`${daemon.origin}/sse`, INITIALIZE)).body, /\/mcp/);
    assert.equal((await post(`${daemon.origin}/health`, '')).status, 405);
    assert.equal((await initialize()).status, 200);
  });

  it('makes way for a new session by ending the one longest idle', async () => {
    const open = async () => (await initialize()).headers['mcp-session-id'];
    const ping = (id) => post(daemon.url, { method: 'ping' }, { ...bearer(TOKEN), 'mcp-session-id': id });
    const [used, unused] = [await open(), await open()];
    for (let count = 0; count < 200; count++) {
      if (count === 100) await ping(used);
      await open();
    }
    assert.deepEqual([(await ping(used)).status, (await ping(unused)).status], [200, 404]);
  });

  it('refuses a new session while every one is in use', async (test) => {
    const full = await startDaemon({ ARC_MCP_TOKEN: TOKEN });
    test.after(() => full.stop());
    const open = () => post(full.url, INITIALIZE, bearer(TOKEN));
    const streams = [];
    while (streams.length < 200) {
      const session = { 'mcp-session-id': (await open()).headers['mcp-session-id'] };
      streams.push(await fetch(full.url, { headers: { ...bearer(TOKEN), ...session, accept: 'text/event-stream' } }));
    }
    assert.equal((await open()).status, 503);
    await Promise.all(streams.map(({ body }) => body.cancel()));
    await eventually(async () => (await open()).status === 200);
  });

  it('says why it cannot start', async () => {
    const http = ['serve', '--http', '--port', '0'];
    const file = join(tempFolder(), 'file');
    writeFileSync(file, '');
    const cases = [
      [['serve', '--http', '--port', new URL(daemon.url).port], {}, 1, /in use/],
      [['serve', '--http', '--port', '70000'], {}, 2, /--port/],
      [[...http, '--host', 'http://localhost'], {}, 2, /--host/],
      [['serve', '--port', '0'], {}, 2, /--port needs --http/],
      [http, { ARC_MCP_TOKEN: 'two words' }, 2, /ARC_MCP_TOKEN/],
      [http, { ARC_MCP_STATE_DIR: file }, 2, /token cannot be kept/],
      [http, { ARC_MCP_OAUTH_ISSUER: daemon.origin }, 2, /ARC_MCP_PUBLIC_URL/],
      [http, { ARC_MCP_OAUTH_ISSUER: 'http://id.example', ARC_MCP_PUBLIC_URL: daemon.url }, 2, /https/],
    ];
    for (const [args, env, code, cause] of cases) {
      const { exitCode, stderr } = await runCli(args, { env });
      assert.match(stderr, cause);
      assert.equal(exitCode, code, stderr);
    }
  });
});

describe("the daemon's own token", () => {
  it('is made once, owner-only, and never printed', async (test) => {
    const env = { ARC_MCP_STATE_DIR: join(tempFolder(), 'state') };
    const daemons = await Promise.all([startDaemon(env), startDaemon(env)]);
    test.after(() => Promise.all(daemons.map((daemon) => daemon.stop())));
    const path = join(env.ARC_MCP_STATE_DIR, 'token');
    const token = readFileSync(path, 'utf8').trim();
    assert.deepEqual([token.length, statSync(path).mode & 0o777], [43, 0o600]);
    for (const { url, stderr } of daemons) {
      assert.equal((await post(url, INITIALIZE)).status, 401);
      assert.equal((await post(url, INITIALIZE, bearer(token))).status, 200);
      assert.deepEqual([stderr().includes(path), stderr().includes(token)], [true, false]);
    }
  });

  it('is read as an editor saves it, and made owner-only', async (test) => {
    const path = join(tempFolder(), 'token');
    writeFileSync(path, `\ufeff${TOKEN}\r\n`, { mode: 0o644 });
    const daemon = await startDaemon({ ARC_MCP_STATE_DIR: join(path, '..') });
    test.after(() => daemon.stop());
    assert.equal((await post(daemon.url, INITIALIZE, bearer(TOKEN))).status, 200);
    assert.equal(statSync(path).mode & 0o777, 0o600);
  });
});
