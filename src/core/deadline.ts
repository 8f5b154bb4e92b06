import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from './errors.ts';

export const TIMED_OUT = Symbol('timed out');

const FIRST_PAUSE_MS = 2;
const MAX_PAUSE_MS = 100;

/** The time that a call, or one wait inside it, has left, and the signal that cancels it. */
export class Deadline {
  readonly #startedAt = performance.now();
  readonly #limitMs: number;
  #nextPauseMs = FIRST_PAUSE_MS;

  constructor(
    limitMs: number,
    readonly signal: AbortSignal = new AbortController().signal,
  ) {
    this.#limitMs = limitMs;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.#startedAt);
  }

  get remainingMs(): number {
    return Math.max(0, this.#limitMs - this.elapsedMs);
  }

  get expired(): boolean {
    return this.remainingMs === 0;
  }

  /** A shorter deadline that starts now and shares this one's cancellation. */
  within(limitMs: number): Deadline {
    return new Deadline(Math.min(limitMs, this.remainingMs), this.signal);
  }

  throwIfCancelled(): void {
    if (!this.signal.aborted) return;
    throw this.signal.reason instanceof ToolError
      ? this.signal.reason
      : new ToolError('cancelled', 'The call was cancelled.');
  }

  async sleep(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => this.throwIfCancelled());
  }

  /** The gap between two polls: short at first, longer as the wait goes on, and cut short by `wake`. */
  async pause(wake?: Promise<unknown>): Promise<void> {
    const ms = Math.min(this.#nextPauseMs, this.remainingMs);
    this.#nextPauseMs = Math.min(this.#nextPauseMs * 2, MAX_PAUSE_MS);
    await (wake ? this.race(wake, ms) : this.sleep(ms));
  }

  /** Calls `look` at least once, and again until it gives something or the time is up. */
  async poll<T>(look: () => Promise<T | undefined>, wake?: () => Promise<unknown> | undefined): Promise<T | undefined> {
    for (;;) {
      this.throwIfCancelled();
      const found = await look();
      if (found !== undefined || this.expired) return found;
      await this.pause(wake?.());
    }
  }

  /** Polls until `holds` is true, and gives false if the time runs out first. */
  async until(holds: () => unknown, wake?: () => Promise<unknown> | undefined): Promise<boolean> {
    return (await this.poll(async () => ((await holds()) ? true : undefined), wake)) ?? false;
  }

  /** Waits for `work` for `ms` at most. The work itself goes on. */
  race<T>(work: Promise<T>, ms = this.remainingMs): Promise<T | typeof TIMED_OUT> {
    const { signal } = this;
    return new Promise<T | typeof TIMED_OUT>((resolve, reject) => {
      const stopListening = () => {
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
      };
      const giveUp = () => {
        stopListening();
        resolve(TIMED_OUT);
      };
      const timer = setTimeout(giveUp, signal.aborted ? 0 : ms);
      signal.addEventListener('abort', giveUp);
      work.then(resolve, reject).finally(stopListening);
    }).then((outcome) => {
      if (outcome === TIMED_OUT) this.throwIfCancelled();
      return outcome;
    });
  }
}
