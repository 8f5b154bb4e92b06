import { setTimeout as pause } from 'node:timers/promises';
import { megabytesOf } from '../support/processes.ts';
import type { Bench } from './bench.ts';
import type { Contender } from './contenders/contender.ts';
import { playwright } from './contenders/playwright.ts';
import { median } from './measure.ts';
import { againstLimit, againstPeers, pick } from './report.ts';

/** What "idle" means here: this long after `tools/list`, with no browser yet. */
const IDLE_MS = 500;

async function startOnce(bench: Bench, contender: Contender) {
  const { startMs, pid, tools, stop } = await bench.spawn(contender);
  await pause(IDLE_MS);
  const megabytes = megabytesOf(pid);
  await stop();
  return { startMs, megabytes, characters: JSON.stringify(tools).length };
}

export async function startUp(bench: Bench) {
  const starts = Object.fromEntries(bench.contenders.map(({ name }) => [name, []]));
  for (let round = 0; round <= bench.repeats(7); round++) {
    for (const contender of bench.contenders) starts[contender.name].push(await startOnce(bench, contender));
  }
  // The first round only fills the file cache.
  const figures = (key: string) => pick(starts, (rounds) => median(rounds.slice(1).map((round) => round[key])));
  return [
    againstPeers('Spawn to `tools/list`, ms', figures('startMs'), 0.7, playwright.name),
    againstPeers('Idle memory, MB', figures('megabytes'), 0.8, playwright.name),
    againstLimit('`tools/list`, characters', figures('characters'), 32_000),
  ];
}
