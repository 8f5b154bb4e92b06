import type { App } from './dictionary.ts';
import { requireVerb, unlessGone, unlessStarting } from './errors.ts';
import { screenWindows } from './system.ts';
import type { TabAddress, Verbs, WindowAddress } from './verbs.ts';

function withDefaults(verbs: Verbs) {
  const windowAt = ({ windowId }: WindowAddress) => verbs.windows().find(({ id }) => id === windowId);
  const defaults: Required<Pick<Verbs, 'frontWindow' | 'isVisible' | 'activeTab' | 'tabIds' | 'location'>> = {
    frontWindow: ({ except }) => verbs.windows().find(({ id, visible }) => visible && id !== except),
    isVisible: (window) => windowAt(window)?.visible ?? false,
    activeTab: (window) => windowAt(window)?.activeTabId,
    tabIds: ({ windowId }) => verbs.tabs().windows.find(({ id }) => id === windowId)?.tabIds ?? [],
    location: () => 'unpinned',
  };
  return { ...defaults, ...verbs };
}

/**
 * What the host can ask for: one dialect's verbs, and the steps that must follow each other in one request. A read may
 * be repeated. A change calls `commit` before its changing event, which throws if the host has stopped waiting.
 */
export function operationsOf(app: App, appName: string, dialect: Verbs, commit: () => void) {
  const { makeTab, select, close, setUrl, execute, reload, stop, ...others } = withDefaults(dialect);
  const { launch, makeWindow, raiseWindow, focusSpace, makeLittleArc, ...verbs } = others;

  /** An event cannot be called back. So a harmless one goes first, and takes any wait for a busy app or a prompt. */
  function afterPing<Args extends object, Result>(verb: ((args: Args) => Result) | undefined) {
    return (args: Args) => {
      const send = requireVerb(verb);
      verbs.ping(args);
      commit();
      return send(args);
    };
  }

  const reads = {
    ...verbs,
    windowsListing({ tabId }: { tabId: string }) {
      const windows = verbs.windows();
      const listsTab = (windowId: string) => unlessGone(() => verbs.ping({ windowId, tabId })) !== undefined;
      return { windows, listing: windows.filter(({ id }) => listsTab(id)) };
    },
    selection: (window: WindowAddress) => ({ spaceId: verbs.activeSpace?.(window), tabId: verbs.activeTab(window) }),
    describe: (tab: TabAddress) => ({ title: verbs.title(tab), url: verbs.url(tab), location: verbs.location(tab) }),
    screenWindows: (window: WindowAddress) => screenWindows(appName, requireVerb(verbs.windowTitle)(window)),
  };
  const changes = {
    activate: afterPing(() => app.activate()),
    makeTab: afterPing(makeTab),
    select: afterPing(select),
    close: afterPing(close),
    setUrl: afterPing(setUrl),
    reload: afterPing(reload),
    stop: afterPing(stop),
    makeWindow: afterPing(makeWindow),
    raiseWindow: afterPing(raiseWindow),
    focusSpace: afterPing(focusSpace),
    makeLittleArc: afterPing(makeLittleArc),
    /** Gives true if the app was not running. */
    launch() {
      if (app.running()) return false;
      commit();
      // Any event launches an app.
      unlessStarting(launch ?? (() => verbs.ping({})));
      return true;
    },
    /** Gives true unless the tab has gone or the window is not visible. */
    selectIfVisible: (tab: TabAddress) =>
      unlessGone(() => {
        if (!verbs.isVisible(tab)) return false;
        commit();
        select(tab);
        return true;
      }),
    /** Selects the tab only if the window still shows the other. */
    reselect(tab: TabAddress & { insteadOf?: string }) {
      if (verbs.activeTab(tab) !== tab.insteadOf) return;
      commit();
      unlessGone(() => select(tab));
    },
    execute(tab: TabAddress & { script: string; checksLoading: boolean }) {
      if (tab.checksLoading && requireVerb(verbs.loading)(tab)) return { isLoading: true };
      commit();
      return { isLoading: false, result: execute(tab) };
    },
  };
  return { reads, changes };
}
