import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolError, tolerate } from '../../core/errors.ts';
import { acquireLock, writeAtomically } from '../../core/files.ts';
import { isSameProcess } from '../../core/processes.ts';
import { abbreviate } from '../../core/text.ts';
import { parseDocument, readJsonFile } from '../documents.ts';
import type { Evidence } from '../evidence.ts';
import { entriesOf } from '../json-store.ts';
import type { FailedFlow } from '../runner.ts';
import { RUN, type Run, type StoredFailure } from './record.ts';

const MAX_RUNS = 200;
const MAX_IN_SUMMARY = 3;
const RUN_ID = /^\d{8}-\d{9}-[\da-f]{4}$/;

/** Ids sort by time. */
export function newRunId(now: Date): string {
  const time = now.toISOString().replace(/[^\dT]/g, '');
  return `${time.replace('T', '-')}-${randomBytes(2).toString('hex')}`;
}

/** Keeps each run in a folder of its own. All processes with the same state folder share the runs. */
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
    const content = await readJsonFile(path).catch(tolerate('not_found'));
    if (content === undefined) throw this.#missing(runId);
    parseDocument(RUN, content, path);
    const run = content as Run;
    const hasDeadOwner = run.status === 'running' && !(await isSameProcess(run.owner.pid, run.owner.startedAt));
    return hasDeadOwner ? { ...run, status: 'cancelled' } : run;
  }

  /** Newest first. Runs that cannot be read are skipped. */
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

  /** Stores a new run and returns it. If an earlier run has the same idempotency key, returns that one instead. */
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

  /** The request is a file, so that it also reaches a run in another process. */
  requestCancel(runId: string): Promise<void> {
    return writeAtomically(this.pathOf(runId, 'cancel'), '');
  }

  isCancelRequested(runId: string): boolean {
    return existsSync(this.pathOf(runId, 'cancel'));
  }

  /** Writes the evidence beside the run, and returns the failure as the run's own file holds it. */
  async saveFailure(runId: string, index: number, { failure, evidence }: FailedFlow): Promise<StoredFailure> {
    const { screenshot, ...rest } = evidence;
    await writeAtomically(this.pathOf(runId, `${index}.json`), JSON.stringify(rest));
    if (screenshot) await writeAtomically(this.pathOf(runId, `${index}.image`), Buffer.from(screenshot.data, 'base64'));
    return {
      ...failure,
      url: evidence.url,
      consoleErrors: evidence.consoleErrors.slice(-MAX_IN_SUMMARY).map(({ text }) => ({ text })),
      failedRequests: evidence.failedRequests.slice(-MAX_IN_SUMMARY),
      screenshotType: screenshot?.mimeType,
    };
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
