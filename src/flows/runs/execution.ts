import { availableParallelism } from 'node:os';
import { Mutex, Semaphore } from 'async-mutex';
import { ignore } from '../../core/errors.ts';
import { PROCESS_STARTED_AT } from '../../core/processes.ts';
import type { Inheritance } from '../runner/outcome.ts';
import { hasPageErrors } from '../runner/page-errors.ts';
import { sharesCookies } from '../runner/setup-state.ts';
import type { ToolRunner } from '../runner/tool-runner.ts';
import type { RunnerOptions } from '../runner.ts';
import { resultAfterFailedSetup, runWithRetries } from './attempts.ts';
import { chainOf, type Plan, type PlannedFlow } from './plan.ts';
import { type FlowResult, isHealed, RUN_VERSION, type Run } from './record.ts';
import { newRunId, RunStore } from './store.ts';

const MAX_DEFAULT_WORKERS = 4;
const POLL_MS = 200;

interface RunOptions extends Pick<RunnerOptions, 'heal' | 'failOnPageErrors' | 'pictureUpdates'> {
  retries?: number;
  workers?: number;
  idempotencyKey?: string;
  /** If it has been aborted, every flow is recorded as cancelled. */
  signal?: AbortSignal;
  onResult?(result: FlowResult, run: Run): void;
}

/** `index` is that of the flow's result. */
type IndexedFlow = { planned: PlannedFlow; index: number };

/** Where the browser cannot keep flows apart, they run one at a time, whichever run they belong to. */
const sharedBrowserLock = new Mutex();

function statusOf(results: FlowResult[]): Run['status'] {
  if (results.some(({ status }) => status === 'cancelled')) return 'cancelled';
  return results.some(({ status }) => status === 'failed') ? 'failed' : 'passed';
}

/** One run in progress. Each setup runs once, and then the flows that name it. */
class Execution {
  readonly stop = new AbortController();
  /** The flows that name each setup. Those that name none are under `undefined`. */
  readonly #dependents = new Map<PlannedFlow | undefined, IndexedFlow[]>();
  readonly #lock: Mutex | Semaphore;

  constructor(
    private readonly tools: ToolRunner,
    private readonly store: RunStore,
    private readonly run: Run,
    private readonly plan: Plan,
    private readonly options: RunOptions,
  ) {
    const chosenThenSetups = [...new Set([...plan.flows, ...plan.flows.flatMap(chainOf)])];
    for (const [index, planned] of chosenThenSetups.entries()) {
      const siblings = this.#dependentsOf(planned.setup);
      siblings.push({ planned, index });
      this.#dependents.set(planned.setup, siblings);
    }
    const { driver, settings } = tools.host;
    const workers = options.workers ?? (settings.profile ? 1 : Math.min(availableParallelism(), MAX_DEFAULT_WORKERS));
    this.#lock = driver.isolatesSessions ? new Semaphore(workers) : sharedBrowserLock;
  }

  #dependentsOf(setup: PlannedFlow | undefined): IndexedFlow[] {
    return this.#dependents.get(setup) ?? [];
  }

  /** A setup that was not chosen is listed only if it has something to tell. */
  #report(result: FlowResult): void {
    const { run } = this;
    const isChosen = result.index < this.plan.flows.length;
    const hasNotes = result.steps.some(({ note }) => note);
    const hasFindings = result.failure || hasPageErrors(result.pageErrors) || isHealed(result) || hasNotes;
    if (!isChosen && !hasFindings) return;
    if (!isChosen) run.total++;
    if (result.error) run.problem = `${result.name} could not be run. ${result.error.error}`;
    run.results = [...run.results, result].sort((a, b) => a.index - b.index);
    this.options.onResult?.(result, run);
  }

  #skipDependents(setup: PlannedFlow, failed: FlowResult): void {
    for (const { planned, index } of this.#dependentsOf(setup)) {
      this.#report(resultAfterFailedSetup(planned, index, failed));
      this.#skipDependents(planned, failed);
    }
  }

  async #runOne({ planned, index }: IndexedFlow, inherited: Inheritance | undefined): Promise<void> {
    const { tools, store, run, plan, options } = this;
    const isSetup = this.#dependents.has(planned);
    const { signal } = this.stop;
    const given = { ...options, tools, store, run, signal, emulate: plan.emulate, inherited, isSetup };
    const { result, inheritance } = await this.#lock.runExclusive(() => runWithRetries(planned, index, given));
    this.#report(result);
    if (inheritance) await this.#runDependents(planned, inheritance);
    else this.#skipDependents(planned, result);
  }

  async #runDependents(setup: PlannedFlow | undefined, inherited?: Inheritance): Promise<void> {
    const flows = this.#dependentsOf(setup);
    // Where cookies are shared, the next setup would replace them, so it waits for all that need the present ones.
    const mustWait = ({ planned }: IndexedFlow) => sharesCookies(this.tools.host) && this.#dependents.has(planned);
    await Promise.all(flows.filter((each) => !mustWait(each)).map((each) => this.#runOne(each, inherited)));
    for (const each of flows.filter(mustWait)) await this.#runOne(each, inherited);
  }

  async runAll(): Promise<Run> {
    const { store, run } = this;
    const startedAt = performance.now();
    // Saves run in order, so that a late progress save cannot overwrite the final one.
    const saving = new Mutex();
    const timedRun = () => Object.assign(run, { durationMs: Math.round(performance.now() - startedAt) });
    let savedResults = run.results;
    const poll = setInterval(() => {
      if (store.isCancelRequested(run.runId)) this.stop.abort();
      // If saving fails, the final save reports it.
      if (savedResults !== run.results) saving.runExclusive(() => store.save(timedRun())).catch(ignore);
      savedResults = run.results;
    }, POLL_MS);

    await this.#runDependents(undefined).finally(() => clearInterval(poll));
    run.status = statusOf(run.results);
    return saving.runExclusive(() => store.finish(timedRun()));
  }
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

  const execution = new Execution(tools, store, run, plan, options);
  if (options.signal?.aborted) execution.stop.abort();
  const ended = execution.runAll().finally(() => backgroundTasks.delete(cancel));
  // The host cancels the run before it closes the browser. Otherwise the flows would fail and lower their pass rate.
  const cancel = (): Promise<Run> => {
    execution.stop.abort();
    return ended;
  };
  backgroundTasks.add(cancel);
  return { run, ended };
}
