import { readBetweenIds, readById, untilSteady } from '../steady.ts';
import type { TabListing } from '../verbs.ts';
import type { Chrome, Id } from './dictionary.ts';
import type { Ids } from './ids.ts';
import type { Windows } from './windows.ts';

interface WindowWithTabs {
  id: Id;
  activeTabId?: Id;
  tabs: { id: Id; title?: string | null; url?: string | null }[];
}

/** Six events, however many windows and tabs there are. It gives nothing if a tab came, went or moved meanwhile. */
function readAtOnce({ windows }: Chrome): WindowWithTabs[] | undefined {
  const read = readBetweenIds(windows.tabs, () => ({
    ids: windows.id(),
    active: windows.activeTabIndex(),
    titles: windows.tabs.title(),
    urls: windows.tabs.url(),
  }));
  if (!read) return undefined;
  const { ids, active, titles, urls } = read.values;
  const hasSameShape = (column: unknown[][]) => column.every((values, at) => values.length === read.ids[at]?.length);
  if (ids.length !== read.ids.length || !hasSameShape(titles) || !hasSameShape(urls)) return undefined;
  return read.ids.map((tabIds, at) => ({
    id: ids[at] as Id,
    activeTabId: tabIds[(active[at] ?? 0) - 1],
    tabs: tabIds.map((id, index) => ({ id, title: titles[at]?.[index], url: urls[at]?.[index] })),
  }));
}

/** For when tabs come and go meanwhile. A tab that a later column lacks has closed. */
function readByColumn({ windows }: Chrome): WindowWithTabs[] {
  const withTabIds = <Values>(read: () => Values) => untilSteady(() => readBetweenIds(windows.tabs, read));
  const allTabs = { id: () => windows.tabs.id().flat() };
  const byTab = (name: 'title' | 'url') => readById(allTabs, () => windows.tabs[name]().flat());
  const layout = withTabIds(() => windows.id());
  const active = withTabIds(() => windows.activeTabIndex());
  const activeIds = active.ids.map((tabIds, at) => tabIds[(active.values[at] ?? 0) - 1]);
  const [titles, urls] = [byTab('title'), byTab('url')];
  return layout.ids.map((tabIds, at) => ({
    id: layout.values[at] as Id,
    activeTabId: tabIds.find((id) => activeIds.includes(id)),
    tabs: tabIds
      .filter((id) => urls.has(String(id)))
      .map((id) => ({ id, title: titles.get(String(id)), url: urls.get(String(id)) })),
  }));
}

export function listTabs(chrome: Chrome, windows: Windows, { qualify }: Ids): TabListing {
  const all = readAtOnce(chrome) ?? readByColumn(chrome);
  const listed = all.filter(({ id }) => !windows.isIncognito(qualify(id)));
  return {
    windows: listed.map(({ id, activeTabId, tabs }, at) => ({
      id: qualify(id),
      index: at + 1,
      // Which windows are minimized would cost an event, and a listing does not show it.
      visible: true,
      mayFloat: windows.mayFloat(qualify(id), all.length, () => tabs.map(({ url }) => url ?? '')),
      activeTabId: activeTabId === undefined ? undefined : qualify(activeTabId),
      tabIds: tabs.map((tab) => qualify(tab.id)),
    })),
    tabs: listed
      .flatMap(({ tabs }) => tabs)
      .map(({ id, title, url }) => ({
        id: qualify(id),
        title: title ?? '',
        url: url ?? '',
        location: 'unpinned',
        space: null,
      })),
    isComplete: true,
  };
}
