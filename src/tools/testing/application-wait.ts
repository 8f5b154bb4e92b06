import { exportsOf } from '../../core/bundles.ts';
import { tolerate } from '../../core/errors.ts';
import type { TabLog } from '../../drivers/log.ts';
import type { Tab } from '../../tab/tab.ts';
import { PageWork, type Pending } from './page-work.ts';

/** How long a page must do nothing. Without events less of its work shows, and least of what it began while loading. */
const QUIET_MS = { withEvents: 200, withoutEvents: 500, afterUnseenLoad: 1_000 };
const LOOK_GAP_MS = 25;

const REASONS: Record<Pending['kind'], string> = {
  request: 'a request had not been answered',
  script: 'a script had not arrived',
  timer: 'it was still setting timers',
  placeholder: 'it was empty or said that it was loading',
};
const UNSEEN_START =
  'Whether the page had finished: the requests, timers and import() calls that it began while it loaded show only once they end.';
const UNSEEN_WORK =
  'Whether the page had finished: under its Content Security Policy, its requests and timers show only once they end.';

export interface Settling {
  /** When the document's clock started, in epoch milliseconds. */
  startedAt?: number;
  /** Why the page is known not to have finished. */
  unfinished?: string;
  /** Why it may not have, although it seemed to. */
  doubt?: string;
}

/** Where events tell of each fetch it is left alone, as the watcher would show in the stack of a failed one. */
async function watcherSource(withFetch: boolean): Promise<string> {
  const { source } = await import('../../generated/page-work-watcher.ts');
  return `${exportsOf(source)}.watchWork(${withFetch})`;
}

/** For a tab that is still blank. Where the browser allows it, each page's timers are then followed from its start. */
export async function watchFromStart(tab: Tab): Promise<void> {
  tab.link.scripts?.preloadInMainWorld(await watcherSource(false));
}

/** Waits for the applications on the pages of one call to finish starting. */
export class ApplicationWait {
  /** What outlasted the wait on one page, such as a long poll, is not waited for on the next. */
  readonly #endless = new Set<string>();

  async settle(tab: Tab, log: TabLog, maxWaitMs: number): Promise<Settling> {
    const { events, dialogs } = tab.link;
    const wait = tab.deadline.within(maxWaitMs);
    const watcher = await watcherSource(!events);
    const quietMs = events ? QUIET_MS.withEvents : QUIET_MS.withoutEvents;
    let work: PageWork | undefined;
    let pauseMs: number | undefined;
    let hasScripts = true;
    const awaited = () => work?.pending.filter(({ key }) => !this.#endless.has(key)) ?? [];

    const isQuiet = async () => {
      await wait.sleep(work ? LOOK_GAP_MS : 0);
      const dialog = dialogs?.current();
      if (dialog) await dialogs?.answer(dialog, { accept: false });
      const progress = await tab.mainFrame
        .call('progress', { watcher, pauseMs, maxWaitMs }, { failIfLoading: true })
        .catch(tolerate('tab_loading', 'tab_unresponsive', 'dialog_open'));
      if (!progress) return false;
      // The page may have sent the tab on to another.
      const isNewDocument = work?.startedAt !== progress.startedAt;
      if (!work || isNewDocument) work = new PageWork(log, progress.startedAt);
      const hasChanged = work.update(progress, events?.isLoadingScripts(maxWaitMs) ?? progress.isLoadingScripts);
      hasScripts = progress.hasScripts;
      pauseMs = hasScripts && hasChanged ? quietMs : undefined;
      if (hasScripts && isNewDocument && !events) pauseMs = QUIET_MS.afterUnseenLoad;
      return pauseMs === undefined && !progress.isPausing && awaited().length === 0;
    };
    const hasSettled = await wait.until(isQuiet, tab.nextEvent);

    const left = awaited();
    // A placeholder beside other work is that work's, and says nothing of the next page's.
    for (const { kind, key } of left) if (kind !== 'placeholder' || left.length === 1) this.#endless.add(key);
    const reasons = new Set(work?.pending.map(({ kind }) => REASONS[kind]));
    if (!hasSettled && reasons.size === 0) reasons.add('it was still busy');
    const doubt = work?.isWatched ? UNSEEN_START : UNSEEN_WORK;
    return {
      startedAt: work?.startedAt,
      unfinished: [...reasons].join(', and ') || undefined,
      doubt: !events && hasScripts ? doubt : undefined,
    };
  }
}
