import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { startServer, tempFolder } from '../../support/server.ts';

/** Listing tools touches no browser, so none is needed. */
async function offerOf(test, env) {
  const server = await startServer({ ARC_MCP_OSASCRIPT: join(tempFolder(), 'absent'), ...env });
  test.after(() => server.stop());
  const { tools } = await server.client.listTools();
  const text = JSON.stringify([server.client.getInstructions(), tools]);
  return { server, text, tool: (name) => tools.find((tool) => tool.name === name) };
}

describe('what a client is told of the browser', () => {
  it('names the one in use, and leaves out spaces where it has none', async (test) => {
    const { server, text, tool } = await offerOf(test, { ARC_MCP_BROWSER: 'brave' });
    assert.match(server.client.getInstructions(), /^Works in Brave Browser,/);
    for (const name of ['arc_status', 'list_tabs', 'open_url']) assert.match(tool(name).description, /Brave Browser/);
    assert.doesNotMatch(text, /\bArc\b|little_arc|"space"|_spaces?"/);
    for (const [name, args] of [['list_spaces'], ['open_url', { url: 'about:blank', space: 'Work' }]]) {
      assert.match((await server.fails('unsupported', name, args)).error, /^Brave Browser has no spaces/);
    }
  });

  it("keeps spaces for an app in Arc's place, whose name stays text", async (test) => {
    const { tool } = await offerOf(test, { ARC_MCP_BROWSER: 'arc', ARC_MCP_APP: "Arc $& $' Mod" });
    assert.ok(tool('list_spaces').description.includes("if Arc $& $' Mod has any"));
    assert.ok(tool('open_url').inputSchema.properties.little_arc);
  });
});
