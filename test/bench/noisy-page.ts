import assert from 'node:assert/strict';
import { childrenOf, megabytesOf } from '../support/processes.ts';
import { eventually } from '../support/wait.ts';
import type { Bench } from './bench.ts';
import { earlyAndLate, MAX_GROWTH, MEGABYTE, memoryOf, probed } from './memory.ts';
import { growth } from './report.ts';

const REQUESTS_PER_SECOND = 50;
/** A recorder is full after the first minute. The browser's records of requests are then purged every 100 s. */
const READ_AT_SECONDS = [90, 290];

const pageThatCalls = (url: string) => `<script>
  var sent = 0;
  setInterval(async () => {
    const id = ++sent;
    for (let line = 0; line < 10; line++) console.log('Event', id, line, { items: Array(100).fill(id) });
    await (await fetch('${url}?id=' + id, { method: 'POST', body: 'x'.repeat(500) })).text();
  }, ${1_000 / REQUESTS_PER_SECOND});
</script>`;

const megabytesBelow = (pid: number): number =>
  childrenOf(pid).reduce((total, child) => total + megabytesOf(child) + megabytesBelow(child), 0);

/** A page that logs 500 objects and sends 50 requests a second, while its traffic is recorded for a bug file. */
export function noisyPage(bench: Bench) {
  return bench.with(probed({ ARC_MCP_TOOLSETS: 'browser,testing' }), async ({ visit, inspector, call, pid }) => {
    await visit(bench.site.page(pageThatCalls(bench.site.file('y'.repeat(2_000), 'text/plain'))));
    const readings = [];
    for (const seconds of READ_AT_SECONDS) {
      const isDue = `new Promise((resolve) => setTimeout(() => resolve(sent >= ${seconds * REQUESTS_PER_SECOND}), 500))`;
      await eventually(() => inspector.read(isDue), seconds * 5_000);
      const page = (await inspector.retainedBytes()) / MEGABYTE;
      readings.push({ ...(await memoryOf(pid)), page, browser: megabytesBelow(pid) });
      const { total, dropped } = JSON.parse(await call('console_messages', { limit: 1 }));
      const requests = JSON.parse(await call('network_requests', { limit: 1, include_query: true }));
      assert.ok(requests.total + requests.dropped >= seconds * REQUESTS_PER_SECOND * 0.999, 'Requests went unheard.');
      assert.ok(total + dropped >= seconds * REQUESTS_PER_SECOND * 10, 'The server did not hear every message.');
    }
    const row = (measure: string, key: string, maximum?: number) =>
      growth(
        `A noisy page at ${READ_AT_SECONDS.join(' and ')} s: ${measure}, MB`,
        earlyAndLate(readings, key),
        maximum,
      );
    return [
      row('memory that the server keeps', 'server', MAX_GROWTH),
      row('script memory that the page keeps', 'page', MAX_GROWTH),
      row('peak resident memory of the server', 'resident'),
      row("resident memory of the browser's processes", 'browser', MAX_GROWTH),
    ];
  });
}
