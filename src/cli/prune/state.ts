import { readdir, realpath, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { ignore } from '../../core/errors.ts';
import { readTextIfPresent, withLock } from '../../core/files.ts';
import type { Settings } from '../../core/settings.ts';
import { tryParseJson, UUID } from '../../core/text.ts';
import { pathOfRunHints } from '../../flows/hints.ts';
import { RUN_ID } from '../../flows/runs/store.ts';
import { holdsOnlyEndedSessions } from '../../session/ownership-file.ts';
import { DAY_MS, type Entry, entriesIn, HOUR_MS, isOlder, type Leftover, statsOf } from './entries.ts';

/** The names of what the product writes, and so of what can have a lock or a draft beside it. */
const STATE_FILES = /^(?:.+\.tabs\.json|runs)$/;
const DIALECT_FILES = /^(?:window|turns|safari-[\da-f]+)\.json$/;
const RUN_FILES = /^(?:run\.json|cancel|\d+[\w.-]*\.(?:json|image|pictures|bug|no-bug))$/;
const HINT_FILES = /^[\da-f]+\.json$/;
/** The product cannot make these again. */
const USER_FILES = /^(?:token|bug-key\.(?:pem|pub)|.+\.(?:flow|environment)\.json)$/;
/** The endings that proper-lockfile, `rewriteShared` and write-file-atomic add. */
const LOCK_OR_DRAFT = /^(.+)\.(lock|draft-[\da-f-]{36}|\d{5,10})$/;
/** Chromium's names for a download that has not ended, or that the server has not renamed yet. */
const UNFINISHED_DOWNLOAD = new RegExp(`\\.crdownload$|^${UUID.source}$`);
const SAVED_FLOW_HINTS_MS = 90 * DAY_MS;

const textIn = async (path: string) => (await readTextIfPresent(path)) ?? '';
const leftoversOf = (kind: Leftover['kind'], entries: Entry[]) => entries.map(({ path }): Leftover => ({ kind, path }));
const filesIn = async (folder: string, wanted?: RegExp) =>
  (await entriesIn(folder, wanted)).filter(({ stats }) => stats.isFile());
const foldersIn = async (folder: string, wanted?: RegExp) =>
  (await entriesIn(folder, wanted)).filter(({ stats }) => stats.isDirectory());

async function isSameFolder(first: string, second: string): Promise<boolean> {
  const [a, b] = await Promise.all([first, second].map((path) => stat(path).catch(ignore)));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

async function downloads(folder: string, flowsDir: string, ageMs: number): Promise<Leftover[]> {
  // With the home folder as the state folder, a disk that ignores case makes this the person's own Downloads.
  for (const other of [join(homedir(), 'Downloads'), flowsDir]) if (await isSameFolder(folder, other)) return [];
  const isOld = (file: Entry) => isOlder(file, UNFINISHED_DOWNLOAD.test(file.name) ? Math.max(ageMs, HOUR_MS) : ageMs);
  return leftoversOf('download', (await filesIn(folder)).filter(isOld));
}

/** The records of which session opened which tab. */
async function tabRecords(stateDir: string, ageMs: number): Promise<Leftover[]> {
  const found: Leftover[] = [];
  let kept = '';
  for (const file of await filesIn(stateDir, /\.tabs\.json$/)) {
    const { path } = file;
    const text = await textIn(path);
    const removeIfSame = async () => {
      if ((await textIn(path)) !== text) return false;
      await rm(path);
      return true;
    };
    const isOver = isOlder(file, ageMs) && (await holdsOnlyEndedSessions(text));
    if (isOver) found.push({ kind: 'tabs', path, remove: () => withLock(path, removeIfSame) });
    else kept += text;
  }
  const damaged = await filesIn(stateDir, /\.tabs\.json\.damaged-\d+$/);
  const isSafariFolder = (await statsOf(join(stateDir, 'safari')))?.isDirectory();
  const safariFiles = isSafariFolder ? await filesIn(join(stateDir, 'safari/tabs'), /^safari-[\da-f]+\.json$/) : [];
  // A tab's own file is written a moment before the record that names it.
  const unowned = safariFiles.filter(
    (file) => isOlder(file, HOUR_MS) && !kept.includes(file.name.replace('.json', '')),
  );
  const old = [...damaged, ...unowned].filter((file) => isOlder(file, ageMs));
  return [...found, ...leftoversOf('tabs', old)];
}

/** Each run that passes writes its flow's hints again. The export of a saved flow reads them, so those stay longer. */
async function runHints(stateDir: string, flowsDir: string, ageMs: number): Promise<Leftover[]> {
  const flowFiles = await readdir(flowsDir).catch(() => []);
  const ofSavedFlows = new Set(flowFiles.map((file) => basename(pathOfRunHints(stateDir, join(flowsDir, file)))));
  const isOld = (file: Entry) =>
    isOlder(file, ofSavedFlows.has(file.name) ? Math.max(ageMs, SAVED_FLOW_HINTS_MS) : ageMs);
  return leftoversOf('hints', (await filesIn(join(stateDir, 'hints'), HINT_FILES)).filter(isOld));
}

/** A person's own copy of a flow or a key can be named like a draft, so only one that is plainly cut short counts. */
async function isCutShort({ path, stats }: Entry, original: string): Promise<boolean> {
  if (stats.size === 0) return true;
  const text = original.endsWith('.json') ? await textIn(path) : '';
  return text.startsWith('{\n') && !text.trimEnd().includes('\n}') && tryParseJson(text) === undefined;
}

/** A write takes a moment, and a lock that is held is touched every few seconds. So after an hour neither is in use. */
async function locksAndDrafts(folder: string, ours: RegExp): Promise<Leftover[]> {
  const found: Leftover[] = [];
  for (const entry of await entriesIn(folder, LOCK_OR_DRAFT)) {
    const { name, path, stats } = entry;
    const [, original = '', ending] = LOCK_OR_DRAFT.exec(name) ?? [];
    const isUserFile = USER_FILES.test(original);
    if (!(isUserFile || ours.test(original)) || !isOlder(entry, HOUR_MS)) continue;
    if (ending !== 'lock') {
      const isDraft = stats.isFile() && (!isUserFile || (await isCutShort(entry, original)));
      if (isDraft) found.push({ kind: 'half-written', path });
    } else if (stats.isDirectory() && (await entriesIn(path)).length === 0) {
      // Taking the lock and releasing it cannot take it from a process that came in between.
      found.push({ kind: 'lock', path, remove: () => withLock(join(folder, original), async () => true) });
    }
  }
  return found;
}

async function runLeftovers(stateDir: string): Promise<Leftover[]> {
  const found: Leftover[] = [];
  for (const run of await foldersIn(join(stateDir, 'runs'), RUN_ID)) {
    if (await statsOf(join(run.path, 'run.json'))) found.push(...(await locksAndDrafts(run.path, RUN_FILES)));
    else if (isOlder(run, HOUR_MS)) found.push({ kind: 'half-written', path: run.path });
  }
  return found;
}

/** What is old or abandoned in the state folder and the flows folder. */
export async function stateLeftovers(settings: Settings, ageMs: number): Promise<Leftover[]> {
  // The person chose this folder, so it may itself be a link.
  const stateDir = await realpath(settings.stateDir).catch(() => settings.stateDir);
  const found = [
    ...(await downloads(join(stateDir, 'downloads'), settings.flowsDir, ageMs)),
    ...(await locksAndDrafts(stateDir, STATE_FILES)),
    ...(await locksAndDrafts(join(stateDir, 'hints'), HINT_FILES)),
    ...(await runHints(stateDir, settings.flowsDir, ageMs)),
    ...(await tabRecords(stateDir, ageMs)),
    ...(await runLeftovers(stateDir)),
  ];
  for (const folder of await foldersIn(stateDir, /^(?:arc|chrome|brave|edge|vivaldi|dia|safari|doctor-.+)$/)) {
    const { name, path } = folder;
    // Each dialect of Apple Events has a folder.
    for (const each of [path, join(path, 'tabs')]) found.push(...(await locksAndDrafts(each, DIALECT_FILES)));
    const isOfDoctor = /^doctor-[A-Za-z\d]{6}$/.test(name) && isOlder(folder, HOUR_MS);
    if (isOfDoctor && (await entriesIn(path)).length === 0) found.push({ kind: 'temporary', path });
  }
  if (await isSameFolder(settings.flowsDir, stateDir)) return found;
  return [...found, ...(await locksAndDrafts(settings.flowsDir, USER_FILES))];
}
