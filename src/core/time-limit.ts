import { runInNewContext } from 'node:vm';
import { TIMED_OUT } from './deadline.ts';

/** Stops synchronous work, even inside a regular expression. For work that is mostly too short to be worth a thread. */
export function runAtMost<Value>(limitMs: number, work: () => Value): Value | typeof TIMED_OUT {
  try {
    return runInNewContext('work()', { work }, { timeout: limitMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TIMED_OUT;
    throw error;
  }
}
