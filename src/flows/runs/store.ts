import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, ToolError, tolerate } from '../../core/errors.ts';
import { acquireLock, writeAtomically } from '../../core/files.ts';
import { isSameProcess } from '../../core/processes.ts';
import { abbreviate } from '../../core/text.ts';
import { parseDocument, readJsonFile, refuseNewer } from '../documents.ts';
import type { Evidence } from '../evidence.ts';
import { entriesOf } from '../shelf.ts';
import { RUN, RUN_VERSION, type Run } from './record.ts';

const MAX_RUNS = 200;
const RUN_ID = /^\d{8}-\d{9}-[\da-f]{4}$/;

/** Ids sort by time. */
export function newRunId(now: Date): string {
  const time = now
    .toISOString()
    .replace('T', ' ')
    .replace(/[^\d ]/g, '')
    .replace(' ', '-');
  return `${time}-${randomBytes(2).toString('hex')}`;
}

/** The history of runs, a folder each, shared by every process that has the same state folder. */
export class RunStore {
  readonly #folder: string;

  constructor(stateDir: string) {
    this.#folder = join(stateDir, 'runs');
  }

  #missing(runId: string): ToolError {
    return new ToolError('not_found', `No run has the id ${abbreviate(runId, 100)}. Call runs with action: list.`);
  }

  pathOf(runId: string, file = ''): string {
    if (!RUN_ID.test(runId)) throw this.#missing(runId);
    return join(this.#folder, runId, file);
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    const ids = (await entriesOf(this.#folder)).filter((entry) => RUN_ID.test(entry));
    return ids.sort().reverse();
  }

  /** A run whose process has died reads as cancelled. */
  async get(runId: string): Promise<Run> {
    const path = this.pathOf(runId, 'run.json');
    const content = await readJsonFile(path).catch((error: unknown) => {
      throw hasCode(error, 'not_found') ? this.#missing(runId) : error;
    });
    refuseNewer(content, RUN_VERSION, path);
    parseDocument(RUN, content, path);
    const run = content as Run;
    const isOrphan = run.status === 'running' && !(await isSameProcess(run.owner.pid, run.owner.startedAt));
    return isOrphan ? { ...run, status: 'cancelled' } : run;
  }

  /** Newest first, less any that cannot be read. */
  async all(): Promise<Run[]> {
    const reading = (await this.ids()).map((id) => this.get(id).catch(tolerate('not_found', 'invalid_file')));
    return (await Promise.all(reading)).filter((run) => run !== undefined);
  }

  async withKey(key: string | undefined): Promise<Run | undefined> {
    return key === undefined ? undefined : (await this.all()).find((run) => run.idempotencyKey === key);
  }

  save(run: Run): Promise<void> {
    return writeAtomically(this.pathOf(run.runId, 'run.json'), JSON.stringify(run));
  }

  /** Stores a new run, unless one has its key already: that one is given instead. */
  async begin(run: Run): Promise<Run> {
    const lock = await acquireLock(this.#folder);
    try {
      const earlier = await this.withKey(run.idempotencyKey);
      if (earlier) return earlier;
      await this.save(run);
      for (const id of (await this.ids()).slice(MAX_RUNS)) {
        const old = await this.get(id).catch(tolerate('not_found', 'invalid_file'));
        if (old?.status !== 'running') await rm(this.pathOf(id), { recursive: true, force: true });
      }
      return run;
    } finally {
      await lock.release();
    }
  }

  /** A file, so that it reaches a run in another process too. */
  requestCancel(runId: string): Promise<void> {
    return writeAtomically(this.pathOf(runId, 'cancel'), '');
  }

  isCancelRequested(runId: string): boolean {
    return existsSync(this.pathOf(runId, 'cancel'));
  }

  async saveEvidence(runId: string, index: number, { screenshot, ...evidence }: Evidence): Promise<void> {
    await writeAtomically(this.pathOf(runId, `${index}.json`), JSON.stringify(evidence));
    if (screenshot) await writeAtomically(this.pathOf(runId, `${index}.image`), Buffer.from(screenshot.data, 'base64'));
  }

  async evidence(runId: string, index: number): Promise<Evidence> {
    const failure = (await this.get(runId)).results.find((result) => result.index === index)?.failure;
    if (!failure) throw new ToolError('not_found', `The run ${runId} has no failure ${index}.`);
    const evidence = (await readJsonFile(this.pathOf(runId, `${index}.json`))) as Evidence;
    if (!failure.screenshotType) return evidence;
    const data = await readFile(this.pathOf(runId, `${index}.image`), 'base64');
    return { ...evidence, screenshot: { data, mimeType: failure.screenshotType } };
  }
}
