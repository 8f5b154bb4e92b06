import { randomUUID } from 'node:crypto';
import { exportsOf } from '../../../core/bundles.ts';
import { source } from '../../../generated/page-tab-mark.ts';
import type { Script } from '../../driver.ts';
import { unlessExpired } from '../page-scripts.ts';

/** An expression that gives the exports of `page/bundles/tab-mark.ts`. */
const TAB_MARK = exportsOf(source);
const MISS = 'miss';

/** It gives the JSON of a document's `DocumentFacts`. */
export const INSPECTION: Script = { source: () => `${TAB_MARK}.inspect("${randomUUID()}")`, changesPage: false };
export const LOAD_STATE: Script = { source: () => `${TAB_MARK}.loadState()`, changesPage: false };
export const STOP_LOADING = unlessExpired(`${TAB_MARK}.stopLoading()`);
export const CLOSE_ITSELF = unlessExpired('(window.close(),window.closed)');

/** No function is handed the mark, so a page in another tab cannot learn which one is expected. */
export const hasMark = (mark: string) => `window.arcControlTab?.mark===${JSON.stringify(mark)}`;

/** A script that evaluates the expression only in the document with that mark. */
export function guarded(mark: string, expression: string): string {
  const run = `try{"+"+(${expression})}catch{"-"}`;
  const watch = `window.arcControlTab.isWatched||${TAB_MARK}.watch()`;
  return `if(${hasMark(mark)}){${watch};${run}}else"${MISS}"`;
}

/** Gives `elsewhere` if another document got the script, and no `text` if the expression threw. */
export function readGuarded(reply: string): 'elsewhere' | { text?: string } {
  if (reply === MISS) return 'elsewhere';
  return reply.startsWith('+') ? { text: reply.slice(1) } : {};
}
