import { requireVerb, unlessGone } from './errors.ts';
import type { App, TabAddress, Verbs, WindowAddress } from './verbs.ts';

declare const ObjC: {
  import(framework: 'CoreGraphics'): void;
  castRefToObject(ref: unknown): unknown;
  deepUnwrap(object: unknown): ScreenWindow[];
};
declare const $: { CGWindowListCopyWindowInfo(options: number, relativeTo: number): unknown };

const ON_SCREEN_WITHOUT_DESKTOP = 17;

interface ScreenWindow {
  kCGWindowOwnerName?: string;
  kCGWindowName?: string;
  kCGWindowLayer: number;
  kCGWindowNumber: number;
}

/** The CoreGraphics windows that could be the browser's, by title: its own window id means nothing there. */
function screenWindows(appName: string, title: string) {
  ObjC.import('CoreGraphics');
  const entries = ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(ON_SCREEN_WITHOUT_DESKTOP, 0)));
  const ofApp = entries.filter((entry) => entry.kCGWindowOwnerName === appName && entry.kCGWindowLayer === 0);
  return {
    numbers: ofApp.filter((entry) => entry.kCGWindowName === title).map((entry) => entry.kCGWindowNumber),
    hasTitles: ofApp.length === 0 || ofApp.some((entry) => entry.kCGWindowName),
  };
}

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
  const { makeTab, select, close, setUrl, execute, reload, stop, makeWindow, focusSpace, makeLittleArc, ...verbs } =
    withDefaults(dialect);

  /** An event cannot be called back. So a harmless one goes first, and takes any wait for a busy app or a prompt. */
  function afterPing<Args extends object>(verb: ((args: Args) => void) | undefined) {
    return (args: Args) => {
      const send = requireVerb(verb);
      verbs.ping(args);
      commit();
      send(args);
    };
  }

  const reads = {
    ...verbs,
    version: () => app.version(),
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
    focusSpace: afterPing(focusSpace),
    makeLittleArc: afterPing(makeLittleArc),
    /** Gives true if the app was not running. */
    launch() {
      if (app.running()) return false;
      commit();
      app.launch();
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
