import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';
import { execa } from 'execa';
import { assertServes, openHome } from '../support/home.ts';
import { MAIN } from '../support/server.ts';
import { deadOrigin } from '../support/site.ts';
import { installFromNpm } from './servers/install.ts';

/** `entryIn` gives the entry as the client itself has stored it. */
const CLIENTS = {
  'claude-code': {
    command: 'claude',
    from: ['@anthropic-ai/claude-code', '2.1.358'],
    // Its link in .bin works only after an install script, and none is run.
    installed: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
    entryIn: (home) => home.entry('.claude.json'),
  },
  codex: {
    command: 'codex',
    from: ['@openai/codex', '0.177.4'],
    installed: '.bin/codex',
    entryIn: async (_, run) => JSON.parse((await run('get', 'arc-control', '--json')).stdout).transport,
  },
};

describe("setup with a client's real command", () => {
  for (const [client, { command, from, installed, entryIn }] of Object.entries(CLIENTS)) {
    it(`adds the server to ${client} beside another, changes nothing the second time, and removes it`, async () => {
      const folder = await installFromNpm(...from);
      // Whatever a client would send out ends at a closed port on loopback.
      const proxy = await deadOrigin();
      const env = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
      const home = openHome({}, { env });
      const program = join(dirname(home.node), command);
      symlinkSync(join(folder, 'node_modules', installed), program);
      const run = (...args) =>
        execa(program, ['mcp', ...args], { ...home.options, cwd: home.path(''), stdin: 'ignore' });
      const setup = async (flags = '') => {
        const { exitCode, all } = await home.setup(`--client ${client} --yes ${flags}`.trim());
        assert.equal(exitCode, 0, all);
        return all;
      };
      await run('add', 'other', '--', home.node, '--version');

      await setup();
      const entry = await entryIn(home, run);
      assert.deepEqual([entry.command, entry.args, entry.env.ARC_MCP_REPLIES], [home.node, [MAIN], 'brief']);
      await assertServes(entry);
      assert.match(await setup(), /is up to date/);
      assert.deepEqual(await entryIn(home, run), entry);

      await setup('--remove');
      const { stdout } = await run('list');
      assert.match(stdout, /other/);
      assert.doesNotMatch(stdout, /arc-control/);
    });
  }
});
