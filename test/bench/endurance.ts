import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../support/wait.ts';
import type { Bench, RunningServer } from './bench.ts';
import type { Contender } from './contenders/contender.ts';
import { ours } from './contenders/ours.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { freshText, median } from './measure.ts';
import { growth } from './report.ts';

const CALLS = 5_000;
const CALLS_PER_BLOCK = 1_000;
const MAX_GROWTH = 1.1;
const MEGABYTE = 2 ** 20;

const probed: Contender = {
  ...ours,
  command(...places) {
    const { args, ...rest } = ours.command(...places);
    return { ...rest, args: ['--expose-gc', `--import=${new URL('heap-probe.js', import.meta.url)}`, ...args] };
  },
};

async function memoryOf({ pid, folder, inspector }: RunningServer) {
  const file = join(folder, 'memory.json');
  await rm(file, { force: true });
  process.kill(pid, 'SIGUSR2');
  const { heapUsed, external, rss } = JSON.parse(await eventually(() => readFile(file, 'utf8').catch(() => '')));
  const page = await inspector.retainedBytes();
  return { server: (heapUsed + external) / MEGABYTE, resident: rss / MEGABYTE, page: page / MEGABYTE };
}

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

export function endurance(bench: Bench) {
  return bench.with(probed, async (server) => {
    await server.visit(bench.site.page(COUNTER_PAGE));
    const blocks = [];
    while (blocks.length < CALLS / CALLS_PER_BLOCK)
      blocks.push({ ms: await runBlock(server), ...(await memoryOf(server)) });
    const figures = (key: string) => ({ 'At 1,000 calls': blocks[0][key], 'At 5,000 calls': blocks.at(-1)[key] });
    return [
      growth('Memory that the server keeps, MB', figures('server'), MAX_GROWTH),
      growth('Script memory that the page keeps, MB', figures('page'), MAX_GROWTH),
      growth('Resident memory of the server, MB', figures('resident')),
      growth('Fill, click, snapshot and script, ms', figures('ms')),
    ];
  });
}
