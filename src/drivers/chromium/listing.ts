import { ToolError } from '../../core/errors.ts';
import { type DevToolsBrowser, isPageOfTab } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';
import type { Protocol } from '../devtools/puppeteer.ts';
import type { TabRow } from '../driver.ts';

/** Only Chrome 150 and newer give `embedderData`, and the headless shell does not. */
type Target = Protocol.Target.TargetInfo & { embedderData?: { tabActive?: boolean; tabStripIndex?: number } };

export interface Windows {
  tabs: TabRow[];
  minimizedIds: Set<string>;
}

export const SELECTION_UNKNOWN = 'This browser does not say which tab is selected, as Chrome does from version 150';

/**
 * Only a "tab" target knows its place in the strip, and no id links it to its page. But one reply has both kinds in
 * the same order, so a page goes with the first unclaimed tab that looks like it.
 */
function pagesWithPlaces(targets: Target[]) {
  const unclaimed = targets.filter(({ type }) => type === 'tab');
  return targets.filter(isPageOfTab).map((page) => {
    const index = unclaimed.findIndex(
      (tab) => tab.url === page.url && tab.title === page.title && tab.browserContextId === page.browserContextId,
    );
    return { page, place: index < 0 ? undefined : unclaimed.splice(index, 1)[0]?.embedderData };
  });
}

function readTargets(browser: DevToolsBrowser) {
  return browser.send('Target.getTargets', { filter: [{ type: 'page' }, { type: 'tab' }] });
}

/** The selected tab of each window, for the cost of one command. */
export async function selectedTabIds(browser: DevToolsBrowser): Promise<string[]> {
  const pages = pagesWithPlaces((await readTargets(browser)).targetInfos);
  return pages.filter(({ place }) => place?.tabActive).map(({ page }) => page.targetId);
}

/** Reads what the browser process knows, so that no page is asked or woken. `contextIds` limits the tabs. */
export async function readWindows(browser: DevToolsBrowser, contextIds?: ReadonlySet<unknown>): Promise<Windows> {
  const [{ targetInfos }, { product }] = await Promise.all([readTargets(browser), browser.send('Browser.getVersion')]);
  const targets: Target[] = targetInfos.filter(({ browserContextId }) => contextIds?.has(browserContextId) ?? true);
  const tellsSelection = targets.some(({ embedderData }) => embedderData);
  // The headless shell has no real windows, and crashes if it is asked for that of a tab which is closing.
  const isShell = product.startsWith('HeadlessChrome');
  const windowOf = async (targetId: string) => {
    if (isShell) return { id: '1', isMinimized: false };
    const found = await browser.send('Browser.getWindowForTarget', { targetId }).catch(ifRefused);
    return found && { id: String(found.windowId), isMinimized: found.bounds.windowState === 'minimized' };
  };

  const pages = pagesWithPlaces(targets);
  const windows = await Promise.all(pages.map(({ page }) => windowOf(page.targetId)));
  const rows = pages.flatMap((row, index) => (windows[index] ? [{ ...row, window: windows[index] }] : []));
  const windowIds = [...new Set(rows.map(({ window }) => window.id))].sort();
  const tabs = rows.map(({ page, window, place }, index) => ({
    id: page.targetId,
    title: page.title,
    url: page.url,
    location: 'unpinned' as const,
    space: null,
    windowId: window.id,
    windowIndex: windowIds.indexOf(window.id) + 1,
    tabIndex: (place?.tabStripIndex ?? index) + 1,
    isActive: tellsSelection ? (place?.tabActive ?? false) : null,
  }));
  return {
    tabs: tabs.sort((a, b) => a.windowIndex - b.windowIndex || a.tabIndex - b.tabIndex),
    minimizedIds: new Set(rows.filter(({ window }) => window.isMinimized).map(({ window }) => window.id)),
  };
}

/** The tab that the person is looking at. DevTools knows each window's selection, but not which window is in front. */
export function frontTabId({ tabs, minimizedIds }: Windows): string | undefined {
  const unknown = (reason: string) => new ToolError('no_target_tab', `${reason}. Pass a tab_id from list_tabs.`);
  if (tabs.some(({ isActive }) => isActive === null)) throw unknown(SELECTION_UNKNOWN);
  const selected = tabs.filter(({ isActive }) => isActive);
  const showing = selected.length > 1 ? selected.filter(({ windowId }) => !minimizedIds.has(windowId)) : selected;
  if (showing.length <= 1) return showing[0]?.id;
  throw unknown(`${showing.length} windows are open, and DevTools does not say which one the person is looking at`);
}
