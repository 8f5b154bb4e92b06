import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { read } from '../../support/manual.ts';
import { serverEnv, tempFolder } from '../../support/server.ts';
import { copyCheckout } from '../checkout.ts';
import { block, inline, swap } from './examples.ts';
import { openTerminal } from './terminal.ts';

const [demo, suite] = block('README.md', 'npm ci').split('\n');
const claude = block('README.md', 'claude mcp add');
const configuration = block('README.md', 'mcpServers');

/** Starts the server as a client would: from another folder. */
async function assertServes({ command, args }) {
  const client = new Client({ name: 'test', version: '0' });
  await client.connect(new StdioClientTransport({ command, args, env: serverEnv(), cwd: tempFolder() }));
  try {
    const { content } = await client.callTool({ name: 'arc_status', arguments: {} });
    assert.equal(JSON.parse(content[0].text).ok, true);
  } finally {
    await client.close();
  }
}

function programAfterDashes(words: string[]) {
  const [command, ...args] = words.slice(words.indexOf('--') + 1);
  return { command, args };
}

describe('README.md, in a fresh copy', () => {
  let terminal;
  let printed;
  before(async () => {
    terminal = openTerminal({ cwd: await copyCheckout(), isLinked: false });
    printed = await terminal.run(demo);
  });

  it('installs, and signs up in the demo', () => {
    assert.match(printed, /^< .*Welcome, Ada Lovelace\. Your plan is Team\./m);
  });

  it('gives the test command that CI runs', () => {
    assert.ok(read('.ci/run').split('\n').includes(suite));
  });

  const commands = [
    ['claude', claude, programAfterDashes],
    ['codex', inline('README.md', 'codex mcp add'), programAfterDashes],
    ['code', inline('README.md', 'code --add-mcp'), ([, json]) => JSON.parse(json)],
  ];
  for (const [program, command, serverIn] of commands) {
    it(`hands ${program} a server that starts`, async () => {
      const lastArguments = terminal.record(program);
      await terminal.run(command);
      await assertServes(serverIn(lastArguments()));
    });
  }

  it('has a configuration whose server starts', async () => {
    const { mcpServers } = JSON.parse(swap(configuration, '/path/to/arc-control-mcp', terminal.cwd));
    await assertServes(mcpServers['arc-control']);
  });

  it('links the command, whose doctor passes', async () => {
    await terminal.run(`npm_config_prefix='${terminal.prefix}' ${inline('README.md', 'npm link')}`);
    assert.match(await terminal.run(inline('README.md', 'arc-control-mcp doctor')), /Nothing failed/);
  });
});
