import assert from 'node:assert/strict';
import { bearer, INITIALIZE, post, startDaemon } from '../support/daemon.ts';
import { eventually } from '../support/wait.ts';
import type { Bench } from './bench.ts';
import { earlyAndLate, MAX_GROWTH, memoryOf, PROBE_ENV } from './memory.ts';
import { growth } from './report.ts';

const TOKEN = 'a-token-for-the-benchmark';
const BUSY_PAGE = `<script>
  for (let line = 0; line < 1000; line++) console.log(line, 'x'.repeat(500));
  for (let id = 0; id < 20; id++) fetch('/abandoned?' + id).then((response) => response.text());
</script>`;

type Daemon = Awaited<ReturnType<typeof startDaemon>>;

/** Starts a session, makes one call, and never comes back. Gives the call's result. */
async function callAndLeave({ url }: Daemon, name: string, args = {}) {
  const { headers } = await post(url, INITIALIZE, bearer(TOKEN));
  const inSession = { ...bearer(TOKEN), 'mcp-session-id': headers['mcp-session-id'] };
  const { body } = await post(url, { method: 'tools/call', params: { name, arguments: args } }, inSession);
  const result = JSON.parse(JSON.parse(/^data: (.+)$/m.exec(body)[1]).result.content[0].text);
  assert.ok(result.ok, body);
  return result;
}

/** Reads the daemon's memory at each count of sessions. `abandon` is given the number to add, and the new count. */
async function measure(what: string, counts: number[], idleSeconds: number, abandon) {
  const env = { ...PROBE_ENV, ARC_MCP_TOKEN: TOKEN, ARC_MCP_TOOLSETS: 'browser,testing' };
  const daemon = await startDaemon(env, ['--idle-timeout', String(idleSeconds)]);
  const readings = [];
  try {
    for (const [index, count] of counts.entries()) {
      await abandon(daemon, count - (counts[index - 1] ?? 0), count);
      readings.push(await memoryOf(daemon.pid));
    }
  } finally {
    await daemon.stop();
  }
  const when = `${counts.map((count) => count.toLocaleString('en')).join(' and ')} ${what}`;
  return [
    growth(`${when}: memory that the daemon keeps, MB`, earlyAndLate(readings, 'server'), MAX_GROWTH),
    growth(`${when}: peak resident memory of the daemon, MB`, earlyAndLate(readings, 'resident'), MAX_GROWTH),
  ];
}

/**
 * None of these is idle long enough to expire, so each ends by being evicted. V8 takes some thousands of them to
 * settle on the size of its heap, and the first reading comes after that.
 */
export function abandonedSessions() {
  return measure('abandoned sessions', [12_000, 60_000], 3_600, async (daemon: Daemon, more: number) => {
    for (let done = 0; done < more; done++) await callAndLeave(daemon, 'list_tabs');
  });
}

/** Each of these expires, and leaves a tab open that has logged and fetched much. */
export function abandonedTabs({ site }: Bench) {
  site.file('y'.repeat(50_000), 'text/plain', { path: '/abandoned' });
  const url = site.page(BUSY_PAGE);
  return measure('abandoned sessions with a tab', [10, 40], 1, async (daemon: Daemon, more: number, count: number) => {
    for (let done = 0; done < more; done++) await callAndLeave(daemon, 'open_url', { url });
    const { call } = await daemon.connect();
    await eventually(async () => (await call('arc_status')).staleTabCount === count);
  });
}
