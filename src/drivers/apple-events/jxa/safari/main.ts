import { NO_SUCH_OBJECT } from '../../error-numbers.ts';
import { Aborted, unlessGone } from '../errors.ts';
import { readById } from '../steady.ts';
import { SYSTEM_OPERATIONS } from '../system.ts';
import type { TabAddress, Verbs, WindowAddress, WindowState } from '../verbs.ts';
import { createWorker } from '../worker.ts';
import type { Safari, SafariTab } from './dictionary.ts';
import type { Expectation } from './expectation.ts';
import { listTabs } from './listing.ts';

function hasBeenIdle(ms: number | undefined): boolean {
  try {
    return ms === undefined || SYSTEM_OPERATIONS.idleMs() >= ms;
  } catch {
    return false;
  }
}

/** Safari's tabs have no ids, so `tabId` is an index here. The driver's own ids never reach the worker. */
function verbsOf(safari: Safari): Verbs {
  const windowAt = ({ windowId }: WindowAddress) => safari.windows.byId(Number(windowId));
  const tabAt = (tab: TabAddress) => windowAt(tab).tabs[Number(tab.tabId)] as SafariTab;

  function isAsExpected(tab: TabAddress, expected: Expectation): boolean {
    if ('script' in expected) return safari.doJavaScript(`String(${expected.script})`, { in: tabAt(tab) }) === 'true';
    const urls = windowAt(tab).tabs.url();
    return JSON.stringify(urls.map((url) => url ?? '')) === JSON.stringify(expected.urls);
  }

  /** A closed window lingers, and Settings is a window too, but neither has a tab. */
  function stateOf(number: number) {
    const window = safari.windows.byId(number);
    if (window.tabs.length === 0) return undefined;
    return { id: String(number), visible: window.visible(), activeTabId: String(window.currentTab.index() - 1) };
  }

  function windows(): WindowState[] {
    const inUse = safari.windows.id().flatMap((number) => unlessGone(() => stateOf(number)) ?? []);
    return inUse.map((window, at) => ({ ...window, index: at + 1 }));
  }

  return {
    ping(target: Partial<TabAddress> & { expected?: Expectation }) {
      const { expected } = target;
      if (!expected) return safari.windows.length;
      // The clock is read last, as it needs no event.
      const holds = isAsExpected(target as TabAddress, expected) && hasBeenIdle(expected.idleMs);
      if (!holds) throw new Aborted(NO_SUCH_OBJECT);
      return 1;
    },
    windows,
    topWindow: () => windows().find(({ visible }) => visible)?.id,
    raiseWindow(window) {
      windowAt(window).index = 1;
    },
    tabs: ({ isBrief = false } = {}) => listTabs(safari, isBrief),
    title: (tab) => tabAt(tab).name() ?? '',
    url: (tab) => tabAt(tab).url() ?? '',
    makeTab: (container) => windowAt(container).tabs.push(safari.Tab({ url: container.url })),
    select(tab) {
      windowAt(tab).currentTab = tabAt(tab);
    },
    close: (tab) => tabAt(tab).close(),
    setUrl(tab) {
      tabAt(tab).url = tab.url;
    },
    execute: (tab) => safari.doJavaScript(tab.script, { in: tabAt(tab) }),
    isVisible: (window) => windowAt(window).visible(),
    // Making a `window` leaves a broken one.
    makeWindow: () => void safari.make({ new: 'document', withProperties: { url: 'about:blank' } }),
    windowTitle: ({ windowId }) => readById(safari.windows, () => safari.windows.name()).get(windowId) ?? '',
  };
}

export const { serve, serveOnce } = createWorker(verbsOf);
