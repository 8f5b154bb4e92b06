import type { ContainerAddress, TabAddress } from '../protocol.ts';
import type { Verbs } from '../verbs.ts';
import { createWorker } from '../worker.ts';
import { type Arc, type ArcSpace, each } from './dictionary.ts';
import { readSidebar, readUrl } from './sidebar.ts';
import { activeSpaceOf, activeTabOf, frontWindow, windowsInUse } from './windows.ts';

function describeSpace(space: ArcSpace) {
  return { id: space.id(), title: space.title() };
}

export function verbsOf(arc: Arc): Verbs {
  const windowAt = (windowId: string) => arc.windows.byId(windowId);
  const tabAt = ({ windowId, tabId }: TabAddress) => windowAt(windowId).tabs.byId(tabId);
  const containerAt = ({ windowId, spaceIndex }: ContainerAddress) =>
    spaceIndex === undefined ? windowAt(windowId).tabs : (windowAt(windowId).spaces[spaceIndex] as ArcSpace).tabs;

  return {
    ping({ windowId, tabId }) {
      if (!windowId) void arc.windows.length;
      else if (!tabId) windowAt(windowId).id();
      else tabAt({ windowId, tabId }).id();
    },
    windows: () => windowsInUse(arc),
    tabs: () => readSidebar(arc),
    title: (tab) => tabAt(tab).title() ?? '',
    url: (tab) => readUrl(tabAt(tab)),
    makeTab: (container, url) => containerAt(container).push(arc.Tab({ url })),
    select: (tab) => arc.select(tabAt(tab)),
    close: (tab) => arc.close(tabAt(tab)),
    setUrl(tab, url) {
      tabAt(tab).url = url;
    },
    execute: (tab, javascript) => tabAt(tab).execute({ javascript }),
    loading: (tab) => tabAt(tab).loading(),
    reload: (tab) => arc.reload(tabAt(tab)),
    stop: (tab) => arc.stop(tabAt(tab)),
    frontWindow: (except) => frontWindow(arc, except),
    isVisible: (windowId) => windowAt(windowId).visible(),
    activeTab: (windowId) => activeTabOf(windowAt(windowId)),
    tabIds: (container) => containerAt(container).id(),
    location: (tab) => tabAt(tab).location(),
    activeSpace: (windowId) => activeSpaceOf(windowAt(windowId)),
    makeWindow: () => arc.make({ new: 'window' }),
    windowTitle: (windowId) => windowAt(windowId).name(),
    operations: (commit) => ({
      spaces: ({ windowId }) => each(windowAt(windowId).spaces).map(describeSpace),
      spaceCounts({ windowId }) {
        const window = windowAt(windowId);
        return {
          spaces: each(window.spaces).map((space) => ({ ...describeSpace(space), tabCount: space.tabs.id().length })),
          activeSpaceId: activeSpaceOf(window),
          locations: window.tabs.location(),
        };
      },
      focusSpace({ windowId, spaceId }) {
        const space = each(windowAt(windowId).spaces).find((candidate) => candidate.id() === spaceId);
        if (!space) return;
        commit();
        arc.focus(space);
      },
      makeLittleArc({ url }) {
        void arc.windows.length;
        commit();
        arc.tabs.push(arc.Tab({ url }));
      },
    }),
  };
}

export const { serve, serveOnce } = createWorker(verbsOf);
