import { type Handover, KEY, type Marked, marked, readyStateOf } from '../mark.ts';

export type DocumentFacts = ReturnType<typeof factsOf>;

/** A document with no origin has no storage, and a full one takes no more. */
function withStorage<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

function factsOf({ mark, handover }: Marked) {
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const startedAt = Date.now() - performance.now();
  return {
    mark,
    handover,
    url: location.href,
    referrer: document.referrer,
    historyLength: history.length,
    /** It was reloaded, or reached through the history. */
    isRevisit: entry !== undefined && entry.type !== 'navigate',
    /** The empty document with which a tab begins, or one like it. */
    isEmpty: location.href === 'about:blank' && !document.body?.hasChildNodes(),
    startedAt,
    committedAt: startedAt + performance.timing.domLoading - performance.timing.navigationStart,
  };
}

/** Gives the document this mark unless it has one, and tells what can show which tab it is in. */
export function inspect(mark: string): string {
  if (!marked()) {
    const handover = withStorage((storage) => JSON.parse(storage.getItem(KEY) ?? '') as Handover);
    Object.defineProperty(window, KEY, { value: { mark, handover } });
  }
  return JSON.stringify(factsOf(marked() as Marked));
}

/** Has the document hand over its mark as it goes. A copy of the tab that is made before then gets none. */
export function watch(): void {
  const state = marked();
  if (!state || state.isWatched) return;
  state.isWatched = true;
  const arrive = () => {
    state.leavingAt = undefined;
    withStorage((storage) => storage.removeItem(KEY));
  };
  arrive();
  addEventListener('pageshow', ({ persisted }) => persisted && arrive());
  addEventListener('beforeunload', ({ isTrusted }) => {
    if (isTrusted) state.leavingAt = Date.now();
  });
  addEventListener('pagehide', () => {
    const handover: Handover = { mark: state.mark, leftAt: Date.now() };
    withStorage((storage) => storage.setItem(KEY, JSON.stringify(handover)));
  });
}

/** Gives the ready state, when a navigation away began or else 0, and the address. */
export function loadState(): string {
  return `${readyStateOf()} ${marked()?.leavingAt ?? 0} ${location.href}`;
}

export function stopLoading(): void {
  stop();
  Object.assign(marked() ?? {}, { leavingAt: undefined, wasStopped: true });
}
