import { unlessGone } from '../errors.ts';
import { untilSteady } from '../steady.ts';
import type { TabListing } from '../verbs.ts';
import type { Safari } from './dictionary.ts';

/** Each column takes an event, so this gives nothing if the windows or their sizes changed meanwhile. */
function readColumns({ windows }: Safari, isBrief: boolean) {
  const ids = windows.id();
  const hasSameWindows = () => windows.id().join() === ids.join();
  if (isBrief) {
    const urls = windows.tabs.url();
    return hasSameWindows() ? { ids, urls, titles: [], current: [] } : undefined;
  }
  const titles = windows.tabs.name();
  // This may fail as a whole if one window has no tab.
  const current =
    unlessGone(() => windows.currentTab.index()) ??
    ids.map((id) => unlessGone(() => windows.byId(id).currentTab.index()));
  const urls = windows.tabs.url();
  const sizesAgree = urls.every((ofWindow, at) => ofWindow?.length === titles[at]?.length);
  return sizesAgree && hasSameWindows() ? { ids, titles, current, urls } : undefined;
}

/** Windows without tabs are left out. A tab's id here is its index. A brief listing has no titles or selections. */
export function listTabs(safari: Safari, isBrief: boolean): TabListing {
  const { ids, titles, current, urls } = untilSteady(() => readColumns(safari, isBrief));
  const listing: TabListing = { windows: [], tabs: [], isComplete: true };
  ids.forEach((id, at) => {
    const tabs = (urls[at] ?? []).map((url, index) => {
      return { id: String(index), url: url ?? '', title: titles[at]?.[index] ?? '', location: 'unpinned', space: null };
    });
    if (tabs.length === 0) return;
    const activeTabId = String((current[at] ?? 0) - 1);
    const index = listing.windows.length + 1;
    // Whether a window is visible would cost an event for each, and a listing does not show it.
    listing.windows.push({ id: String(id), index, visible: true, activeTabId, tabIds: tabs.map((tab) => tab.id) });
    listing.tabs.push(...tabs);
  });
  return listing;
}
