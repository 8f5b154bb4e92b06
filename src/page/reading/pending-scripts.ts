import { attribute, selectAll } from '../dom/nodes.ts';

const SCRIPTS = 'script[src]:not([nomodule]), link[rel=modulepreload][href]';
const RUNNABLE_TYPE = /^(?:|module|(?:text|application)\/(?:java|ecma)script)$/i;
/** Unless the page raised it, the browser keeps this many resource timings. */
export const TIMING_BUFFER_SIZE = 250;

/** When each script that had not arrived was first seen. One whose loading has ended has 0. */
const awaitedSince = new WeakMap<Element, number>();

/** The page's own view, for where the browser tells of no requests. It cannot see a bare `import()`. */
export function isLoadingScripts({ maxWaitMs }: { maxWaitMs: number }): boolean {
  const timings = performance.getEntriesByType('resource');
  if (timings.length >= TIMING_BUFFER_SIZE) return false;
  const arrived = new Set(timings.map(({ name }) => name));
  const pending = selectAll<HTMLScriptElement | HTMLLinkElement>(document, SCRIPTS).filter((element) => {
    const url = 'src' in element ? element.src : element.href;
    return /^https?:/.test(url) && !arrived.has(url) && RUNNABLE_TYPE.test(attribute(element, 'type') ?? '');
  });
  for (const element of pending.filter((each) => !awaitedSince.has(each))) {
    awaitedSince.set(element, Date.now());
    for (const type of ['load', 'error']) element.addEventListener(type, () => awaitedSince.set(element, 0));
  }
  return pending.some((element) => Date.now() - (awaitedSince.get(element) ?? 0) < maxWaitMs);
}
