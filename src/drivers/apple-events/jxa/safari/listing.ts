import { Aborted, unlessGone } from '../errors.ts';
import type { TabListing } from '../verbs.ts';
import type { Safari } from './dictionary.ts';

const MAX_READS = 8;

/** Each column takes an event, so it is read again if the windows or their sizes changed meanwhile. */
function readColumns({ windows }: Safari, isBrief: boolean) {
  for (let count = 0; count < MAX_READS; count++) {
    const ids = windows.id();
    if (isBrief) {
      const urls = windows.tabs.url();
      if (windows.id().join() === ids.join()) return { ids, urls, titles: [], current: [] };
      continue;
    }
    const titles = windows.tabs.name();
    // This may fail as a whole if one window has no tab.
    const current =
      unlessGone(() => windows.currentTab.index()) ??
      ids.map((id) => unlessGone(() => windows.byId(id).currentTab.index()));
    const urls = windows.tabs.url();
    const sizesAgree = urls.every((ofWindow, at) => ofWindow?.length === titles[at]?.length);
    if (sizesAgree && windows.id().join() === ids.join()) return { ids, titles, current, urls };
  }
  throw new Aborted('kept-changing');
}

/** Windows without tabs are left out. A tab's id here is its index. A brief listing has no titles or selections. */
export function listTabs(safari: Safari, isBrief: boolean): TabListing {
  const { ids, titles, current, urls } = readColumns(safari, isBrief);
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
