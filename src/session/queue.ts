import { Mutex } from 'async-mutex';
import { type Deadline, TIMED_OUT } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';

/** Calls on one tab take turns, whichever session they come from. */
export class TabQueue {
  readonly #turns = new Map<string, Mutex>();

  /** Waits for the tab, and gives the function that frees it. */
  async enter(tabId: string, deadline: Deadline): Promise<() => void> {
    const mutex = this.#turns.get(tabId) ?? new Mutex();
    this.#turns.set(tabId, mutex);
    const acquired = mutex.acquire().then((release) => () => {
      release();
      if (!mutex.isLocked() && this.#turns.get(tabId) === mutex) this.#turns.delete(tabId);
    });
    try {
      const leave = await deadline.race(acquired);
      if (leave !== TIMED_OUT) return leave;
      throw new ToolError('timed_out', 'Earlier calls on this tab took all the time, so nothing was done.');
    } catch (error) {
      void acquired.then((leave) => leave());
      throw error;
    }
  }
}
