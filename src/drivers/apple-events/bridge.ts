import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { hasCode } from '../../core/errors.ts';
import { outcomeUnknown } from '../errors.ts';
import type { Dialect } from './dialect.ts';
import { NOT_PERMITTED } from './error-numbers.ts';
import { AppleEventError, awaitingPermission, hasAppQuit, mayHaveHappened, WorkerNoReply } from './errors.ts';
import { InstanceFinder, otherCopy } from './instance.ts';
import type { Args, ChangeName, Name, ReadName, Result, SystemName } from './jxa/protocol.ts';
import { WorkerPool } from './worker-pool.ts';

const READ_TIMEOUT_MS = 8_000;
const TAB_BY_TAB_TIMEOUT_MS = 25_000;
const CHANGE_TIMEOUT_MS = 5_000;
/** A person needs time to read macOS's prompt. */
const PROMPT_TIMEOUT_MS = 25_000;
const MIN_TIMEOUT_MS = 2_000;
/** Between a request's expiry and giving up on it, so that the answer to a last-moment start still arrives. */
const EXPIRY_MARGIN_MS = 300;

interface BridgeRequest<N extends Name> {
  name: N;
  /** Called only when a worker is free, so that the wait for one does not count towards the script's expiry. */
  args(expires: number): Args<N>;
  replyTimeoutMs: number;
  isRepeatable: boolean;
}

/** A request gets some time even after the deadline, and otherwise ends early enough to report why it failed. */
function timeoutWithin(maxMs: number, deadline: Deadline): number {
  return Math.max(MIN_TIMEOUT_MS, Math.min(maxMs, deadline.remainingMs - EXPIRY_MARGIN_MS));
}

/** Carries requests to the browser, each change at most once. */
export class Bridge {
  readonly pool: WorkerPool;
  readonly #instances?: InstanceFinder;
  #isPermitted = false;

  constructor(
    readonly dialect: Dialect,
    program: string,
    userDataDir?: string,
  ) {
    this.pool = new WorkerPool(dialect, program);
    this.#instances = dialect.idsLastForOneRun ? new InstanceFinder(dialect, userDataDir) : undefined;
  }

  async read<N extends ReadName>(name: N, args: Args<N>, deadline: Deadline): Promise<Result<N>> {
    await this.ensurePermission(deadline);
    const mayBeLong = this.dialect.readsTabByTab && ['tabs', 'selection', 'frontWindow'].includes(name);
    const replyTimeoutMs = timeoutWithin(mayBeLong ? TAB_BY_TAB_TIMEOUT_MS : READ_TIMEOUT_MS, deadline);
    return this.send({ name, args: () => args, replyTimeoutMs, isRepeatable: true }, deadline).catch((error) => {
      // A one-shot process cannot say how far it got, but a read changes nothing however far that was.
      throw error instanceof WorkerNoReply ? new WorkerNoReply(this.dialect, false, error.stderr) : error;
    });
  }

  /** Any failure but `outcome_unknown` and a cancellation means that the change has not happened and will not. */
  async change<N extends ChangeName>(name: N, args: Args<N>, deadline: Deadline): Promise<Result<N>> {
    await this.ensurePermission(deadline);
    const request = { name, args: () => args, replyTimeoutMs: CHANGE_TIMEOUT_MS, isRepeatable: false };
    return this.send(request, deadline).catch((error: unknown) => {
      if (!mayHaveHappened(error)) throw error;
      const answer = error instanceof AppleEventError ? `answered with error ${error.reason}` : 'did not confirm it';
      throw outcomeUnknown(`The request was sent once, but ${this.dialect.appName} ${answer}.`);
    });
  }

  /** For what macOS answers itself, which needs neither the browser nor the permission to control it. */
  askSystem<N extends SystemName>(name: N, args: Args<N>, deadline: Deadline): Promise<Result<N>> {
    const replyTimeoutMs = timeoutWithin(READ_TIMEOUT_MS, deadline);
    return this.send({ name, args: () => args, replyTimeoutMs, isRepeatable: name !== 'notify' }, deadline);
  }

