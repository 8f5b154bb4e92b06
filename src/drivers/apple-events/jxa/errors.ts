import { APP_IS_DOWN, OBJECT_IS_GONE } from '../error-numbers.ts';
import type { WorkerError } from './protocol.ts';

/** The worker itself went no further, as opposed to an Apple Event failing. */
export class Aborted extends Error {
  constructor(readonly reason: WorkerError['reason']) {
    super(String(reason));
  }
}

export function hasErrorNumber(error: unknown, numbers: number[]): boolean {
  return numbers.includes((error as { errorNumber: number }).errorNumber);
}

export function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrorNumber(error, OBJECT_IS_GONE)) return undefined;
    throw error;
  }
}

export function unlessStarting(send: () => unknown): void {
  try {
    send();
  } catch (error) {
    if (!hasErrorNumber(error, APP_IS_DOWN)) throw error;
  }
}

export function requireVerb<Verb>(verb: Verb | undefined): Verb {
  if (!verb) throw new Aborted('missing-verb');
  return verb;
}
