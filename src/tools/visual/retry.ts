import type { Deadline } from '../../core/deadline.ts';
import { hasCode } from '../../core/errors.ts';

/** A try keeps the page busy, so it is left some time for its own work. */
const PAUSE_MS = 150;

/** Tries until `isFinal` or the time is up, and gives the last try. A page that changes under a try is tried again. */
export async function retry<Value>(wait: Deadline, attempt: () => Promise<Value>, isFinal: (value: Value) => boolean) {
  for (;;) {
    try {
      const value = await attempt();
      if (isFinal(value) || wait.expired) return value;
    } catch (error) {
      if (wait.expired || !hasCode(error, 'no_match', 'not_actionable', 'outcome_unknown')) throw error;
    }
    await wait.sleep(Math.min(PAUSE_MS, wait.remainingMs));
  }
}
