import { addressExcerpt, withoutMargins } from '../../core/excerpt.ts';
import { attribute } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { navigationTiming } from '../reading/readiness.ts';
import { violations } from './violations.ts';

const MAX_BROKEN_IMAGES = 20;

interface LayoutShift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
}

/** Some entry types are available only through an observer. */
function entriesOf(type: string): PerformanceEntry[] {
  const observer = new PerformanceObserver(() => undefined);
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** The worst burst of shifts: those under a second apart, for five seconds at most. */
function cumulativeLayoutShift(): number {
  let worst = 0;
  let burst = { total: 0, start: 0, last: Number.NEGATIVE_INFINITY };
  for (const { value, hadRecentInput, startTime } of entriesOf('layout-shift') as LayoutShift[]) {
    if (hadRecentInput) continue;
    if (startTime - burst.last > 1_000 || startTime - burst.start > 5_000) {
      burst = { total: 0, start: startTime, last: 0 };
    }
    burst.total += value;
    burst.last = startTime;
    worst = Math.max(worst, burst.total);
  }
  return Number(worst.toFixed(3));
}

/** A paint after the tab was hidden measures when the user came back to it, so it is ignored. */
function largestPaintTime(hiddenAt = Number.POSITIVE_INFINITY): number | undefined {
  const paints = entriesOf('largest-contentful-paint').filter((paint) => paint.startTime < hiddenAt);
  return paints.at(-1)?.startTime;
}

function brokenImages(): string[] {
  const isBroken = (image: HTMLImageElement) =>
    image.complete && image.naturalWidth === 0 && Boolean(attribute(image, 'src') || attribute(image, 'srcset'));
  const urls = selectEverywhere<HTMLImageElement>('img')
    .filter(isBroken)
    .map((image) => addressExcerpt(image.currentSrc || image.src));
  return [...new Map(urls.map((url) => [withoutMargins(url), url])).values()].slice(0, MAX_BROKEN_IMAGES);
}

export function diagnose() {
  const timing = navigationTiming();
  const rounded = (ms: number | undefined) => (ms ? Math.round(ms) : undefined);
  const tasks = entriesOf('longtask').map((task) => task.duration);
  const hiddenAt = performance.getEntriesByType('visibility-state').find(({ name }) => name === 'hidden')?.startTime;
  const { memory } = performance as { memory?: { usedJSHeapSize: number } };
  return {
    brokenImages: brokenImages(),
    cspViolations: violations(),
    performance: {
      ttfbMs: rounded(timing?.responseStart),
      domContentLoadedMs: rounded(timing?.domContentLoadedEventEnd),
      loadMs: rounded(timing?.loadEventEnd),
      lcpMs: rounded(largestPaintTime(hiddenAt)),
      cls: cumulativeLayoutShift(),
      longTasks: { count: tasks.length, longestMs: Math.round(Math.max(0, ...tasks)) },
      heapMb: memory && Number((memory.usedJSHeapSize / 2 ** 20).toFixed(1)),
    },
    startedAt: performance.timeOrigin,
    isPainted: performance.getEntriesByType('paint').length > 0,
    wasHidden: hiddenAt !== undefined,
  };
}
