import assert from 'node:assert/strict';
import { abandonedSessions, abandonedTabs } from './abandoned-sessions.ts';
import type { Bench, RunningServer } from './bench.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { freshText, median } from './measure.ts';
import { earlyAndLate, MAX_GROWTH, MEGABYTE, memoryOf, probed } from './memory.ts';
import { noisyPage } from './noisy-page.ts';
import { growth } from './report.ts';

const CALLS = 5_000;
const CALLS_PER_BLOCK = 1_000;

/** Rounds of four calls, each round checked against the page. Gives the median time of a round. */
async function runBlock({ jobs, call, inspector }: RunningServer) {
  let count = await inspector.read('Number(count.textContent)');
  const times: number[] = [];
  for (let calls = 0; calls < CALLS_PER_BLOCK; calls += 4) {
    const text = freshText();
    const start = performance.now();
    await jobs.fill('#name', text);
    await jobs.click('#add');
    const replies = [await call('snapshot'), await jobs.evaluate('document.querySelector("#name").value')];
    times.push(performance.now() - start);
    for (const reply of replies) assert.ok(reply.includes(text), `${text} is not in: ${reply}`);
    await inspector.expect('[Number(count.textContent), document.querySelector("#name").value]', [++count, text]);
  }
  return median(times);
}

function manyCalls(bench: Bench) {
  return bench.with(probed(), async (server) => {
    await server.visit(bench.site.page(COUNTER_PAGE));
    const blocks = [];
    while (blocks.length < CALLS / CALLS_PER_BLOCK) {
      const ms = await runBlock(server);
      blocks.push({ ms, ...(await memoryOf(server.pid)), page: (await server.inspector.retainedBytes()) / MEGABYTE });
    }
    const row = (measure: string, key: string, maximum?: number) =>
      growth(`1,000 and 5,000 calls: ${measure}`, earlyAndLate(blocks, key), maximum);
    return [
      row('memory that the server keeps, MB', 'server', MAX_GROWTH),
      row('script memory that the page keeps, MB', 'page', MAX_GROWTH),
      row('peak resident memory of the server, MB', 'resident'),
      row('fill, click, snapshot and script, ms', 'ms'),
    ];
  });
}

export async function endurance(bench: Bench) {
  const rows = [];
  for (const run of [manyCalls, noisyPage, abandonedSessions, abandonedTabs]) rows.push(...(await run(bench)));
  return rows;
}
