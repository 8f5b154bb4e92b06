import type { ContainerAddress, TabAddress, Verbs, WindowAddress } from '../verbs.ts';
import { createWorker } from '../worker.ts';
import { type Arc, type ArcSpace, each } from './dictionary.ts';
import { readSidebar, readUrl } from './sidebar.ts';
import { activeSpaceOf, activeTabOf, frontWindow, windowsInUse } from './windows.ts';

export function verbsOf(arc: Arc): Verbs {
  const windowAt = ({ windowId }: WindowAddress) => arc.windows.byId(windowId);
  const tabAt = (tab: TabAddress) => windowAt(tab).tabs.byId(tab.tabId);
  const containerAt = ({ spaceIndex, ...window }: ContainerAddress) =>
    spaceIndex === undefined ? windowAt(window).tabs : (windowAt(window).spaces[spaceIndex] as ArcSpace).tabs;

  return {
    ping({ windowId, tabId }) {
      if (!windowId) return arc.windows.length;
      return (tabId ? tabAt({ windowId, tabId }) : windowAt({ windowId })).id();
    },
    windows: () => windowsInUse(arc),
    tabs: () => readSidebar(arc),
    title: (tab) => tabAt(tab).title() ?? '',
    url: (tab) => readUrl(tabAt(tab)),
    makeTab: (container) => containerAt(container).push(arc.Tab({ url: container.url })),
    select: (tab) => arc.select(tabAt(tab)),
    close: (tab) => arc.close(tabAt(tab)),
    setUrl(tab) {
      tabAt(tab).url = tab.url;
    },
    execute: (tab) => tabAt(tab).execute({ javascript: tab.script }),
    loading: (tab) => tabAt(tab).loading(),
    reload: (tab) => arc.reload(tabAt(tab)),
    stop: (tab) => arc.stop(tabAt(tab)),
    launch: () => arc.launch(),
    version: () => arc.version(),
    frontWindow: ({ except }) => frontWindow(arc, except),
    isVisible: (window) => windowAt(window).visible(),
    activeTab: (window) => activeTabOf(windowAt(window)),
    tabIds: (container) => containerAt(container).id(),
    makeWindow: () => arc.make({ new: 'window' }),
    windowTitle: (window) => windowAt(window).name(),
    location: (tab) => tabAt(tab).location(),
    tabCounts(window) {
      const bySpace = each(windowAt(window).spaces).map((space) => space.tabs.id().length);
      const locations = windowAt(window).tabs.location();
      return { bySpace, total: locations.length, topApp: locations.filter((location) => location === 'topApp').length };
    },
    spaces: (window) => each(windowAt(window).spaces).map((space) => ({ id: space.id(), title: space.title() })),
    activeSpace: (window) => activeSpaceOf(windowAt(window)),
    focusSpace({ spaceId, ...window }) {
      const space = each(windowAt(window).spaces).find((candidate) => candidate.id() === spaceId);
      if (space) arc.focus(space);
    },
    makeLittleArc: ({ url }) => arc.tabs.push(arc.Tab({ url })),
  };
}

export const { serve, serveOnce } = createWorker(verbsOf);
