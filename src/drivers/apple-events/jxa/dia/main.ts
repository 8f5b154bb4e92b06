import { unlessGone } from '../errors.ts';
import type { ContainerAddress, TabAddress, Verbs } from '../verbs.ts';
import { createWorker } from '../worker.ts';
import type { Dia, Profile } from './dictionary.ts';
import { allTabIds, listTabs, locationOf, windowsHolding } from './listing.ts';
import { Windows } from './windows.ts';

function verbsOf(dia: Dia): Verbs {
  const windows = new Windows(dia);
  const propertiesOf = (address: TabAddress) => windows.withTab(address, (tab) => tab.properties());
  const urlOf = (address: TabAddress) => windows.withTab(address, (tab) => tab.url()) ?? '';
  const activeProfile = (windowId: string) => unlessGone(() => windows.at(windowId).activeProfile.name());
  const containerAt = ({ windowId, spaceIndex }: ContainerAddress) =>
    spaceIndex === undefined ? windows.at(windowId) : (windows.profiles(windowId)[spaceIndex] as Profile);

  function focusProfile(windowId: string, name?: string): void {
    const named = windows.profiles(windowId).find((profile) => profile.name() === name);
    named?.focus();
  }

  return {
    ping({ windowId, tabId }) {
      if (!windowId) return dia.windows().length;
      return tabId ? urlOf({ windowId, tabId }) : windows.at(windowId).id();
    },
    windows: () => windows.all(),
    tabs: () => listTabs(windows),
    title: (address) => propertiesOf(address).title ?? '',
    url: urlOf,
    makeTab: (container) => containerAt(container).tabs.push(dia.Tab({ url: container.url })),
    select: (address) => windows.withTab(address, (tab) => tab.focus()),
    close: (address) => windows.withTab(address, (tab) => tab.close()),
    setUrl: (address) =>
      windows.withTab(address, (tab) => {
        tab.url = address.url;
      }),
    execute: (address) => windows.withTab(address, (tab) => tab.execute({ javascript: address.script })),
    loading: (address) => windows.withTab(address, (tab) => tab.loading()),
    frontWindow() {
      const [front] = windows.all();
      return front && { id: front.id, activeTabId: windows.focusedTab(front.id) };
    },
    activeTab: ({ windowId }) => windows.focusedTab(windowId),
    // Those of all windows, so that a tab which the person moves in from another is not taken for a new one.
    tabIds: () => allTabIds(windows),
    windowsHolding: ({ tabId }) => windowsHolding(windows, tabId),
    topWindow: () => windows.all()[0]?.id,
    raiseWindow: ({ windowId }) => focusProfile(windowId, activeProfile(windowId)),
    location: (address) => locationOf(propertiesOf(address).ispinned),
    // A profile has no id but its name.
    spaces: ({ windowId }) =>
      windows.profiles(windowId).map((profile) => {
        const name = profile.name();
        return { id: name, title: name };
      }),
    tabCounts: ({ windowId }) => ({
      bySpace: windows.profiles(windowId).map(({ tabs }) => tabs.id().length),
      total: windows.tabIds(windowId).length,
      topApp: 0,
    }),
    activeSpace: ({ windowId }) => activeProfile(windowId),
    focusSpace: ({ windowId, spaceId }) => focusProfile(windowId, spaceId),
  };
}

export const { serve, serveOnce } = createWorker(verbsOf);
