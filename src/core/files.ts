import { mkdir, open, readdir, readFile, rename, rm, stat, utimes } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from './deadline.ts';
import { ignore } from './errors.ts';

/** Every process that shares a lock must agree on this. */
const LOCK_STALE_MS = 5_000;
const LOCK_WAIT_MS = 15_000;
/** The library dates a new lock up to a second ahead, to learn how precise the file system's times are. */
const LOCK_MAX_AHEAD_MS = 2_000;

export function isMissingFile(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENOENT';
}

/** For `.catch`: turns a missing file into `undefined` and rethrows the rest. */
export function tolerateMissing(error: unknown): undefined {
  if (isMissingFile(error)) return undefined;
  throw error;
}

export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

/** UTF-8 text, less any byte order mark. */
export async function readText(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path).catch(rethrowWithPath(path)));
}

export function readTextIfPresent(path: string): Promise<string | undefined> {
  return readText(path).catch(tolerateMissing);
}

/** For `.catch`: the error of a read, a write or a wait for a lock names no path by itself. */
export function rethrowWithPath(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw Object.assign(error, { path });
  };
}

/** Writes an owner-only file so that a reader, or a crash, sees the old content or the new and never a part. */
export async function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await makePrivateFolder(dirname(path));
  await writeFileAtomic(path, Buffer.from(content), { mode, fsync: false }).catch(rethrowWithPath(path));
}

interface Lock {
  release(): Promise<void>;
}

/** After the clock was set back, a dead process's lock would not go stale until the clock had caught up. */
async function expireIfInFuture(lockPath: string): Promise<void> {
  const found = await stat(lockPath).catch(ignore);
  if (found && found.mtimeMs > Date.now() + LOCK_MAX_AHEAD_MS) await utimes(lockPath, 0, 0).catch(ignore);
}

/** The library's own retries would also repeat an attempt that cannot succeed, as in a read-only folder. */
async function waitForLock(path: string, onCompromised: () => void): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  const deadline = new Deadline(LOCK_WAIT_MS);
  for (;;) {
    try {
      return await lockfile.lock(path, { realpath: false, stale: LOCK_STALE_MS, onCompromised });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED' || deadline.expired) throw error;
    }
    await expireIfInFuture(`${path}.lock`);
    // A random pause keeps the waiting processes from trying in step.
    await deadline.sleep(4 + Math.random() * 30);
  }
}

/** Takes the cross-process lock for `path`, waiting for its holder to release it or to go stale. */
export async function acquireLock(path: string): Promise<Lock> {
  await makePrivateFolder(dirname(path));
  let compromised = false;
  const unlock = await waitForLock(path, () => {
    compromised = true;
  }).catch(rethrowWithPath(path));
  let lastSeenRunning = Date.now();
  const wasPaused = () => Date.now() - lastSeenRunning > LOCK_STALE_MS / 2;
  const heartbeat = setInterval(() => {
    if (!wasPaused()) lastSeenRunning = Date.now();
  }, 250).unref();

  return {
    async release() {
      clearInterval(heartbeat);
      // After a pause the lock may be another process's. The library needs a moment to notice, and then keeps it.
      if (wasPaused()) await sleep(100);
      if (!compromised) await unlock().catch(ignore);
    },
  };
}

export async function withLock<Value>(path: string, work: () => Promise<Value>): Promise<Value> {
  const lock = await acquireLock(path);
  try {
    return await work();
  } finally {
    await lock.release();
  }
}

/**
 * A process that is paused loses its lock, and must not write outdated content when it resumes. So each writer creates
 * a draft and deletes all other drafts before it reads. A writer that lost the lock then has no draft to rename.
 */
async function tryRewrite(path: string, rewrite: () => Promise<string>): Promise<boolean> {
  const folder = dirname(path);
  const prefix = `${basename(path)}.draft-`;
  const ownName = `${prefix}${crypto.randomUUID()}`;
  const draft = await open(join(folder, ownName), 'wx', 0o600);
  try {
    for (const name of await readdir(folder)) {
      if (name.startsWith(prefix) && name !== ownName) await rm(join(folder, name), { force: true });
    }
    await draft.writeFile(await rewrite());
    await rename(join(folder, ownName), path);
    return true;
  } catch (error) {
    if (isMissingFile(error)) return false;
    await rm(join(folder, ownName), { force: true }).catch(ignore);
    throw error;
  } finally {
    await draft.close();
  }
}

/** Replaces a file that processes share, losing no change of any. `rewrite` reads the file, and may be run again. */
export async function rewriteShared(path: string, rewrite: () => Promise<string>): Promise<void> {
  const attempt = () => tryRewrite(path, rewrite).catch(rethrowWithPath(path));
  let isWritten = false;
  while (!isWritten) isWritten = await withLock(path, attempt);
}

async function versionOf(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(ignore);
  return found && `${found.ino} ${found.size} ${found.mtimeMs}`;
}

/**
 * Runs `change` only if the file is still the one that `check` saw, and otherwise checks again. `check` throws to
 * refuse. It runs outside the lock, since it may wait for a person's answer.
 */
export async function checkThenChange<Value>(path: string, check: () => Promise<void>, change: () => Promise<Value>) {
  for (;;) {
    const checked = await versionOf(path);
    await check();
    const lock = await acquireLock(path);
    try {
      if (checked === (await versionOf(path))) return await change();
    } finally {
      await lock.release();
    }
  }
}
