import { NO_SUCH_OBJECT } from '../../error-numbers.ts';
import { Aborted, hasErrorNumber } from '../errors.ts';
import type { Instance } from '../protocol.ts';
import { readById, untilSteady } from '../steady.ts';
import type { TabAddress, Verbs } from '../verbs.ts';
import { createWorker } from '../worker.ts';
import type { Chrome } from './dictionary.ts';
import { Ids } from './ids.ts';
import { listTabs } from './listing.ts';
import { readMode, Windows } from './windows.ts';

const BAD_TAB_INDEX = 9;

function verbsOf(chrome: Chrome, instance?: Instance): Verbs {
  const ids = new Ids(instance?.key ?? '');
  const windows = new Windows(chrome, ids);
  const tabAt = ({ windowId, tabId }: TabAddress) => windows.at(windowId).tabs.byId(ids.toChrome(tabId));

  /** Tabs are selected by position, so it looks at which tab that reached. */
  function trySelect({ windowId, tabId }: TabAddress): true | undefined {
    const window = windows.at(windowId);
    const index = window.tabs.id().map(ids.qualify).indexOf(tabId);
    if (index < 0) throw new Aborted(NO_SUCH_OBJECT);
    try {
      window.activeTabIndex = index + 1;
    } catch (error) {
      if (!hasErrorNumber(error, [BAD_TAB_INDEX])) throw error;
    }
    // If the tab is still in that position, any other selection is the person's own, and stands.
    return window.tabs.id().map(ids.qualify)[index] === tabId || undefined;
  }

  return {
    ping({ windowId, tabId }) {
      if (!windowId) return chrome.windows.length;
      return (tabId ? tabAt({ windowId, tabId }) : windows.at(windowId)).id();
    },
    windows: () => windows.inUse(),
    tabs: () => listTabs(chrome, windows, ids),
    title({ windowId, tabId }) {
      const { tabs } = windows.at(windowId);
      return readById(tabs, () => tabs.title()).get(ids.toChrome(tabId)) ?? '';
    },
    url: (tab) => tabAt(tab).url() ?? '',
    makeTab: ({ windowId, url }) => windows.at(windowId).tabs.push(chrome.Tab({ url })),
    select: (tab) => untilSteady(() => trySelect(tab)),
    close: (tab) => tabAt(tab).close(),
    setUrl(tab) {
      tabAt(tab).url = tab.url;
    },
    execute: (tab) => tabAt(tab).execute({ javascript: tab.script }),
    loading: (tab) => tabAt(tab).loading(),
    reload: (tab) => tabAt(tab).reload(),
    stop: (tab) => tabAt(tab).stop(),
    windowsHolding: ({ tabId }) => windows.holding(tabId),
    activeTab: ({ windowId }) => windows.activeTab(windowId),
    // Those of all windows, so that a tab which the person moves in from another is not taken for a new one.
    tabIds: () => chrome.windows.tabs.id().flat().map(ids.qualify),
    windowMode: ({ windowId }) => readMode(windows.at(windowId)),
    topWindow: () => windows.top(),
    raiseWindow({ windowId }) {
      windows.at(windowId).index = 1;
    },
    makeWindow: () => ids.qualify(chrome.Window().make().id()),
    windowTitle({ windowId }) {
      const names = readById(chrome.windows, () => chrome.windows.name());
      return names.get(ids.toChrome(windowId)) ?? '';
    },
  };
}

export const { serve, serveOnce } = createWorker(verbsOf);
