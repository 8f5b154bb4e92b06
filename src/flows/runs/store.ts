import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { blameStorage, ignore, messageOf, ToolError, tolerate } from '../../core/errors.ts';
import { readTextIfPresent, withLock, writeAtomically } from '../../core/files.ts';
import { isSameProcess } from '../../core/processes.ts';
import type { ComparedPictures } from '../../core/result.ts';
import { abbreviate } from '../../core/text.ts';
import { parseDocument, readJsonFile } from '../documents.ts';
import { fileNamesIn } from '../json-store.ts';
import type { Evidence } from '../runner/evidence.ts';
import { earlierFailureId, RUN, type Run, type StoredFailure } from './record.ts';

const MAX_RUNS = 200;
export const RUN_ID = /^\d{8}-\d{9}-[\da-f]{4}$/;
const SAVE_AGAIN_MS = 1_000;
/** An empty file, for which even a full disk mostly has room. It tells other processes that the run is over. */
const UNSAVED_MARK = 'unsaved';

/** The ended runs of this process that the disk has not taken yet, by the path of their file. */
const unsavedRuns = new Map<string, Run>();

/** Ids sort by time. */
export function newRunId(now: Date): string {
  const time = now.toISOString().replace(/[^\dT]/g, '');
  return `${time.replace('T', '-')}-${randomBytes(2).toString('hex')}`;
}

/** Keeps each run in a folder of its own. All processes with the same state folder share the runs. */
export class RunStore {
  readonly #folder: string;
  readonly #blameFolder: (error: unknown) => never;

  constructor(stateDir: string) {
    this.#folder = join(stateDir, 'runs');
    this.#blameFolder = blameStorage({ folder: stateDir, variable: 'ARC_MCP_STATE_DIR' });
  }

