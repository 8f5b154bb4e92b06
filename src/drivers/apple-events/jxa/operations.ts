import type { Changes, Reads } from './protocol.ts';
import { readSidebar, readUrl } from './sidebar.ts';
import { containerAt, each, tabAt, unlessGone } from './specifiers.ts';
import { activeSpaceOf, activeTabOf, frontWindow, screenWindows, windowsInUse } from './windows.ts';

function describeSpace(space: ArcSpace) {
  return { id: space.id(), title: space.title() };
}

export function reads(arc: Arc): Reads {
  return {
    countWindows: () => arc.windows.length,
    version: () => arc.version(),
    windows({ tabId }) {
      const windows = windowsInUse(arc);
      const listing = windows.filter(({ id }) => tabId && unlessGone(() => tabAt(arc, { windowId: id, tabId }).id()));
      return { windows, listing };
    },
    frontWindow: ({ except }) => frontWindow(arc, except),
    selection({ windowId }) {
      const window = arc.windows.byId(windowId);
      return { spaceId: activeSpaceOf(window), tabId: activeTabOf(window) };
    },
    spaces: ({ windowId }) => each(arc.windows.byId(windowId).spaces).map(describeSpace),
    spaceCensus({ windowId }) {
      const window = arc.windows.byId(windowId);
      return {
        spaces: each(window.spaces).map((space) => ({ ...describeSpace(space), tabCount: space.tabs.id().length })),
        activeSpaceId: activeSpaceOf(window),
        locations: window.tabs.location(),
      };
    },
    sidebar: () => readSidebar(arc),
    tabIds: (address) => containerAt(arc, address).id(),
    describe(address) {
      const tab = tabAt(arc, address);
      return { id: address.tabId, title: tab.title() ?? '', url: readUrl(tab), location: tab.location() };
    },
    location: (address) => tabAt(arc, address).location(),
    url: (address) => readUrl(tabAt(arc, address)),
    loading: (address) => tabAt(arc, address).loading(),
    screenWindows: ({ windowId }) => screenWindows(arc.windows.byId(windowId)),
  };
}

/**
 * An event cannot be called back. So each change follows a read, which takes any wait for a busy Arc or a permission
 * prompt upon itself, and then `commit`, which throws if the host has stopped waiting.
 */
export function changes(arc: Arc, commit: () => void): Changes {
  function commitAfter(_answer: unknown): void {
    commit();
  }

  return {
    launch() {
      if (arc.running()) return false;
      commit();
      arc.launch();
      return true;
    },
    activate() {
      commitAfter(arc.windows.length);
      arc.activate();
    },
    makeWindow() {
      commitAfter(arc.windows.length);
      arc.make({ new: 'window' });
    },
    makeTab(address) {
      commitAfter(arc.windows.byId(address.windowId).id());
      containerAt(arc, address).push(arc.Tab({ url: address.url }));
    },
    makeLittleArc({ url }) {
      commitAfter(arc.windows.length);
      arc.tabs.push(arc.Tab({ url }));
    },
    focusSpace({ windowId, spaceId }) {
      const space = each(arc.windows.byId(windowId).spaces).find((candidate) => candidate.id() === spaceId);
      if (!space) return;
      commit();
      arc.focus(space);
    },
    command(address) {
      const tab = tabAt(arc, address);
      commitAfter(tab.id());
      arc[address.name](tab);
    },
    show(address) {
      const shown = unlessGone(() => {
        if (!arc.windows.byId(address.windowId).visible()) return false;
        commit();
        arc.select(tabAt(arc, address));
        return true;
      });
      return shown ?? false;
    },
    reselect(address) {
      if (activeTabOf(arc.windows.byId(address.windowId)) !== address.insteadOf) return;
      commit();
      unlessGone(() => arc.select(tabAt(arc, address)));
    },
    navigate(address) {
      const tab = tabAt(arc, address);
      commitAfter(tab.id());
      tab.url = address.url;
    },
    execute(address) {
      const tab = tabAt(arc, address);
      if (address.asksLoading && tab.loading()) return { isLoading: true };
      commit();
      return { isLoading: false, result: tab.execute({ javascript: address.script }) };
    },
  };
}
