import { setTimeout as delay } from 'node:timers/promises';

export const never = () => new Promise<never>(() => {});

/** Resolves to whether the condition came true in time. */
export async function until(condition: () => unknown, timeoutMs = 5000) {
  const deadline = Date.now() + timeoutMs;
  while (!(await condition())) {
    if (Date.now() > deadline) return false;
    await delay(5);
  }
  return true;
}

/** For a DevTools call that can fail only because its page has closed, which leaves nothing to do. */
export const ignoreClosed = () => undefined;
