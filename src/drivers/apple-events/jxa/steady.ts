import { Aborted } from './errors.ts';

const MAX_TRIES = 8;

/** Repeats steps that the person can upset by moving a tab or a window, until they give something. */
export function untilSteady<T>(attempt: () => T | undefined): T {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const result = attempt();
    if (result !== undefined) return result;
  }
  throw new Aborted('kept-changing');
}
