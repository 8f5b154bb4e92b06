import { unlessGone } from '../errors.ts';
import type { ListedTab, ListedWindow, TabListing, WindowState } from '../verbs.ts';
import type { Profile } from './dictionary.ts';
import type { Windows } from './windows.ts';

/** No event lists every tab, so a pass over the windows misses a tab that moves to one which it has already read. */
const PASSES = 2;

export const locationOf = (isPinned: boolean) => (isPinned ? 'pinned' : 'unpinned');

export function allTabIds(windows: Windows): string[] {
  const all = windows.all();
  const passes = Array.from({ length: PASSES }, () => all.flatMap(({ id }) => windows.tabIds(id)));
  return [...new Set(passes.flat())];
}

/** To call an open tab closed would send the next action to another, so it looks once more than a listing does. */
export function windowsHolding(windows: Windows, tabId: string): WindowState[] {
  for (let pass = 0; pass <= PASSES; pass++) {
    const holder = windows.all().find(({ id }) => windows.tabIds(id).includes(tabId));
    if (holder) return [holder];
  }
  return [];
}

/** Only ids can be read in bulk, so each tab costs an event. */
export function listTabs(windows: Windows): TabListing {
  const tabs = new Map<string, ListedTab>();

  function readWindow(state: WindowState) {
    const window: ListedWindow = { ...state, tabIds: [] };
    const profiles = windows.profiles(state.id);
    for (const container of windows.containers(state.id)) {
      const space = profiles.length > 0 ? (unlessGone(() => (container as Profile).name()) ?? null) : null;
      for (const id of unlessGone(() => container.tabs.id()) ?? []) {
        const tab = unlessGone(() => container.tabs.byId(id).properties());
        if (!tab) continue;
        tabs.set(id, { id, title: tab.title ?? '', url: tab.url ?? '', location: locationOf(tab.ispinned), space });
        window.tabIds.push(id);
        if (tab.isfocused) window.activeTabId = id;
      }
    }
    return window;
  }

  const listed = windows.all().map(readWindow);
  return { windows: listed, tabs: [...tabs.values()], isComplete: allTabIds(windows).every((id) => tabs.has(id)) };
}
