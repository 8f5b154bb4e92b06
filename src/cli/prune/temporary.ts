import { readlink, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ignore } from '../../core/errors.ts';
import { isRunning } from '../../core/processes.ts';
import { type Entry, entriesIn, HOUR_MS, isOlder, type Leftover } from './entries.ts';

/** The number is the id of the process that made the folder. Up to 0.6.0, only a profile's name had it. */
const FOLDER_NAME = /^(?:arc-control-profile|arc-control-replay|arc-capture)-(?:(\d+)-)?[A-Za-z\d]{6}$/;
const SOCKET_FILES = /^Singleton(?:Socket|Cookie)$/;

const targetOf = (folder: string, name: string) => readlink(join(folder, name)).catch(() => '');

async function isAbandoned(folder: Entry, ageMs: number): Promise<boolean> {
  const [, owner] = FOLDER_NAME.exec(folder.name) ?? [];
  if (!owner) return isOlder(folder, Math.max(ageMs, HOUR_MS));
  // A browser can outlive the server that started it.
  const [browser] = /\d+$/.exec(await targetOf(folder.path, 'SingletonLock')) ?? [];
  return ![owner, browser].some((pid) => pid && isRunning(Number(pid)));
}

/** Chromium keeps a profile's socket in a temporary folder of its own. Only one that holds nothing else counts. */
async function socketFolderOf(profile: string, temporary: string): Promise<string | undefined> {
  const named = dirname(await targetOf(profile, 'SingletonSocket'));
  if (named === '.' || (await realpath(dirname(named)).catch(ignore)) !== temporary) return undefined;
  const folder = join(temporary, basename(named));
  const entries = await entriesIn(folder);
  return entries.length > 0 && entries.every(({ name }) => SOCKET_FILES.test(name)) ? folder : undefined;
}

/** What processes that were killed left in the system's temporary folder. */
export async function temporaryLeftovers(ageMs: number): Promise<Leftover[]> {
  const temporary = await realpath(tmpdir()).catch(tmpdir);
  const found: Leftover[] = [];
  for (const folder of await entriesIn(temporary, FOLDER_NAME)) {
    if (!folder.stats.isDirectory() || !(await isAbandoned(folder, ageMs))) continue;
    const sockets = await socketFolderOf(folder.path, temporary);
    if (sockets) found.push({ kind: 'temporary', path: sockets });
    found.push({ kind: folder.name.includes('-profile-') ? 'profile' : 'temporary', path: folder.path });
  }
  return found;
}
