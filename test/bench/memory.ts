import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import type { Contender } from './contenders/contender.ts';
import { ours } from './contenders/ours.ts';

export const MEGABYTE = 2 ** 20;
/** Memory counts as flat if it grows by no more than this. */
export const MAX_GROWTH = 1.1;

const MEMORY_FILE = join(tempFolder(), 'memory.json');

/** With this environment, a server answers `memoryOf`. */
export const PROBE_ENV = {
  NODE_OPTIONS: `--expose-gc --import=${new URL('heap-probe.js', import.meta.url)}`,
  MEMORY_FILE,
};

export function probed(settings = {}): Contender {
  return {
    ...ours,
    command(...places) {
      const { env, ...rest } = ours.command(...places);
      return { ...rest, env: { ...env, ...PROBE_ENV, ...settings } };
    },
  };
}

/** In MB: what the server keeps after garbage collection, and the most that it has had resident since the last reading. */
export async function memoryOf(pid: number) {
  await rm(MEMORY_FILE, { force: true });
  process.kill(pid, 'SIGUSR2');
  const report = await eventually(() => readFile(MEMORY_FILE, 'utf8').catch(() => ''));
  const { heapUsed, external, peakRss } = JSON.parse(report);
  return { server: (heapUsed + external) / MEGABYTE, resident: peakRss / MEGABYTE };
}

/** One figure of the first and of the last of several readings. */
export const earlyAndLate = (readings, key: string) => ({ Early: readings[0][key], Late: readings.at(-1)[key] });
