import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ignore, messageOf, ToolError } from './errors.ts';

/** Every process that shares a lock must agree on this. */
const LOCK_STALE_MS = 5_000;

export function isMissingFile(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENOENT';
}

export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

/** UTF-8 text, less any byte order mark. */
export async function readText(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path));
}

export async function readTextIfPresent(path: string): Promise<string | undefined> {
  return readText(path).catch((error: unknown) => {
    if (isMissingFile(error)) return undefined;
    throw error;
  });
}

function commonMistakeAt(text: string, offset: number): string | undefined {
  const [before, rest] = [text.slice(0, offset), text.slice(offset)];
  if (/^\/[/*]/.test(rest)) return 'JSON allows no comments';
  return before.trimEnd().endsWith(',') && /^[\]}]/.test(rest) ? 'remove the comma before this bracket' : undefined;
}

/** Parses JSON that a person may have written; a mistake is `invalid_file`, with its line and column. */
export async function parseJson(text: string, fileName: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch (error) {
    // JSON.parse names no place for most mistakes on Node 20.
    const { parse, printParseErrorCode } = await import('jsonc-parser');
    const mistakes: import('jsonc-parser').ParseError[] = [];
    parse(text, mistakes, { disallowComments: true });
    const [first] = mistakes;
    const lines = text.slice(0, first?.offset).split('\n');
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    const reason = first ? (commonMistakeAt(text, first.offset) ?? printParseErrorCode(first.error)) : messageOf(error);
    throw new ToolError('invalid_file', `${fileName} is not valid JSON at ${place}: ${reason}.`);
  }
}

/** Writes an owner-only file so that a reader, or a crash, sees the old content or the new and never a part. */
export async function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await makePrivateFolder(dirname(path));
  await writeFileAtomic(path, Buffer.from(content), { mode, fsync: false });
}

interface Lock {
  release(): Promise<void>;
}

/** Takes the cross-process lock for `path`, waiting for its holder to release it or to go stale. */
export async function acquireLock(path: string): Promise<Lock> {
  const { default: lockfile } = await import('proper-lockfile');
  await makePrivateFolder(dirname(path));
  let compromised = false;
  const unlock = await lockfile.lock(path, {
    realpath: false,
    stale: LOCK_STALE_MS,
    retries: { retries: 400, minTimeout: 4, maxTimeout: 40, factor: 1.3, randomize: true },
    onCompromised: () => {
      compromised = true;
    },
  });
  let lastSeenRunning = Date.now();
  const wasPaused = () => Date.now() - lastSeenRunning > LOCK_STALE_MS / 2;
  const heartbeat = setInterval(() => {
    if (!wasPaused()) lastSeenRunning = Date.now();
  }, 250).unref();

  return {
    async release() {
      clearInterval(heartbeat);
      // After a pause the lock may be another process's. The library needs a moment to notice, and then keeps it.
      if (wasPaused()) await new Promise((resolve) => setTimeout(resolve, 100));
      if (!compromised) await unlock().catch(ignore);
    },
  };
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
    throw error;
  } finally {
    await draft.close();
  }
}

/** Replaces a file that processes share, losing no change of any. `rewrite` reads the file, and may be run again. */
export async function rewriteShared(path: string, rewrite: () => Promise<string>): Promise<void> {
  for (let isWritten = false; !isWritten; ) {
    const lock = await acquireLock(path);
    isWritten = await tryRewrite(path, rewrite).finally(lock.release);
  }
}
