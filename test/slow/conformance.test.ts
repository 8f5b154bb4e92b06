import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { after, before, describe, it } from 'node:test';
import { bearer, startDaemon } from '../support/daemon.ts';
import { installTool } from './install.ts';

const TOKEN = 'a-token-for-tests';
/** The others need the suite's own fixture tools, or capabilities that are not declared. */
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'prompts-list',
  'resources-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

/** The suite cannot send a token. This adds one and changes nothing else, so Host and Origin are the suite's. */
async function startRelay(target: string) {
  const relay = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...bearer(TOKEN) } };
    const onward = request(target, options, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    onward.on('error', () => outgoing.destroy());
    outgoing.on('close', () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return relay;
}

describe('the official conformance suite, over HTTP', () => {
  let conformance;
  let daemon;
  let relay;
  before(async () => {
    // Later versions need Node 22.
    conformance = await installTool('@modelcontextprotocol/conformance@0.1.13', 'conformance');
    daemon = await startDaemon({ ARC_MCP_TOKEN: TOKEN });
    relay = await startRelay(daemon.url);
  });
  after(async () => {
    relay?.close();
    await daemon?.stop();
  });

  for (const scenario of SCENARIOS) {
    it(scenario, async () => {
      const url = `http://127.0.0.1:${relay.address().port}/mcp`;
      const { exitCode, all } = await conformance('server', '--url', url, '--scenario', scenario);
      assert.equal(exitCode, 0, all);
      assert.match(all, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
    });
  }
});
