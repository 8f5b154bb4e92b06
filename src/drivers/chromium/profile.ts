import { mkdir, mkdtemp, readdir, readlink, rm, rmdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isRunning } from '../../core/processes.ts';

const PROFILE_PREFIX = 'arc-control-profile-';
const SOCKET = 'SingletonSocket';

/** Offering to save what was typed costs a quarter of a sign-in, and nothing in this profile is kept. */
const THROW_AWAY_PREFERENCES = {
  credentials_enable_service: false,
  profile: { password_manager_leak_detection: false },
  autofill: { profile_enabled: false, credit_card_enabled: false },
};

export async function makeThrowAwayProfile(): Promise<string> {
  const profile = await mkdtemp(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`));
  await mkdir(join(profile, 'Default'));
  await writeFile(join(profile, 'Default/Preferences'), JSON.stringify(THROW_AWAY_PREFERENCES));
  return profile;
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
