import { readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf, ToolError, tolerate } from '../core/errors.ts';
import { readTextIfPresent, writeAtomically } from '../core/files.ts';
import type { FailedFlow } from '../flows/runner/outcome.ts';
import { type FlowResult, failuresOf, type Run } from '../flows/runs/record.ts';
import { RunStore } from '../flows/runs/store.ts';
import { PRIVACY_NOTE, writeCapture } from './capture.ts';
import { bugFromFlow } from './collect.ts';
import { readBugFile, writeBugFile } from './file.ts';
import type { Bug } from './format.ts';

/** Bug files are large, so only this many runs keep theirs. */
const MAX_RUNS = 20;

async function prune(store: RunStore): Promise<void> {
  for (const runId of (await store.ids()).slice(MAX_RUNS)) {
    const files = await readdir(store.pathOf(runId)).catch(() => []);
    for (const file of files.filter((name) => name.endsWith('.bug'))) {
      await rm(store.pathOf(runId, file), { force: true });
    }
  }
}

/** Stores a redacted bug file beside its run, so that any process can capture it later without running the flow again. */
export async function storeBugOfRun(failed: FailedFlow, runId: string, index: number) {
  const { session } = failed;
  const store = new RunStore(session.host.settings.stateDir);
  try {
    await writeBugFile(store.pathOf(runId, `${index}.bug`), await bugFromFlow(failed));
  } catch (error) {
    // This must not break the run. The reason is stored for whoever asks for the file.
    await writeAtomically(store.pathOf(runId, `${index}.no-bug`), session.mask(messageOf(error)));
  }
  await prune(store);
}

async function readStoredBug(stateDir: string, runId: string, id: string): Promise<Bug> {
  const store = new RunStore(stateDir);
  const bug = await readBugFile(store.pathOf(runId, `${id}.bug`)).catch(tolerate('not_found'));
  if (bug) return bug;
  const reason = await readTextIfPresent(store.pathOf(runId, `${id}.no-bug`));
  const why = reason ?? `Only the newest ${MAX_RUNS} runs can be captured: run the flow again.`;
  throw new ToolError('not_found', `The failure in the run ${runId} was not kept. ${why}`);
}

/** A flow whose setup failed was never attempted. */
const hasOwnFailure = ({ failure, attempts }: FlowResult) => failure && attempts > 0;

/** `name` chooses among several failed flows. */
export async function failureOfRun(stateDir: string, runId: string, name: string | undefined): Promise<Bug> {
  const { results, status } = await new RunStore(stateDir).get(runId);
  const failed = results.filter(hasOwnFailure);
  if (failed.length === 0) {
    throw new ToolError('not_found', `No flow has failed in the run ${runId}, which is ${status}.`);
  }
  const [chosen, other] = failed.filter((result) => (name ?? result.name) === result.name);
  if (!chosen || (other && name === undefined)) {
    const names = failed.map((result) => result.name).join(', ');
    throw new ToolError('invalid_arguments', `name: Give one of the flows that failed in this run: ${names}.`);
  }
  return readStoredBug(stateDir, runId, String(chosen.index));
}

/** Writes a file for each attempt that failed, and returns their paths. Flows that share a name do not share a file. */
export async function captureRun({ runId, results }: Run, stateDir: string, folder: string) {
  const failed = results.filter(hasOwnFailure);
  const paths: string[] = [];
  for (const result of failed) {
    const { name, index } = result;
    const isShared = failed.some((other) => other.index !== index && other.name.toLowerCase() === name.toLowerCase());
    for (const [at, { id, failure }] of failuresOf(result).entries()) {
      if (failure.lacksEvidence) continue;
      const suffix = failure === result.failure ? '' : `.attempt-${at + 1}`;
      const path = resolve(join(folder, `${isShared ? `${name}-${index}` : name}${suffix}.bug`));
      await writeCapture(path, await readStoredBug(stateDir, runId, id));
      paths.push(path);
    }
  }
  return { paths, note: PRIVACY_NOTE };
}
