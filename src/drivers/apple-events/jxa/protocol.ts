interface WindowAddress {
  windowId: string;
}

export interface TabAddress extends WindowAddress {
  tabId: string;
}

/** A window's tabs, or those of one of its spaces. */
export interface ContainerAddress extends WindowAddress {
  spaceIndex?: number;
}

export interface WindowState {
  id: string;
  /** From 1, front to back. */
  index: number;
  visible: boolean;
  activeTabId?: string;
}

export interface Selection {
  tabId?: string;
  spaceId?: string;
}

export interface TabFields {
  id: string;
  title: string;
  url: string;
  location: string;
}

interface SpaceFields {
  id: string;
  title: string;
}

export interface TabListing {
  windows: (WindowState & { tabIds: string[] })[];
  tabs: (TabFields & { space: string | null })[];
  isComplete: boolean;
}

interface SpaceCounts {
  spaces: (SpaceFields & { tabCount: number })[];
  activeSpaceId?: string;
  locations: (string | null)[];
}

type NoArgs = Record<string, never>;

/** Operations that change nothing, and so may be repeated. */
export interface Reads {
  ping(args: NoArgs): void;
  version(args: NoArgs): string;
  /** The windows that are in use. With `tabId`, only those that list that tab are in `listing`. */
  windows(args: { tabId?: string }): { windows: WindowState[]; listing: WindowState[] };
  frontWindow(args: { except?: string }): Pick<WindowState, 'id' | 'activeTabId'> | undefined;
  selection(args: WindowAddress): Selection;
  spaces(args: WindowAddress): SpaceFields[];
  spaceCounts(args: WindowAddress): SpaceCounts;
  tabs(args: NoArgs): TabListing;
  tabIds(args: ContainerAddress): string[];
  describe(args: TabAddress): TabFields;
  location(args: TabAddress): string;
  /** Empty while a new tab has none. */
  url(args: TabAddress): string;
  loading(args: TabAddress): boolean;
  /** The CoreGraphics windows that could be this one. */
  screenWindows(args: WindowAddress): { numbers: number[]; hasTitles: boolean };
}

/** Operations that call `commit` before the one event that may change something. */
export interface Changes {
  /** Gives true if the app was not running. */
  launch(args: NoArgs): boolean;
  activate(args: NoArgs): void;
  makeWindow(args: NoArgs): void;
  makeTab(args: ContainerAddress & { url: string }): void;
  makeLittleArc(args: { url: string }): void;
  focusSpace(args: WindowAddress & { spaceId: string }): void;
  command(args: TabAddress & { name: 'select' | 'close' | 'reload' | 'stop' }): void;
  /** Selects the tab, unless it has gone or the window is not visible. */
  selectIfVisible(args: TabAddress): boolean;
  /** Selects the tab only if the window still shows the other. */
  reselect(args: TabAddress & { insteadOf?: string }): void;
  navigate(args: TabAddress & { url: string }): void;
  execute(args: TabAddress & { script: string; checksLoading: boolean }): { isLoading: boolean; result?: unknown };
}

export type Operations = Reads & Changes;
export type Name = keyof Operations;
export type Args<N extends Name> = Parameters<Operations[N]>[0];
export type Result<N extends Name> = ReturnType<Operations[N]>;

export interface Request {
  appName: string;
  name: Name;
  args: unknown;
  /** Epoch milliseconds after which nothing may be changed. */
  expires: number;
}

export interface WorkerError {
  /** Apple's error number, or why the worker itself went no further. */
  reason: number | 'not-running' | 'not-installed' | 'missing-verb' | 'expired' | 'bug';
  message: string;
}

export interface Reply {
  value?: unknown;
  error?: WorkerError;
  wasSent: boolean;
}

/** A worker's output: `ready` once, then for each request perhaps `sending`, and a reply. */
export type Line = 'ready' | 'sending' | Reply;
