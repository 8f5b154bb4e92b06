import { EventEmitter, once } from 'node:events';
import type { execa as Execa } from 'execa';
import { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import type { Dialect } from './dialect.ts';
import { WorkerNoReply } from './errors.ts';
import { type BridgeMode, Worker } from './worker.ts';

const MAX_WORKERS = 6;
/** A worker that has been busy this long is stuck, and does not count against the limit. */
const STUCK_MS = 700;
const FIRST_START_MS = 3_000;
/** Once one worker has been ready, a slow start only means a busy machine. */
const LATER_START_MS = 10_000;
/** The pause before a worker is tried again doubles from the first to the last. */
const FIRST_RETRY_MS = 2_000;
const LAST_RETRY_MS = 600_000;
/** osascript is known to leak, so no process is kept for ever. */
const MAX_REQUESTS = 5_000;
const LAST_IDLE_MS = 600_000;
const EXTRA_IDLE_MS = 30_000;

/** Hands out osascript processes: long-lived ones where they work, else one for each request. */
export class WorkerPool {
  mode: BridgeMode = 'worker';
  /** Workers that died, or were killed for not answering. */
  restarts = 0;

  readonly #all = new Set<Worker>();
  readonly #idle = new Map<Worker, NodeJS.Timeout>();
  readonly #busySince = new Map<Worker, number>();
  readonly #events = new EventEmitter<{ free: [] }>().setMaxListeners(0);
  #wasEverReady = false;
  #isClosed = false;
  #retry = { pauseMs: FIRST_RETRY_MS, at: 0 };

  constructor(
    private readonly dialect: Dialect,
    private readonly program: string,
  ) {}

  async acquire(deadline: Deadline): Promise<Worker> {
    const { execa } = await import('execa');
    for (;;) {
      deadline.throwIfCancelled();
      if (this.#isClosed) throw new ToolError('cancelled', 'The server is shutting down.');
      if (this.mode === 'one-shot') void this.#retryWorker(execa);
      // The most recently used one is taken, so that extra workers stay idle and expire.
      const idle = [...this.#idle.keys()].findLast((worker) => worker.isAlive);
      if (idle) return this.#markBusy(idle);
      if (this.#hasRoom()) {
        const worker = this.#track(new Worker(execa, this.program, this.dialect.workerSource, this.mode));
        if (worker.mode === 'one-shot' || (await this.#waitUntilReady(worker, deadline))) return this.#markBusy(worker);
      } else {
        await deadline.race(once(this.#events, 'free'), STUCK_MS);
      }
    }
  }

  release(worker: Worker): void {
    this.#busySince.delete(worker);
    if (worker.mode === 'one-shot' || worker.requestCount >= MAX_REQUESTS || !worker.isAlive) {
      this.#retire(worker);
    } else {
      const idleMs = this.#idle.size === 0 ? LAST_IDLE_MS : EXTRA_IDLE_MS;
      this.#idle.set(worker, setTimeout(() => this.#retire(worker), idleMs).unref());
    }
    this.#events.emit('free');
  }

  /** Ends a worker that did not answer. */
  async discard(worker: Worker): Promise<void> {
    if (worker.mode === 'worker') this.restarts++;
    await this.#retire(worker);
  }

  retireIdle(): void {
    for (const worker of this.#idle.keys()) this.#retire(worker);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#all].map((worker) => this.#retire(worker)));
  }

  #hasRoom(): boolean {
    const stuck = [...this.#busySince.values()].filter((time) => performance.now() - time > STUCK_MS);
    return this.#all.size - Math.min(stuck.length, MAX_WORKERS * 2) < MAX_WORKERS;
  }

  #track(worker: Worker): Worker {
    this.#all.add(worker);
    worker.ended.then(() => {
      if (this.#idle.has(worker)) this.restarts++;
      this.#forget(worker);
      this.#all.delete(worker);
      this.#events.emit('free');
    });
    return worker;
  }

  async #waitUntilReady(worker: Worker, deadline: Deadline): Promise<boolean> {
    const wait = new Deadline(this.#wasEverReady ? LATER_START_MS : FIRST_START_MS, deadline.signal);
    const outcome = await wait.race(worker.ready).catch(async (error: unknown) => {
      await this.#retire(worker);
      throw error;
    });
    if (outcome === true) {
      this.#wasEverReady = true;
      return true;
    }
    await this.#retire(worker);
    if (worker.spawnError) {
      throw new ToolError(
        'browser_unavailable',
        `Could not run ${this.program} (${worker.spawnError}). ${this.dialect.appName} is driven through osascript, on macOS only. ` +
          'Check ARC_MCP_OSASCRIPT, or set ARC_MCP_BROWSER=chromium.',
      );
    }
    if (!this.#wasEverReady) this.#fallBack();
    else if (deadline.expired || worker.stderr) throw new WorkerNoReply(this.dialect, false, worker.stderr);
    return false;
  }

  #fallBack(): void {
    const { pauseMs } = this.#retry;
    this.mode = 'one-shot';
    this.#retry = { pauseMs: Math.min(2 * pauseMs, LAST_RETRY_MS), at: performance.now() + pauseMs };
  }

  /** The first start may only have been slow, as at login. No request waits for this one. */
  async #retryWorker(execa: typeof Execa): Promise<void> {
    if (performance.now() < this.#retry.at) return;
    this.#retry.at = Number.POSITIVE_INFINITY;
    const worker = this.#track(new Worker(execa, this.program, this.dialect.workerSource, 'worker'));
    if ((await new Deadline(LATER_START_MS).race(worker.ready)) === true) {
      this.#wasEverReady = true;
      this.mode = 'worker';
      this.release(worker);
    } else {
      await this.#retire(worker);
      this.#fallBack();
    }
  }

  #markBusy(worker: Worker): Worker {
    this.#forget(worker);
    this.#busySince.set(worker, performance.now());
    return worker;
  }

  #retire(worker: Worker): Promise<void> {
    this.#forget(worker);
    return worker.kill();
  }

  #forget(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    this.#busySince.delete(worker);
  }
}
