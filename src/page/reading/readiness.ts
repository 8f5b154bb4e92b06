import { excerpt } from '../../core/excerpt.ts';
import { isErrorPage } from '../../core/origins.ts';
import { foldSpace } from '../../core/text.ts';
import { watchBackgroundChanges } from '../actions/mutations.ts';
import { IS_WEBKIT, navigationApi } from '../dom/engine.ts';
import { bodyOf, renderedTextOf } from '../dom/nodes.ts';
import { readyStateOf } from '../mark.ts';

export const documentId = `${performance.timeOrigin}-${Math.random().toString(36).slice(2, 8)}`;

/** Without the Navigation API, only this event tells of a move between two entries that share a URL. */
let moveCount = 0;
addEventListener('popstate', () => moveCount++);

export type Readiness = ReturnType<typeof readiness>;

export function navigationTiming(): PerformanceNavigationTiming | undefined {
  return performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined;
}

/** WebKit's error page has text, although nothing was fetched and its address is not one of the web. */
function webKitError(timing: PerformanceNavigationTiming | undefined): string | undefined {
  if (timing || !IS_WEBKIT || /^(?:https?|file|data|blob):/.test(location.protocol)) return undefined;
  return excerpt(foldSpace(renderedTextOf(bodyOf(document))), 200) || undefined;
}

export function readiness() {
  if (document.readyState === 'complete') watchBackgroundChanges();
  const timing = navigationTiming();
  const isChromiumError = isErrorPage(location.href);
  const reason = isChromiumError ? document.querySelector('.error-code')?.textContent?.trim() : webKitError(timing);
  const showsError = isChromiumError || reason !== undefined;
  // An error status with no body gets the browser's page too, yet the server did answer.
  const status = timing?.responseStatus || Number(/HTTP ERROR (\d+)/.exec(reason ?? '')?.[1]) || undefined;
  const hasFailed = showsError && (status ?? 0) < 400;
  return {
    ready: readyStateOf(),
    /** Differs for every history entry, also for two that share a document and a URL. */
    entry: `${documentId} ${navigationApi()?.currentEntry?.id ?? `${moveCount} ${location.href}`}`,
    historyLength: history.length,
    /** In epoch milliseconds by the current system clock. */
    navigationStartedAt: Date.now() - performance.now(),
    status,
    /** Set on the browser's own error page. */
    failure: hasFailed ? { url: timing?.name ?? '', reason: reason || 'the browser showed its error page' } : undefined,
  };
}

/** Moves through the history, and returns the state from before the move. */
export function traverse({ delta }: { delta: number }): Readiness {
  const before = readiness();
  if (history.length > 1) history.go(delta);
  return before;
}
