import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { flowStore } from '../../../src/flows/json-store.ts';
import { startServer, tempFolder } from '../../support/server.ts';

const stepsTo = (page) => [{ tool: 'open_url', args: { url: `http://127.0.0.1/${page}` } }];
const flowOf = (name: string, page) => ({ version: 1, name, steps: stepsTo(page) });

describe('the flows folder', () => {
  const folder = tempFolder();
  let servers;
  before(async () => {
    const start = () => startServer({ ARC_MCP_TOOLSETS: 'browser,testing', ARC_MCP_FLOWS_DIR: folder });
    servers = await Promise.all([start(), start()]);
  });
  after(() => Promise.all(servers.map((server) => server.stop())));

  const SAVES = {
    flow: (index) => ({ action: 'save', steps: stepsTo(`client-${index}`) }),
    environment: (index) => ({ action: 'set', variables: { WHO: `client-${index}` } }),
  };
  for (const [tool, argsOf] of Object.entries(SAVES)) {
    it(`gives a new ${tool}'s name to one of eight that save together, and asks the others`, async () => {
      const save = (_, index) => servers[index % 2].call(tool, { name: 'shared', ...argsOf(index) });
      const replies = await Promise.all(Array.from({ length: 8 }, save));
      const outcomes = replies.map(({ code = 'ok' }) => code);
      assert.deepEqual(outcomes.toSorted(), [...Array(7).fill('confirmation_required'), 'ok']);
      const winner = outcomes.indexOf('ok');
      assert.match(readFileSync(replies[winner].path, 'utf8'), new RegExp(`client-${winner}`));
    });
  }

  it('asks again if the file changed while the person was being asked', async () => {
    const store = flowStore(tempFolder());
    const path = await store.put(flowOf('cart', 'first'), assert.fail);
    const changes = [(ask) => store.put(flowOf('cart', 'mine'), ask), (ask) => store.delete('cart', ask)];
    for (const [index, change] of changes.entries()) {
      let asked = 0;
      const agreeOnce = async () => {
        if (++asked > 1) throw new Error('No');
        await store.put(flowOf('cart', `meanwhile-${index}`), async () => {});
      };
      await assert.rejects(change(agreeOnce), /No/);
      assert.match(readFileSync(path, 'utf8'), new RegExp(`meanwhile-${index}`));
    }
  });

  it('lists the good flows beside files that are nested too deeply or full of mistakes', async () => {
    const [server] = servers;
    const withArgs = (args: string) => `{"version":1,"name":"x","steps":[{"tool":"open_url","args":${args}}]}`;
    const files = {
      arrays: [withArgs(`{"url":${'['.repeat(50_000)}${']'.repeat(50_000)}}`), /more than 100 levels/],
      objects: [withArgs(`${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`), /more than 100 levels/],
      unclosed: ['['.repeat(50_000), /more than 100 levels/],
      wide: [JSON.stringify({ version: 1, name: 'x', steps: Array(1_000_000).fill(0) }), /at most 500[^;]*$/],
    };
    for (const [name, [text]] of Object.entries(files)) writeFileSync(join(folder, `${name}.flow.json`), text);
    await server.ok('flow', { action: 'save', name: 'good', steps: stepsTo('good') });

    const { flows, invalid } = await server.ok('flow', { action: 'list' });
    assert.ok(flows.some(({ name }) => name === 'good'));
    for (const [name, [, reason]] of Object.entries(files)) {
      assert.match(invalid.find((file) => file.name === name).error, reason);
      await server.fails('invalid_file', 'flow', { action: 'export', name });
      await server.fails('invalid_file', 'run_flows', { names: [name] });
    }
  });

  it('is named when a folder has taken the place of a flow', async () => {
    const path = join(folder, 'taken.flow.json');
    mkdirSync(path);
    const { error } = await servers[0].fails('invalid_file', 'flow', {
      action: 'save',
      name: 'taken',
      steps: stepsTo(1),
    });
    assert.match(error, /a folder is where a file should be.*taken\.flow\.json.*ARC_MCP_FLOWS_DIR/);
    assert.ok(existsSync(path));
  });
});
