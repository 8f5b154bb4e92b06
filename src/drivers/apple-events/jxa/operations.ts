import { requireVerb, unlessGone } from './errors.ts';
import type { Operations, Result, TabAddress } from './protocol.ts';
import { type Verbs, withDefaults } from './verbs.ts';

const ON_SCREEN_WITHOUT_DESKTOP = 17;

interface ScreenWindow {
  kCGWindowOwnerName?: string;
  kCGWindowName?: string;
  kCGWindowLayer: number;
  kCGWindowNumber: number;
}

/** A browser's window id means nothing to CoreGraphics, so the title is the only link. */
function screenWindows(appName: string, title: string): Result<'screenWindows'> {
  ObjC.import('CoreGraphics');
  const list = ObjC.castRefToObject($.CGWindowListCopyWindowInfo(ON_SCREEN_WITHOUT_DESKTOP, 0));
  const entries = ObjC.deepUnwrap(list) as ScreenWindow[];
  const ofApp = entries.filter((entry) => entry.kCGWindowOwnerName === appName && entry.kCGWindowLayer === 0);
  return {
    numbers: ofApp.filter((entry) => entry.kCGWindowName === title).map((entry) => entry.kCGWindowNumber),
    hasTitles: ofApp.length === 0 || ofApp.some((entry) => entry.kCGWindowName),
  };
}

/** What the host can ask for, in terms of one dialect's verbs. `commit` throws if the host has stopped waiting. */
export function operationsOf(app: App, appName: string, dialect: Verbs, commit: () => void): Partial<Operations> {
  const verbs = withDefaults(dialect);

  /** An event cannot be called back. So a harmless one goes first, and takes any wait for a busy app or a prompt. */
  function change(target: Partial<TabAddress>, send: () => void): void {
    verbs.ping(target);
    commit();
    send();
  }

  function exists(tab: TabAddress): boolean {
    const answers = unlessGone(() => {
      verbs.ping(tab);
      return true;
    });
    return answers ?? false;
  }

  return {
    ping: () => verbs.ping({}),
    version: () => app.version(),
    windows({ tabId }) {
      const windows = verbs.windows();
      return { windows, listing: windows.filter(({ id }) => tabId && exists({ windowId: id, tabId })) };
    },
    frontWindow: ({ except }) => verbs.frontWindow(except),
    selection: ({ windowId }) => ({ spaceId: verbs.activeSpace?.(windowId), tabId: verbs.activeTab(windowId) }),
    tabs: verbs.tabs,
    tabIds: verbs.tabIds,
    describe: (tab) => ({ id: tab.tabId, title: verbs.title(tab), url: verbs.url(tab), location: verbs.location(tab) }),
    location: verbs.location,
    url: verbs.url,
    loading: verbs.loading,
    screenWindows: ({ windowId }) => screenWindows(appName, requireVerb(verbs.windowTitle)(windowId)),

    launch() {
      if (app.running()) return false;
      commit();
      app.launch();
      return true;
    },
    activate: () => change({}, () => app.activate()),
    makeWindow: () => change({}, requireVerb(verbs.makeWindow)),
    makeTab: (args) => change({ windowId: args.windowId }, () => verbs.makeTab(args, args.url)),
    navigate: (args) => change(args, () => verbs.setUrl(args, args.url)),
    command(args) {
      const verb = requireVerb(verbs[args.name]);
      change(args, () => verb(args));
    },
    selectIfVisible(tab) {
      const isSelected = unlessGone(() => {
        if (!verbs.isVisible(tab.windowId)) return false;
        commit();
        verbs.select(tab);
        return true;
      });
      return isSelected ?? false;
    },
    reselect(args) {
      if (verbs.activeTab(args.windowId) !== args.insteadOf) return;
      commit();
      unlessGone(() => verbs.select(args));
    },
    execute(args) {
      if (args.checksLoading && requireVerb(verbs.loading)(args)) return { isLoading: true };
      commit();
      return { isLoading: false, result: verbs.execute(args, args.script) };
    },
    ...verbs.operations?.(commit),
  };
}
