import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { after, before, describe, it } from 'node:test';
import { execa } from 'execa';
import { INITIALIZE } from '../../support/daemon.ts';
import { MAIN, serverEnv } from '../../support/server.ts';

const TOO_LONG = 'x'.repeat(11_000_000);

describe('input that is too large or malformed, on stdio', () => {
  let child;
  let replies;
  async function send(message: string | object) {
    child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
    const { value = assert.fail('The server has ended.') } = await replies.next();
    return JSON.parse(value);
  }
  async function call(name: string, args: string | object) {
    const json = typeof args === 'string' ? args : JSON.stringify(args);
    const params = `{"name":"${name}","arguments":${json}}`;
    const { result } = await send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
    return JSON.parse(result.content[0].text);
  }
  const assertStillServes = async () =>
    assert.deepEqual((await send({ jsonrpc: '2.0', id: 9, method: 'ping' })).result, {});

  before(async () => {
    // Gathering every mistake of the calls below would take more memory than this.
    const env = serverEnv({ ARC_MCP_TOOLSETS: 'browser,testing', NODE_OPTIONS: '--max-old-space-size=100' });
    child = execa(process.execPath, [MAIN], { env, extendEnv: false, reject: false, buffer: false, stderr: 'ignore' });
    replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    await send({ jsonrpc: '2.0', id: 0, ...INITIALIZE });
  });
  after(async () => {
    child.stdin.end();
    await child;
  });

  it('answers a message past the limit under its own id, wherever that is', async () => {
    const params = { id: 'inner', padding: TOO_LONG, last: { id: 'inner' } };
    const messages = [
      { jsonrpc: '2.0', id: 7, method: 'ping', params },
      { method: 'ping', params, jsonrpc: '2.0', id: 'a "quoted" é' },
      { params, id: 8, method: 'ping', jsonrpc: '2.0' },
      { jsonrpc: '2.0', method: 'notifications/initialized', params },
    ];
    for (const message of messages) {
      const { id, error } = await send(message);
      assert.deepEqual([id, error.code], [message.id, -32600]);
      assert.match(error.message, /has 11000\d+ bytes, and the limit is 10485760/);
    }
    await assertStillServes();
  });

  it('answers a line that is no message', async () => {
    assert.equal((await send('{"jsonrpc":')).error.code, -32700);
    const { id, error } = await send({ id: 3, method: 'ping' });
    assert.deepEqual([id, error.code], [3, -32600]);
    assert.deepEqual((await send('\r\n{"jsonrpc":"2.0","id":4,"method":"ping"}\r')).result, {});
  });

  it('outlives a message that its handlers cannot read', async () => {
    const initialize = { jsonrpc: '2.0', id: 5, method: 'initialize', params: { protocolVersion: { toString: 0 } } };
    assert.equal((await send(initialize)).id, 5);
    child.stdin.write(`{"jsonrpc":"2.0","id":99,"result":{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}}\n`);
    await assertStillServes();
  });

  it('refuses a great many mistakes without gathering them all', async () => {
    const many = (item: unknown) => Array(300_000).fill(item);
    const variables = Object.fromEntries(Array.from({ length: 100_000 }, (_, index) => [index, []]));
    const calls = [
      ['fill_form', { fields: many({}) }, /fields: .*at most 50/],
      ['fill_form', { fields: JSON.stringify(many({})) }, /fields: .*at most 50/],
      ['batch', { steps: many({}) }, /steps: .*at most 200/],
      ['upload_file', { selector: 'input', paths: many(0) }, /paths: .*at most 20/],
      ['run_flows', { names: many(0) }, /names: .*at most 1000/],
      ['flow', { action: 'save', name: 'x', steps: many(0) }, /steps\.0: /],
      ['flow', { action: 'save', name: 'x', steps: many({}).slice(200_000) }, /steps: .*at most 500/],
      ['environment', { action: 'set', name: 'x', variables }, /variables\.0: /],
    ];
    for (const [tool, args, reason] of calls) {
      const { code, error } = await call(tool, args);
      assert.equal(code, 'invalid_arguments', error);
      assert.match(error, reason);
    }
  });

  it('refuses arguments that are nested too deeply', async () => {
    const steps = `[{"tool":"open_url","args":{"url":${'['.repeat(50_000)}${']'.repeat(50_000)}}}]`;
    const calls = [
      ['batch', `{"steps":${steps}}`],
      ['flow', `{"action":"save","name":"x","steps":${steps}}`],
      ['flow', { action: 'save', name: 'x', steps }],
    ];
    for (const [tool, args] of calls) assert.match((await call(tool, args)).error, /nested more than 100 levels/);
  });
});