  #missing(runId: string): ToolError {
    return new ToolError('not_found', `No run has the id ${abbreviate(runId, 100)}. Call runs with action: list.`);
  }

  pathOf(runId: string, file = ''): string {
    if (!RUN_ID.test(runId)) throw this.#missing(runId);
    return join(this.#folder, runId, file);
  }

  async #folderNames(): Promise<string[]> {
    return (await fileNamesIn(this.#folder).catch(this.#blameFolder)).filter((entry) => RUN_ID.test(entry));
  }

  /** A process that fails or dies between making a run's folder and its file leaves a folder that is no run. */
  #hasBegun(runId: string): boolean {
    return existsSync(this.pathOf(runId, 'run.json'));
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    const ids = (await this.#folderNames()).filter((id) => this.#hasBegun(id));
    return ids.sort().reverse();
  }

  /** A run whose process has died, or could not save its end, reads as cancelled. */
  async get(runId: string): Promise<Run> {
    const path = this.pathOf(runId, 'run.json');
    const unsaved = unsavedRuns.get(path);
    if (unsaved) return unsaved;
    const content = await readJsonFile(path).catch(tolerate('not_found'));
    if (content === undefined) throw this.#missing(runId);
    parseDocument(RUN, content, path);
    const run = content as Run;
    if (run.status !== 'running') return run;
    if (existsSync(this.pathOf(runId, UNSAVED_MARK))) {
      const problem = `The run has ended, but its results could not be saved in ${dirname(path)}. Is the disk full?`;
      return { ...run, status: 'cancelled', problem };
    }
    return (await isSameProcess(run.owner.pid, run.owner.startedAt)) ? run : { ...run, status: 'cancelled' };
  }

  /** Newest first. Runs that cannot be read are skipped. */
  async all(): Promise<Run[]> {
    const reading = (await this.ids()).map((id) => this.get(id).catch(tolerate('not_found', 'invalid_file')));
    return (await Promise.all(reading)).filter((run) => run !== undefined);
  }

  async withKey(key: string | undefined): Promise<Run | undefined> {
    return key === undefined ? undefined : (await this.all()).find((run) => run.idempotencyKey === key);
  }

  #write(runId: string, file: string, content: string | Uint8Array): Promise<void> {
    return writeAtomically(this.pathOf(runId, file), content).catch(this.#blameFolder);
  }

  save(run: Run): Promise<void> {
    return this.#write(run.runId, 'run.json', JSON.stringify(run));
  }

  /** Saves a run that has ended. If the disk refuses it, it is returned with a `problem`, and kept until the disk takes it. */
  async finish(run: Run): Promise<Run> {
    const path = this.pathOf(run.runId, 'run.json');
    try {
      await this.save(run);
      unsavedRuns.delete(path);
      return run;
    } catch (error) {
      const unsaved = { ...run, problem: `The results are not saved yet. ${messageOf(error)}` };
      unsavedRuns.set(path, unsaved);
      await writeFile(this.pathOf(run.runId, UNSAVED_MARK), '', { mode: 0o600 }).catch(ignore);
      setTimeout(() => this.finish(run), SAVE_AGAIN_MS).unref();
      return unsaved;
    }
  }

  /** Call it under the lock, so that no folder is that of a run which is just beginning. */
  async #prune(): Promise<void> {
    const remove = (id: string) => rm(this.pathOf(id), { recursive: true, force: true }).catch(ignore);
    for (const id of await this.#folderNames()) {
      if (!this.#hasBegun(id)) await remove(id);
    }
    for (const id of (await this.ids()).slice(MAX_RUNS)) {
      const old = await this.get(id).catch(tolerate('not_found', 'invalid_file'));
      if (old?.status !== 'running') await remove(id);
    }
  }

  /** Stores a new run and returns it. If an earlier run has the same idempotency key, returns that one instead. */
  begin(run: Run): Promise<Run> {
    return withLock(this.#folder, async () => {
      const earlier = await this.withKey(run.idempotencyKey);
      if (earlier) return earlier;
      await this.save(run).finally(() => this.#prune());
      return run;
    }).catch(this.#blameFolder);
  }

  /** The request is a file, so that it also reaches a run in another process. */
  requestCancel(runId: string): Promise<void> {
    return this.#write(runId, 'cancel', '');
  }

  isCancelRequested(runId: string): boolean {
    return existsSync(this.pathOf(runId, 'cancel'));
  }

  async saveEvidence(runId: string, index: number, { screenshot, ...rest }: Evidence): Promise<void> {
    await this.#write(runId, `${index}.json`, JSON.stringify(rest));
    if (screenshot) await this.#write(runId, `${index}.image`, Buffer.from(screenshot.data, 'base64'));
  }

  savePictures(runId: string, index: number, pictures: ComparedPictures): Promise<void> {
    return this.#write(runId, `${index}.pictures`, JSON.stringify(pictures));
  }

  /** Only a failed comparison with a picture has any. */
  async pictures(runId: string, id: string): Promise<ComparedPictures> {
    return JSON.parse((await readTextIfPresent(this.pathOf(runId, `${id}.pictures`))) ?? '{}');
  }

  /** Makes room for the next failure of the same flow. */
  async keepAsEarlier(runId: string, index: number, attempt: number): Promise<void> {
    for (const file of (await fileNamesIn(this.pathOf(runId))).filter((name) => name.startsWith(`${index}.`))) {
      const kept = file.replace(String(index), earlierFailureId(index, attempt));
      await rename(this.pathOf(runId, file), this.pathOf(runId, kept)).catch(this.#blameFolder);
    }
  }

  /** `id` is one that `failuresOf` gives. */
  async evidence(runId: string, id: string, { lacksEvidence, screenshotType }: StoredFailure): Promise<Evidence> {
    if (lacksEvidence) throw new ToolError('not_found', 'The evidence of this failure could not be saved.');
    const evidence = (await readJsonFile(this.pathOf(runId, `${id}.json`))) as Evidence;
    if (!screenshotType) return evidence;
    const data = await readFile(this.pathOf(runId, `${id}.image`), 'base64');
    return { ...evidence, screenshot: { data, mimeType: screenshotType } };
  }
}
