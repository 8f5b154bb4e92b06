import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { execa } from 'execa';
import { readSettings } from '../../../src/core/settings.ts';
import { assertServes, openHome } from '../../support/home.ts';
import { read } from '../../support/manual.ts';
import { copyCheckout } from '../checkout.ts';
import { block, inline, swap } from './examples.ts';
import { assertPrints } from './exchanges.ts';
import { openTerminal } from './terminal.ts';

const [demo, suite] = block('README.md', 'npm ci').split('\n');
const setup = block('README.md', 'main.js setup');
const setupOutput = block('docs/setup.md', 'Cursor is set up');
const [scripted, removal] = block('docs/setup.md', '--remove').split('\n');
const claude = inline('docs/setup.md', 'claude mcp add --scope');
const configuration = block('docs/setup.md', 'mcpServers');

function programAfterDashes(words: string[]) {
  const [command, ...args] = words.slice(words.indexOf('--') + 1);
  return { command, args };
}

describe('README.md and docs/setup.md, in a fresh copy', () => {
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

  it('sets up a client, and takes the entry out again', async () => {
    const home = openHome({ '.cursor/mcp.json': '{}' });
    const run = (command: string) => execa('/bin/sh', ['-c', command], { ...home.options, cwd: terminal.cwd });
    assertPrints((await run(`${setup} --browser chrome --yes`)).stdout, setupOutput);
    await run(scripted);
    await assertServes(home.entry('.claude.json'));
    await run(removal);
    assert.deepEqual([home.entry('.claude.json'), home.entry('.cursor/mcp.json')], [undefined, undefined]);
  });

  const commands = [
    ['claude', claude, programAfterDashes],
    ['codex', inline('docs/setup.md', 'codex mcp add arc-control'), programAfterDashes],
    ['code', inline('docs/setup.md', "code --add-mcp '"), ([, json]) => JSON.parse(json)],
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
    const entry = mcpServers['arc-control'];
    await assertServes(entry);
    assert.equal(readSettings(entry.env).browser, 'chrome');
  });

  it('links the command, whose doctor passes', async () => {
    await terminal.run(`npm_config_prefix='${terminal.prefix}' ${inline('docs/setup.md', 'npm link')}`);
    assert.match(await terminal.run(inline('SECURITY.md', 'arc-control-mcp doctor')), /Nothing failed/);
  });
});
