import type { Deadline } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';

/** A load that is over sooner than this is sent no script. */
const FIRST_PROBE_MS = 50;
const REPLY_WAIT_MS = 40;
const MAX_UNANSWERED = 3;

export const isStillLoading = (readyState: unknown) => readyState === 'loading' || readyState === 'interactive';

/**
 * Finds out when a loading tab has its new document. A script that meets the swap of documents is never answered and
 * holds up a worker, so the probe does not wait for a slow reply, and leaves few of them open.
 */
export class LoadProbe {
  #startsAt: number | undefined;
  #unanswered = 0;
  #hasFound = false;

  /** The old document answers until the navigation commits, and is complete. */
  async findsNewDocument(readReadyState: () => Promise<string | undefined>, deadline: Deadline): Promise<boolean> {
    this.#startsAt ??= performance.now() + FIRST_PROBE_MS;
    if (performance.now() < this.#startsAt || this.#unanswered >= MAX_UNANSWERED) return this.#hasFound;
    this.#unanswered++;
    const noteState = (state: string | undefined) => {
      this.#unanswered--;
      this.#hasFound ||= isStillLoading(state);
    };
    await deadline.race(readReadyState().then(noteState, ignore), REPLY_WAIT_MS);
    return this.#hasFound;
  }
}
