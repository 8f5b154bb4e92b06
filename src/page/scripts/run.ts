import { needsDevTools } from '../errors.ts';
import { HELPERS } from './helpers.ts';
import { injectScript, onMessage } from './main-world.ts';
import { outcomeOf, type ScriptOutcome } from './outcome.ts';
import { type PromiseState, trackPromise } from './promises.ts';

export function runScript(request: { promiseId: string; maxChars: number }, script: unknown) {
  const run = () => (script as (helpers: typeof HELPERS) => unknown)(HELPERS);
  return trackPromise(request.promiseId, outcomeOf(run, request.maxChars));
}

/** Waits for the result of a script in the page's own world. With `source`, it also starts that script. */
export function awaitMainWorld(request: { promiseId: string; source?: string }): PromiseState<ScriptOutcome> {
  const { promiseId, source } = request;
  const report = new Promise<string>((resolve) => onMessage(promiseId, resolve, true));
  if (source !== undefined && !injectScript(source)) {
    throw needsDevTools(
      `This page's Content Security Policy forbids the script element that world "main" needs, so nothing ran.`,
    );
  }
  return trackPromise(promiseId, report.then(JSON.parse));
}
