import type { WorkerError } from './protocol.ts';

/** The worker itself went no further, as opposed to an Apple Event failing. */
export class Aborted extends Error {
  constructor(readonly reason: WorkerError['reason']) {
    super(String(reason));
  }
}

export const NO_SUCH_OBJECT = -1728;
export const INVALID_INDEX = -1719;

export function hasErrorNumber(error: unknown, numbers: number[]): boolean {
  return numbers.includes((error as { errorNumber: number }).errorNumber);
}

/** Can't get object, invalid index, handler failed, not understood: how a browser says that a thing is gone. */
const OBJECT_IS_GONE = [NO_SUCH_OBJECT, INVALID_INDEX, -10000, -1708];

export function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrorNumber(error, OBJECT_IS_GONE)) return undefined;
    throw error;
  }
}

/** Not running, connection lost: what an app that is starting can answer. */
const APP_IS_STARTING = [-600, -609];

export function unlessStarting(send: () => unknown): void {
  try {
    send();
  } catch (error) {
    if (!hasErrorNumber(error, APP_IS_STARTING)) throw error;
  }
}

export function requireVerb<Verb>(verb: Verb | undefined): Verb {
  if (!verb) throw new Aborted('missing-verb');
  return verb;
}
