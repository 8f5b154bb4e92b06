import { setTimeout as pause } from 'node:timers/promises';

/** Polls until `check` gives something truthy, and returns it. */
export async function eventually(check: () => unknown, timeoutMs = 20_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
    await pause(25);
  }
}