  /** Starts the browser if it is not running, and tells whether it had to. */
  async launch(deadline: Deadline): Promise<boolean> {
    return (await this.#withTimeForPrompt('launch', deadline)) === true;
  }

  /** The first event waits for as long as macOS's prompt is up, so it is a harmless one with a deadline of its own. */
  async ensurePermission(deadline: Deadline): Promise<void> {
    if (this.#isPermitted) return;
    await this.#withTimeForPrompt('ping', deadline);
    this.#isPermitted = true;
  }

  /** Throws `AppleEventError` or `WorkerNoReply`. It tries once more where the worker may be at fault. */
  async send<N extends Name>(request: BridgeRequest<N>, deadline: Deadline): Promise<Result<N>> {
    try {
      return await this.#sendToInstance(request, deadline);
    } catch (error) {
      const workerDied = error instanceof WorkerNoReply && error.stderr !== undefined;
      const mayBeStale = hasAppQuit(error) && this.pool.mode === 'worker';
      const isSafe = request.isRepeatable || !mayHaveHappened(error);
      if (!isSafe || !(workerDied || mayBeStale)) throw error;
      // An old process may not notice that the browser has been restarted.
      if (mayBeStale) this.pool.retireIdle();
      return this.#sendToInstance(request, deadline);
    }
  }

  /** The worker sends nothing unless the process that was last found still runs. */
  async #sendToInstance<N extends Name>(request: BridgeRequest<N>, deadline: Deadline): Promise<Result<N>> {
    for (let hasSearched = false; ; hasSearched = true) {
      try {
        return await this.#attempt(request, deadline);
      } catch (error) {
        if (hasAppQuit(error)) this.#instances?.noteQuit();
        if (!(error instanceof AppleEventError) || error.reason !== 'other-instance') throw error;
        if (hasSearched) throw otherCopy(this.dialect);
        await this.#instances?.find();
      }
    }
  }

  async #withTimeForPrompt(name: 'launch' | 'ping', deadline: Deadline): Promise<unknown> {
    const replyTimeoutMs = timeoutWithin(PROMPT_TIMEOUT_MS, deadline);
    try {
      return await this.send({ name, args: () => ({}), replyTimeoutMs, isRepeatable: true }, deadline);
    } catch (error) {
      throw error instanceof WorkerNoReply && error.stderr === undefined ? awaitingPermission(this.dialect) : error;
    }
  }

  async #attempt<N extends Name>(request: BridgeRequest<N>, deadline: Deadline): Promise<Result<N>> {
    const { name, args, replyTimeoutMs, isRepeatable } = request;
    const worker = await this.pool.acquire(deadline);
    const expires = Date.now() + replyTimeoutMs - EXPIRY_MARGIN_MS;
    const instance = this.#instances && (this.#instances.current ?? null);
    const answer = worker.ask({ appName: this.dialect.appName, instance, name, args: args(expires), expires });
    const reply = await deadline.race(answer, replyTimeoutMs).catch(async (error: unknown) => {
      await this.pool.discard(worker);
      // A cancelled call gets no reply. Any other reason to stop must not read as if nothing had happened.
      throw worker.mayHaveSent && !isRepeatable && !hasCode(error, 'cancelled')
        ? new WorkerNoReply(this.dialect, true)
        : error;
    });
    if (reply === TIMED_OUT || reply === undefined) {
      // The worker is killed first, because until then it could still send the event.
      await this.pool.discard(worker);
      throw new WorkerNoReply(this.dialect, worker.mayHaveSent, reply === undefined ? worker.stderr : undefined);
    }
    this.pool.release(worker);
    if (!reply.error) return reply.value as Result<N>;
    if (reply.error.reason === NOT_PERMITTED) this.#isPermitted = false;
    throw new AppleEventError(this.dialect, reply.error, reply.wasSent);
  }
}
