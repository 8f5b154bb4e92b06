import { availableParallelism } from 'node:os';
import { Mutex, Semaphore } from 'async-mutex';
import { ignore, toFailure } from '../../core/errors.ts';
import { PROCESS_STARTED_AT } from '../../core/processes.ts';
import type { Host } from '../../session/host.ts';
import { type FailedFlow, type Outcome, runFlow, type ToolRunner } from '../runner.ts';
import type { Plan, PlannedFlow } from './plan.ts';
import { type FlowResult, RUN_VERSION, type Run, type StoredFailure, toStoredFailure } from './record.ts';
import { newRunId, RunStore } from './store.ts';

const MAX_DEFAULT_WORKERS = 4;
const POLL_MS = 200;

interface RunOptions {
  retries?: number;
  workers?: number;
  idempotencyKey?: string;
  onResult?(result: FlowResult, run: Run): void;
}

interface Execution {
  tools: ToolRunner;
  store: RunStore;
  run: Run;
  options: RunOptions;
  stop: AbortController;
}

/** Where all tabs share one set of cookies, flows run one at a time, whichever run they belong to. */
const sharedCookiesLock = new Mutex();

function lockFor({ driver, settings }: Host, workers: number | undefined): Mutex | Semaphore {
  if (!driver.isolatesSessions) return sharedCookiesLock;
  return new Semaphore(workers ?? (settings.profile ? 1 : Math.min(availableParallelism(), MAX_DEFAULT_WORKERS)));
}

/** Runs one flow, again after each failure while retries remain, and adds its result to the run. */
async function runWithRetries(execution: Execution, { flow, file }: PlannedFlow, index: number): Promise<void> {
  const { tools, store, run, options, stop } = execution;
  const startedAt = performance.now();
  let failure: StoredFailure | undefined;
  const onFailure = async (failed: FailedFlow) => {
    failure = toStoredFailure(failed);
    try {
      await store.saveEvidence(run.runId, index, failed.evidence);
      await tools.storeBug(failed, run.runId, index);
    } catch (error) {
      failure.lacksEvidence = true;
      run.problem = `The evidence of a failure was not saved. ${toFailure(error).error}`;
    }
  };
  let attempts = 0;
  let outcome: Outcome;
  do {
    const { signal } = stop;
    outcome = signal.aborted ? { status: 'cancelled', steps: [] } : await runFlow(flow, tools, { signal, onFailure });
  } while (++attempts <= (options.retries ?? 0) && outcome.status === 'failed');

  const status = outcome.status === 'passed' && failure ? 'flaky' : outcome.status;
  const durationMs = Math.round(performance.now() - startedAt);
  const { name, suite } = flow;
  const result = { index, name, suite, file, status, attempts, durationMs, steps: outcome.steps, failure } as const;
  run.results = [...run.results, result].sort((a, b) => a.index - b.index);
  options.onResult?.(result, run);
}

async function runAll(execution: Execution, flows: PlannedFlow[]): Promise<Run> {
  const { tools, store, run, options, stop } = execution;
  const startedAt = performance.now();
  // Saves run in order, so that a late progress save cannot overwrite the final one.
  const saving = new Mutex();
  const timedRun = () => Object.assign(run, { durationMs: Math.round(performance.now() - startedAt) });
  let savedResults = run.results;
  const poll = setInterval(() => {
    if (store.isCancelRequested(run.runId)) stop.abort();
    // If saving fails, the final save reports it.
    if (savedResults !== run.results) saving.runExclusive(() => store.save(timedRun())).catch(ignore);
    savedResults = run.results;
  }, POLL_MS);

  const lock = lockFor(tools.host, options.workers);
  const ends = await Promise.allSettled(
    flows.map((flow, index) => lock.runExclusive(() => runWithRetries(execution, flow, index))),
  );
  clearInterval(poll);
  const crash = ends.find((end) => end.status === 'rejected');
  const has = (status: FlowResult['status']) => run.results.some((result) => result.status === status);
  run.status = has('cancelled') ? 'cancelled' : crash || has('failed') ? 'failed' : 'passed';
  const finished = await saving.runExclusive(() => store.finish(timedRun()));
  if (crash) throw crash.reason;
  return finished;
}

/** Starts a run that goes on in the background. A key that was used before returns that run, with no `ended`. */
export async function startRun(tools: ToolRunner, plan: Plan, options: RunOptions) {
  const { settings, driver, backgroundTasks } = tools.host;
  const store = new RunStore(settings.stateDir);
  const now = new Date();
  const fresh: Run = {
    version: RUN_VERSION,
    runId: newRunId(now),
    status: 'running',
    startedAt: now.toISOString(),
    durationMs: 0,
    browser: driver.name,
    environment: plan.environment,
    baseUrl: plan.baseUrl,
    idempotencyKey: options.idempotencyKey,
    owner: { pid: process.pid, startedAt: PROCESS_STARTED_AT },
    total: plan.flows.length,
    results: [],
    invalid: plan.invalid.length > 0 ? plan.invalid : undefined,
  };
  const run = await store.begin(fresh);
  if (run !== fresh) return { run };

  const stop = new AbortController();
  const ended = runAll({ tools, store, run, options, stop }, plan.flows).finally(() => backgroundTasks.delete(cancel));
  // The host cancels the run before it closes the browser. Otherwise the flows would fail and lower their pass rate.
  const cancel = (): Promise<Run> => {
    stop.abort();
    return ended;
  };
  backgroundTasks.add(cancel);
  return { run, ended };
}
