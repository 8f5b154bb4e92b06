import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../support/wait.ts';
import type { Bench, Player } from './bench.ts';
import type { Contender } from './contenders/contender.ts';
import { ours } from './contenders/ours.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { freshText, median } from './measure.ts';
import { growth } from './report.ts';

const CALLS = 5_000;
const LAP = 1_000;
const MAX_GROWTH = 1.1;
const MEGABYTE = 2 ** 20;

const probed: Contender = {
  ...ours,
  command(...places) {
    const { args, ...rest } = ours.command(...places);
    return { ...rest, args: ['--expose-gc', `--import=${new URL('heap-probe.js', import.meta.url)}`, ...args] };
  },
};

async function memoryOf({ pid, folder, witness }: Player) {
  const file = join(folder, 'memory.json');
  await rm(file, { force: true });
  process.kill(pid, 'SIGUSR2');
  const { heapUsed, external, rss } = JSON.parse(await eventually(() => readFile(file, 'utf8').catch(() => '')));
  const page = await witness.retainedBytes();
  return { server: (heapUsed + external) / MEGABYTE, resident: rss / MEGABYTE, page: page / MEGABYTE };
}

/** Rounds of four calls, each round checked against the page. Gives the median time of a round. */
async function runLap({ jobs, call, witness }: Player) {
  let count = await witness.read('Number(count.textContent)');
  const times: number[] = [];
  for (let calls = 0; calls < LAP; calls += 4) {
    const text = freshText();
    const start = performance.now();
    await jobs.fill('#name', text);
    await jobs.click('#add');
    const replies = [await call('snapshot'), await jobs.evaluate('document.querySelector("#name").value')];
    times.push(performance.now() - start);
    for (const reply of replies) assert.ok(reply.includes(text), `${text} is not in: ${reply}`);
    await witness.expect('[Number(count.textContent), document.querySelector("#name").value]', [++count, text]);
  }
  return median(times);
}

export function endurance(bench: Bench) {
  return bench.with(probed, async (player) => {
    await player.visit(bench.site.page(COUNTER_PAGE));
    const laps = [];
    while (laps.length < CALLS / LAP) laps.push({ ms: await runLap(player), ...(await memoryOf(player)) });
    const figures = (key: string) => ({ 'At 1,000 calls': laps[0][key], 'At 5,000 calls': laps.at(-1)[key] });
    return [
      growth('Memory that the server keeps, MB', figures('server'), MAX_GROWTH),
      growth('Script memory that the page keeps, MB', figures('page'), MAX_GROWTH),
      growth('Resident memory of the server, MB', figures('resident')),
      growth('Fill, click, snapshot and script, ms', figures('ms')),
    ];
  });
}
