import { Mutex } from 'async-mutex';
import { type Deadline, TIMED_OUT } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';
import type { TabLink } from '../drivers/driver.ts';
import type { PageState } from '../page/protocol.ts';
import type { Recording } from './recording.ts';

/** The person can close tabs without any call noticing, so the states are bounded too. */
const MAX_TABS = 200;

/** An action that a dialog interrupted. */
export interface Interruption {
  actionId: string;
  /** The tab's document as it was before the action. */
  before: Pick<PageState, 'url' | 'documentId'> | undefined;
}

/** All that is kept of a tab between calls, above the driver. Every session shares it. */
export class TabState {
  recording: Recording | undefined;
  interruption: Interruption | undefined;
  /** The link on which traffic has been recorded. A recorder that was stopped is not started again halfway. */
  recordedLink: TabLink | undefined;
  /** Where the page can forge its replies: the address that `location` last gave. */
  address: string | undefined;
  /** The document that was last seen to be allowed to send requests to its own origin. */
  documentThatSends: PageState['documentId'] | undefined;
  readonly #mutex = new Mutex();

  get isLocked(): boolean {
    return this.#mutex.isLocked();
  }

  /** Calls on one tab run one at a time. This waits for the earlier ones, and gives the function that unlocks. */
  async lock(deadline: Deadline): Promise<() => void> {
    const acquired = this.#mutex.acquire();
    try {
      const unlock = await deadline.race(acquired);
      if (unlock !== TIMED_OUT) return unlock;
      throw new ToolError('timed_out', 'Earlier calls on this tab took all the time, so nothing was done. Try again.');
    } catch (error) {
      void acquired.then((unlock) => unlock());
      throw error;
    }
  }
}

export class TabStates {
  /** Least recently used first. */
  readonly #byId = new Map<string, TabState>();

  get ids(): string[] {
    return [...this.#byId.keys()];
  }

  of(tabId: string): TabState {
    const state = this.#byId.get(tabId) ?? new TabState();
    this.#byId.delete(tabId);
    this.#byId.set(tabId, state);
    for (const [id, oldest] of this.#byId) {
      if (this.#byId.size <= MAX_TABS) break;
      if (id !== tabId && !oldest.isLocked) this.#byId.delete(id);
    }
    return state;
  }

  drop(tabIds: readonly string[]): void {
    for (const id of tabIds) this.#byId.delete(id);
  }
}
