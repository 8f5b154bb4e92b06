import { cp, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { makePrivateFolder, readText, readTextIfPresent } from '../../core/files.ts';
import type { Settings } from '../../core/settings.ts';
import { lastingMainPath } from '../launch.ts';

const NPX_CACHE = /^(.*[\\/]_npx[\\/][^\\/]+)[\\/](.+)$/;

export interface Program {
  main: string;
  /** Present if the program has to be copied before `main` can be started. */
  copy?: { from: string; to: string };
}

/** npm may empty the cache that npx runs a package from, so a client is given a copy in the state folder. */
export async function locateProgram({ stateDir }: Settings): Promise<Program> {
  const started = lastingMainPath();
  if (!NPX_CACHE.test(started)) return { main: started };
  // For a folder, the cache holds only a link.
  const real = createRequire(import.meta.url).resolve(started);
  const [, from, inside] = NPX_CACHE.exec(real) ?? [];
  if (!from || !inside) return { main: real };

  const to = join(stateDir, 'program');
  const main = join(to, inside);
  // It imports the other files by names that hold a hash of their content.
  const isCurrent = (await readTextIfPresent(main)) === (await readText(real));
  return isCurrent ? { main } : { main, copy: { from, to } };
}

export async function copyProgram({ from, to }: NonNullable<Program['copy']>): Promise<void> {
  const draft = `${to}.draft`;
  await rm(draft, { recursive: true, force: true });
  await makePrivateFolder(draft);
  await cp(from, draft, { recursive: true, verbatimSymlinks: true });
  await rm(to, { recursive: true, force: true });
  await rename(draft, to);
}
