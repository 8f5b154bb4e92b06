import { ignore } from '../../core/errors.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import type { TabLink } from '../driver.ts';
import { readWindows, selectedTabIds } from './listing.ts';

interface Before {
  browser: DevToolsBrowser;
  tabId: string;
  selectedIds: Promise<string[] | undefined>;
}

/** Chrome selects a tab that a page opens, even from the background, and keeps no record of the one that it replaced. */
export class SelectionKeeper {
  readonly #before = new WeakMap<TabLink, Before>();

  /** The browser answers in order, so a call need not wait for this before it acts. */
  remember(link: TabLink, tabId: string, browser: DevToolsBrowser): void {
    this.#before.set(link, { browser, tabId, selectedIds: selectedTabIds(browser).catch(ignore) });
  }

  /** A person who was looking at the opener expects the new tab, and one who has moved on is left there. */
  async restore(opener: TabLink, newTabId: string): Promise<void> {
    const before = this.#before.get(opener);
    if (!before) return;
    const selectedIds = await before.selectedIds;
    const { tabs } = await readWindows(before.browser);
    const opened = tabs.find(({ id, isActive }) => id === newTabId && isActive);
    const replaced = tabs.find(({ id, windowId }) => windowId === opened?.windowId && selectedIds?.includes(id));
    if (!replaced || replaced.id === before.tabId) return;
    await before.browser.send('Target.activateTarget', { targetId: replaced.id });
  }
}
