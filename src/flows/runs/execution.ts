import { availableParallelism } from 'node:os';
import { Mutex, Semaphore } from 'async-mutex';
import { PROCESS_STARTED_AT } from '../../core/processes.ts';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import type { Flow } from '../format.ts';
import { type Outcome, runFlow } from '../runner.ts';
import { rewriteStep } from '../variables.ts';
import type { Plan, Toolbox } from './plan.ts';
import { type FlowResult, type KeptFailure, RUN_VERSION, type Run } from './record.ts';
import { newRunId, RunStore } from './store.ts';

const MAX_DEFAULT_WORKERS = 4;
const CHECK_IN_MS = 200;
const MAX_IN_GIST = 3;

export interface RunOptions {
  retries?: number;
  workers?: number;
  idempotencyKey?: string;
  onResult?(result: FlowResult, run: Run): void;
}

export interface StartedRun {
  /** Kept up to date while it goes on. */
  run: Run;
  /** Only for a run that this call began. */
  ended?: Promise<Run>;
}

/** Where all tabs share one set of cookies, flows run one at a time, whichever run they belong to. */
const sharedCookiesLock = new Mutex();

function workersFor({ driver, settings }: Host, asked: number | undefined): number {
  if (!driver.isolatesSessions) return 1;
  return asked ?? (settings.profile ? 1 : Math.min(availableParallelism(), MAX_DEFAULT_WORKERS));
}

/** One run in progress. */
class Execution {
  readonly #stop = new AbortController();
  /** So that late news of progress cannot overwrite the ending. */
  readonly #writing = new Mutex();
  readonly #startedAt = performance.now();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly store: RunStore,
    private readonly run: Run,
    private readonly options: RunOptions,
  ) {}

  cancel(): void {
    this.#stop.abort();
  }

  async #attempt(flow: Flow, index: number): Promise<Outcome> {
    const { host, callToolIn } = this.toolbox;
    const { signal } = this.#stop;
    if (signal.aborted) return { status: 'cancelled', steps: [] };
    const session = new Session(host, true);
    const needsRecorder = !host.driver.logsFromStart;
    const callTool = callToolIn(session);
    const onFailure = (outcome: Required<Outcome>, tabId: string | undefined) =>
      this.toolbox.onFailure({ runId: this.run.runId, index, flow, outcome, session, callTool, tabId });
    const outcome = await runFlow(flow, { callTool, signal, needsRecorder, onFailure });
    // A file written by hand may hold a password in clear, which must get no further.
    const hide = (text: string) => session.passwords.maskAnywhere(session.mask(text));
    if (outcome.failure) outcome.failure.step = rewriteStep(outcome.failure.step, hide);
    return outcome;
  }

  async #keep({ failure, evidence }: Outcome, index: number): Promise<KeptFailure | undefined> {
    if (!failure || !evidence) return undefined;
    await this.store.saveEvidence(this.run.runId, index, evidence);
    return {
      ...failure,
      url: evidence.url,
      consoleErrors: evidence.consoleErrors.slice(-MAX_IN_GIST).map(({ text }) => ({ text })),
      failedRequests: evidence.failedRequests.slice(-MAX_IN_GIST),
      screenshotType: evidence.screenshot?.mimeType,
    };
  }

  async #runOne({ flow, file }: Plan['flows'][number], index: number): Promise<void> {
    const { run, options } = this;
    const startedAt = performance.now();
    let attempts = 0;
    let failure: KeptFailure | undefined;
    let outcome: Outcome;
    do {
      outcome = await this.#attempt(flow, index);
      failure = (await this.#keep(outcome, index)) ?? failure;
    } while (++attempts <= (options.retries ?? 0) && outcome.status === 'failed');

    const status = outcome.status === 'passed' && failure ? 'flaky' : outcome.status;
    const durationMs = Math.round(performance.now() - startedAt);
    const { name, suite } = flow;
    const result = { index, name, suite, file, status, attempts, durationMs, steps: outcome.steps, failure } as const;
    run.results = [...run.results, result].sort((a, b) => a.index - b.index);
    options.onResult?.(result, run);
  }

  #save(): Promise<void> {
    this.run.durationMs = Math.round(performance.now() - this.#startedAt);
    return this.#writing.runExclusive(() => this.store.save(this.run));
  }

  async perform({ flows }: Plan): Promise<Run> {
    const { run, store, toolbox, options } = this;
    const workers = new Semaphore(workersFor(toolbox.host, options.workers));
    const turn = toolbox.host.driver.isolatesSessions ? workers : sharedCookiesLock;
    let saved = run.results;
    const checkIn = setInterval(() => {
      if (store.isCancelRequested(run.runId)) this.cancel();
      // A failure to write progress shows when the ending is written.
      if (saved !== run.results) this.#save().catch(() => undefined);
      saved = run.results;
    }, CHECK_IN_MS);

    const ends = await Promise.allSettled(
      flows.map((each, index) => turn.runExclusive(() => this.#runOne(each, index))),
    );
    clearInterval(checkIn);
    const crash = ends.find((end) => end.status === 'rejected');
    const has = (status: FlowResult['status']) => run.results.some((result) => result.status === status);
    run.status = has('cancelled') ? 'cancelled' : crash || has('failed') ? 'failed' : 'passed';
    await this.#save();
    if (crash) throw crash.reason;
    return run;
  }
}

/** Begins a run, which goes on whether or not anyone waits for it. A key that was used before gives that run. */
export async function startRun(toolbox: Toolbox, plan: Plan, options: RunOptions = {}): Promise<StartedRun> {
  const { settings, driver, backgroundTasks } = toolbox.host;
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

  const execution = new Execution(toolbox, store, run, options);
  const ended = execution.perform(plan).finally(() => backgroundTasks.delete(stop));
  // Else its flows would fail as the browser closes, and count against their pass rate.
  const stop = (): Promise<Run> => {
    execution.cancel();
    return ended;
  };
  backgroundTasks.add(stop);
  return { run, ended };
}
