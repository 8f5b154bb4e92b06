import { mkdtemp, readdir, readlink, rm, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isRunning } from '../../core/processes.ts';

const PROFILE_PREFIX = 'arc-control-profile-';
const SOCKET = 'SingletonSocket';

export function makeThrowAwayProfile(): Promise<string> {
  return mkdtemp(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`));
}

/** Chromium keeps a profile's socket in a temporary folder of its own, which it leaves behind when it is killed. */
export async function removeSocketFolder(profile: string): Promise<void> {
  const folder = dirname(await readlink(join(profile, SOCKET)));
  for (const name of [SOCKET, 'SingletonCookie']) await rm(join(folder, name), { force: true });
  await rmdir(folder);
}

export function removeProfile(profile: string): Promise<void> {
  return rm(profile, { recursive: true, force: true, maxRetries: 3 });
}

/** A server that was killed could not remove its profile. */
export async function removeAbandonedProfiles(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const pid = name.startsWith(PROFILE_PREFIX) ? Number.parseInt(name.slice(PROFILE_PREFIX.length), 10) : 0;
    if (pid && !isRunning(pid)) await removeProfile(join(tmpdir(), name));
  }
}
