import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { hasCode } from '../../core/errors.ts';
import {
  AppleEventError,
  ARC_IS_GONE,
  awaitingPermission,
  mayHaveHappened,
  NOT_PERMITTED,
  outcomeUnknown,
  WorkerNoReply,
} from './errors.ts';
import type { Args, Changes, Name, Reads, Result } from './jxa/protocol.ts';
import { WorkerPool } from './pool.ts';

const READ_PATIENCE_MS = 8_000;
const CHANGE_PATIENCE_MS = 5_000;
/** A person needs time to read macOS's prompt. */
const PROMPT_PATIENCE_MS = 25_000;
const MIN_PATIENCE_MS = 2_000;
/** Between a request's expiry and giving up on it, so that the answer to a last-moment start still arrives. */
const EXPIRY_MARGIN_MS = 300;

export interface Exchange<N extends Name> {
  name: N;
  /** Made only when a worker is free, so that waiting for one does not use up the script's life. */
  args(expires: number): Args<N>;
  replyTimeoutMs: number;
  isRepeatable: boolean;
}

/** Even a wait that has run out looks once, and one that has not must leave time to name the cause. */
function patience(longestMs: number, deadline: Deadline): number {
  return Math.max(MIN_PATIENCE_MS, Math.min(longestMs, deadline.remainingMs - EXPIRY_MARGIN_MS));
}

/** Carries requests to Arc, each change at most once. */
export class Bridge {
  readonly pool: WorkerPool;
  #isPermitted = false;

  constructor(program: string) {
    this.pool = new WorkerPool(program);
  }

  async read<N extends keyof Reads>(name: N, args: Args<N>, deadline: Deadline): Promise<Result<N>> {
    await this.ensurePermission(deadline);
    const replyTimeoutMs = patience(READ_PATIENCE_MS, deadline);
    return this.exchange({ name, args: () => args, replyTimeoutMs, isRepeatable: true }, deadline).catch((error) => {
      // A one-shot process cannot say how far it got, but a read changes nothing however far that was.
      throw error instanceof WorkerNoReply ? new WorkerNoReply(false, error.stderr) : error;
    });
  }

  /** Any failure but `outcome_unknown` and a cancellation means that the change has not happened and will not. */
  async change<N extends keyof Changes>(name: N, args: Args<N>, deadline: Deadline): Promise<Result<N>> {
    await this.ensurePermission(deadline);
    const exchange = { name, args: () => args, replyTimeoutMs: CHANGE_PATIENCE_MS, isRepeatable: false };
    return this.exchange(exchange, deadline).catch((error: unknown) => {
      if (!mayHaveHappened(error)) throw error;
      const answer = error instanceof AppleEventError ? `answered with error ${error.reason}` : 'did not confirm it';
      throw outcomeUnknown(`The request was sent, but Arc ${answer}.`);
    });
  }

  /** Starts Arc if it is not running, and tells whether it had to. */
  launch(deadline: Deadline): Promise<boolean> {
    return this.#withTimeForPrompt('launch', deadline);
  }

  /** The first event waits for as long as macOS's prompt is up, so it is a harmless one with a deadline of its own. */
  async ensurePermission(deadline: Deadline): Promise<void> {
    if (this.#isPermitted) return;
    await this.#withTimeForPrompt('countWindows', deadline);
    this.#isPermitted = true;
  }

  /** Throws `AppleEventError` or `WorkerNoReply`. Tries once more where the worker, rather than Arc, may be at fault. */
  async exchange<N extends Name>(exchange: Exchange<N>, deadline: Deadline): Promise<Result<N>> {
    try {
      return await this.#attempt(exchange, deadline);
    } catch (error) {
      const workerDied = error instanceof WorkerNoReply && error.stderr !== undefined;
      const mayBeStale =
        error instanceof AppleEventError && ARC_IS_GONE.includes(error.reason) && this.pool.mode === 'worker';
      const isSafe = exchange.isRepeatable || !mayHaveHappened(error);
      if (!isSafe || !(workerDied || mayBeStale)) throw error;
      // An old process may not notice that Arc has come back.
      if (mayBeStale) this.pool.retireIdle();
      return this.#attempt(exchange, deadline);
    }
  }

  async #withTimeForPrompt<N extends 'launch' | 'countWindows'>(name: N, deadline: Deadline): Promise<Result<N>> {
    const replyTimeoutMs = patience(PROMPT_PATIENCE_MS, deadline);
    try {
      return await this.exchange<N>({ name, args: () => ({}), replyTimeoutMs, isRepeatable: true }, deadline);
    } catch (error) {
      throw error instanceof WorkerNoReply && error.stderr === undefined ? awaitingPermission() : error;
    }
  }

  async #attempt<N extends Name>(exchange: Exchange<N>, deadline: Deadline): Promise<Result<N>> {
    const { name, args, replyTimeoutMs, isRepeatable } = exchange;
    const worker = await this.pool.borrow(deadline);
    const expires = Date.now() + replyTimeoutMs - EXPIRY_MARGIN_MS;
    const answer = worker.ask({ name, args: args(expires), expires });
    const reply = await deadline.race(answer, replyTimeoutMs).catch(async (error: unknown) => {
      await this.pool.discard(worker);
      // Nobody hears the reply to a cancelled call. Any other reason to stop must not pass for "nothing happened".
      throw worker.mayHaveSent && !isRepeatable && !hasCode(error, 'cancelled') ? new WorkerNoReply(true) : error;
    });
    if (reply === TIMED_OUT || reply === undefined) {
      // Only a dead worker's account of how far it got is final.
      await this.pool.discard(worker);
      throw new WorkerNoReply(worker.mayHaveSent, reply === undefined ? worker.stderr : undefined);
    }
    this.pool.giveBack(worker);
    if (!reply.refusal) return reply.value as Result<N>;
    if (reply.refusal.reason === NOT_PERMITTED) this.#isPermitted = false;
    throw new AppleEventError(reply.refusal, reply.wasSent);
  }
}
