import type { Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { tolerateMissing } from '../../core/files.ts';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

export interface Entry {
  name: string;
  path: string;
  /** Of the entry itself, so a link is neither a file nor a folder. */
  stats: Stats;
}

export interface Leftover {
  kind: 'download' | 'profile' | 'temporary' | 'tabs' | 'hints' | 'half-written' | 'lock';
  path: string;
  /** For what cannot just be deleted. It gives false if a process has begun to use it. */
  remove?(): Promise<boolean>;
}

export const statsOf = (path: string) => lstat(path).catch(tolerateMissing);

export const isOlder = ({ stats }: Entry, ageMs: number) => Date.now() - stats.mtimeMs >= ageMs;

/** What this user owns in a folder. A link to a folder has no entries. */
export async function entriesIn(folder: string, wanted = /^/): Promise<Entry[]> {
  if (!(await statsOf(folder))?.isDirectory()) return [];
  const names = (await readdir(folder).catch(tolerateMissing)) ?? [];
  const entries: Entry[] = [];
  for (const name of names.filter((each) => wanted.test(each)).sort()) {
    const path = join(folder, name);
    const stats = await statsOf(path);
    if (stats && stats.uid === (process.getuid?.() ?? stats.uid)) entries.push({ name, path, stats });
  }
  return entries;
}

export async function bytesOf(path: string): Promise<number> {
  const stats = await statsOf(path);
  let bytes = stats?.isFile() ? stats.size : 0;
  for (const entry of await entriesIn(path)) bytes += await bytesOf(entry.path);
  return bytes;
}
