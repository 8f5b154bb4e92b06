import { outcomeOf } from '../scripts/outcome.ts';

/** Runs in the page's own world, and reports to the page library through an event. */
export async function run(promiseId: string, maxChars: number, script: () => unknown): Promise<void> {
  const detail = JSON.stringify(await outcomeOf(script, maxChars));
  dispatchEvent(new CustomEvent(promiseId, { detail }));
}
