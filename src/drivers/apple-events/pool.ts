import { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import { WorkerNoReply } from './errors.ts';
import { type BridgeMode, Worker } from './worker.ts';

const MAX_WORKERS = 6;
/** A worker that has been out this long is stuck, and does not count against the limit. */
const STUCK_MS = 700;
const GREETING_MS = 3_000;
/** Once one worker has greeted, a slow greeting only means a busy machine. */
const LATER_GREETING_MS = 10_000;
/** osascript is known to leak, so no process is kept for ever. */
const MAX_REQUESTS = 5_000;
const LAST_IDLE_MS = 600_000;
const EXTRA_IDLE_MS = 30_000;

/** Lends out osascript processes: long-lived ones where they work, else one for each request. */
export class WorkerPool {
  mode: BridgeMode = 'worker';
  /** Workers that died, or were killed for not answering. */
  restarts = 0;

  readonly #program: string;
  readonly #all = new Set<Worker>();
  readonly #idle = new Map<Worker, NodeJS.Timeout>();
  readonly #lentAt = new Map<Worker, number>();
  readonly #waiting: (() => void)[] = [];
  #hasBeenGreeted = false;
  #isClosed = false;

  constructor(program: string) {
    this.#program = program;
  }

  async borrow(deadline: Deadline): Promise<Worker> {
    const { execa } = await import('execa');
    for (;;) {
      deadline.throwIfCancelled();
      if (this.#isClosed) throw new ToolError('cancelled', 'The server is shutting down.');
      // The latest, so that extras go unused and are let go.
      const idle = [...this.#idle.keys()].findLast((worker) => worker.isAlive);
      if (idle) return this.#lend(idle);
      if (this.#hasRoom()) {
        const worker = this.#adopt(new Worker(execa, this.#program, this.mode));
        if (worker.mode === 'one-shot' || (await this.#awaitGreeting(worker, deadline))) return this.#lend(worker);
      } else {
        await deadline.race(new Promise<void>((wake) => this.#waiting.push(wake)), STUCK_MS);
      }
    }
  }

  giveBack(worker: Worker): void {
    this.#lentAt.delete(worker);
    if (worker.mode === 'one-shot' || worker.requestCount >= MAX_REQUESTS || !worker.isAlive) {
      this.#retire(worker);
    } else {
      const idleMs = this.#idle.size === 0 ? LAST_IDLE_MS : EXTRA_IDLE_MS;
      this.#idle.set(worker, setTimeout(() => this.#retire(worker), idleMs).unref());
    }
    this.#wakeWaiters();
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
    const stuck = [...this.#lentAt.values()].filter((time) => performance.now() - time > STUCK_MS);
    return this.#all.size - Math.min(stuck.length, MAX_WORKERS * 2) < MAX_WORKERS;
  }

  #adopt(worker: Worker): Worker {
    this.#all.add(worker);
    worker.ended.then(() => {
      if (this.#idle.has(worker)) this.restarts++;
      this.#forget(worker);
      this.#all.delete(worker);
      this.#wakeWaiters();
    });
    return worker;
  }

  async #awaitGreeting(worker: Worker, deadline: Deadline): Promise<boolean> {
    const greeting = new Deadline(this.#hasBeenGreeted ? LATER_GREETING_MS : GREETING_MS, deadline.signal);
    const outcome = await greeting.race(worker.greeted).catch(async (error: unknown) => {
      await this.#retire(worker);
      throw error;
    });
    if (outcome === true) {
      this.#hasBeenGreeted = true;
      return true;
    }
    await this.#retire(worker);
    if (worker.spawnError) {
      throw new ToolError(
        'browser_unavailable',
        `Could not run ${this.#program} (${worker.spawnError}). Arc is driven through osascript, on macOS only. ` +
          'Check ARC_MCP_OSASCRIPT, or set ARC_MCP_BROWSER=chromium.',
      );
    }
    if (!this.#hasBeenGreeted) this.mode = 'one-shot';
    else if (deadline.expired || worker.stderr) throw new WorkerNoReply(false, worker.stderr);
    return false;
  }

  #lend(worker: Worker): Worker {
    this.#forget(worker);
    this.#lentAt.set(worker, performance.now());
    return worker;
  }

  #retire(worker: Worker): Promise<void> {
    this.#forget(worker);
    return worker.kill();
  }

  #forget(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    this.#lentAt.delete(worker);
  }

  #wakeWaiters(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
