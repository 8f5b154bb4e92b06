import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { TOOLSETS } from '../../src/tools/registry.ts';
import { MAIN, serverEnv } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { installTool } from './install.ts';

describe("the MCP Inspector's command line, over stdio", () => {
  let inspector;
  before(async () => {
    inspector = await installTool('@modelcontextprotocol/inspector@2.12.0', 'mcp-inspector');
  });

  async function inspect(...args: string[]) {
    const env = Object.entries(serverEnv({ ARC_MCP_TOOLSETS: 'browser,testing,devtools' }));
    const settings = env.flatMap(([name, value]) => (value ? ['-e', `${name}=${value}`] : []));
    const { exitCode, stdout, all } = await inspector('--cli', process.execPath, MAIN, ...settings, ...args);
    assert.equal(exitCode, 0, all);
    return JSON.parse(stdout);
  }

  it('lists every tool, and finds their schemas portable', async () => {
    const { tools } = await inspect('--method', 'tools/list', '--strict');
    const names = (list) => list.map(({ name }) => name);
    assert.deepEqual(names(tools), names(TOOLSETS.flatMap((toolset) => toolset.tools)));
  });

  it('calls a tool', async (test) => {
    const site = await startSite();
    test.after(() => site.stop());
    const args = ['--tool-arg', `url=${site.page('<button>Inspected</button>')}`, 'snapshot=true'];
    const { content } = await inspect('--method', 'tools/call', '--tool-name', 'open_url', ...args);
    assert.match(content[0].text, /^\{"ok":true.*button Inspected/);
  });
});
