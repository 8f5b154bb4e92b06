import { isErrorPage } from '../../core/origins.ts';
import { watchBackgroundChanges } from '../actions/activity.ts';

export const documentId = `${performance.timeOrigin}-${Math.random().toString(36).slice(2, 8)}`;

export type Readiness = ReturnType<typeof readiness>;

export function navigationTiming(): PerformanceNavigationTiming | undefined {
  return performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined;
}

export function readiness() {
  if (document.readyState === 'complete') watchBackgroundChanges();
  const timing = navigationTiming();
  const showsError = isErrorPage(location.href);
  const reason = showsError ? document.querySelector('.error-code')?.textContent?.trim() : undefined;
  // An error status with no body gets the browser's page too, yet the server did answer.
  const status = timing?.responseStatus || Number(/HTTP ERROR (\d+)/.exec(reason ?? '')?.[1]) || undefined;
  const hasFailed = showsError && (status ?? 0) < 400;
  return {
    ready: document.readyState,
    /** Differs for every history entry, also for two that share a document and a URL. */
    entry: `${documentId} ${navigation.currentEntry?.id ?? location.href}`,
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
