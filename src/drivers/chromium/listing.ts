import type { DevToolsBrowser } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';
import type { Protocol } from '../devtools/puppeteer.ts';
import type { TabRow } from '../driver.ts';

type Target = Protocol.Target.TargetInfo & { embedderData?: { tabActive?: boolean; tabStripIndex?: number } };

/** Lists tabs from what the browser process knows, so that no page is asked or woken. */
export async function listTabs(
  browser: DevToolsBrowser,
  contextIds?: ReadonlySet<string | undefined>,
): Promise<TabRow[]> {
  const [everyPage, { targetInfos }, { product }] = await Promise.all([
    browser.pageTargets(),
    browser.send('Target.getTargets', { filter: [{ type: 'tab' }] }),
    browser.send('Browser.getVersion'),
  ]);
  const pages = everyPage.filter(({ browserContextId }) => contextIds?.has(browserContextId) ?? true);
  const windowOf = (targetId: string) => browser.send('Browser.getWindowForTarget', { targetId }).catch(ifRefused);
  // The headless shell has no real windows, and crashes if it is asked for that of a tab which is closing.
  const isShell = product.startsWith('HeadlessChrome');
  const windows = await Promise.all(pages.map((page) => (isShell ? { windowId: 1 } : windowOf(page.targetId))));

  // Only a "tab" target knows its place in the strip, and nothing but its address and title links it to its page.
  const strip: Target[] = targetInfos;
  const rows = pages.flatMap((page, index) => {
    const stripIndex = strip.findIndex(({ url, title }) => url === page.url && title === page.title);
    const place = stripIndex < 0 ? undefined : strip.splice(stripIndex, 1)[0]?.embedderData;
    const windowId = windows[index]?.windowId;
    return windowId === undefined ? [] : [{ page, windowId: String(windowId), place }];
  });
  const windowIds = [...new Set(rows.map((row) => row.windowId))].sort();
  return rows
    .map(({ page, windowId, place }, index) => ({
      id: page.targetId,
      title: page.title,
      url: page.url,
      location: 'unpinned' as const,
      space: null,
      windowId,
      windowIndex: windowIds.indexOf(windowId) + 1,
      tabIndex: (place?.tabStripIndex ?? index) + 1,
      isActive: place?.tabActive ?? false,
    }))
    .sort((a, b) => a.windowIndex - b.windowIndex || a.tabIndex - b.tabIndex);
}
