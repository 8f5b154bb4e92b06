import { ScriptReplyLost } from './errors.ts';

/** Most loads that are this short have ended by then, and so risk no script. */
const FIRST_PROBE_MS = 50;
const REPLY_TIMEOUT_MS = 200;
const MAX_LOSSES = 3;

/**
 * Finds out when a loading tab has its new document. A script that meets the swap of documents is never answered and
 * costs a worker, so the probe waits only briefly, and gives up on a page that is too busy for it.
 */
export class LoadProbe {
  #startsAt: number | undefined;
  #losses = 0;

  constructor(private readonly readReadyState: (replyTimeoutMs: number) => Promise<string | undefined>) {}

  /** The old document answers until the navigation commits, and is complete. */
  async findsNewDocument(): Promise<boolean> {
    this.#startsAt ??= performance.now() + FIRST_PROBE_MS;
    if (performance.now() < this.#startsAt || this.#losses >= MAX_LOSSES) return false;
    const state = await this.readReadyState(REPLY_TIMEOUT_MS).catch((error: unknown) => {
      if (!(error instanceof ScriptReplyLost)) throw error;
      this.#losses++;
    });
    return state === 'loading' || state === 'interactive';
  }
}
