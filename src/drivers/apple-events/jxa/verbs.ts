export interface WindowAddress {
  windowId: string;
}

export type TabAddress = WindowAddress & { tabId: string };
/** A window's tabs, or those of one of its spaces. */
export type ContainerAddress = WindowAddress & { spaceIndex?: number };

export interface WindowState {
  id: string;
  /** From 1, front to back. */
  index: number;
  visible: boolean;
  activeTabId?: string;
}

export type TabFields = Record<'id' | 'title' | 'url' | 'location', string>;

export type ListedTab = TabFields & { space: string | null };

export interface ListedWindow extends WindowState {
  tabIds: string[];
  /** It looks like picture-in-picture. */
  mayFloat?: boolean;
}

export interface TabListing {
  windows: ListedWindow[];
  tabs: ListedTab[];
  /** A tab that is not listed is known to be closed. */
  isComplete: boolean;
}

/** How one dictionary spells each thing that the driver does. A verb throws if its window or tab has gone. */
export interface Verbs {
  /** Sends one harmless event about the tab if one is given, else the window or the app, and gives its answer. */
  ping(target: Partial<TabAddress>): string | number;
  /** The windows that are in use, front to back. */
  windows(): WindowState[];
  tabs(): TabListing;
  title(tab: TabAddress): string;
  /** Empty while a new tab has none. */
  url(tab: TabAddress): string;
  makeTab(container: ContainerAddress & { url: string }): void;
  select(tab: TabAddress): void;
  close(tab: TabAddress): void;
  setUrl(tab: TabAddress & { url: string }): void;
  execute(tab: TabAddress & { script: string }): unknown;

  // Where these three are missing, the link runs a script instead.
  loading?(tab: TabAddress): boolean;
  reload?(tab: TabAddress): void;
  stop?(tab: TabAddress): void;

  // These are worked out from `windows` and `tabs`, unless the dialect has a way that takes fewer events.
  frontWindow?(args: { except?: string }): Pick<WindowState, 'id' | 'activeTabId'> | undefined;
  isVisible?(window: WindowAddress): boolean;
  activeTab?(window: WindowAddress): string | undefined;
  tabIds?(container: ContainerAddress): string[];

  // Where these are missing, a call that needs one is `unsupported`.
  /** Gives the window's id, if the browser tells it. */
  makeWindow?(): unknown;
  windowTitle?(window: WindowAddress): string;

  launch?(): void;
  version?(): string;
  /** For `doctor --live`: what the window says of being private, if it can say. */
  windowMode?(window: WindowAddress): string | undefined;

  // Only for a browser whose `tabsBelongToWindows`.
  /** The one window that has the tab, or none. */
  windowsHolding?(args: { tabId: string }): WindowState[];
  /** The window that the person has in front, even if it is not among those in use. */
  topWindow?(): string | undefined;
  raiseWindow?(window: WindowAddress): void;

  // Only for a browser with a sidebar of spaces.
  location?(tab: TabAddress): string;
  tabCounts?(window: WindowAddress): { bySpace: number[]; total: number; topApp: number };
  spaces?(window: WindowAddress): { id: string; title: string }[];
  activeSpace?(window: WindowAddress): string | undefined;
  focusSpace?(args: WindowAddress & { spaceId: string }): void;
  makeLittleArc?(args: { url: string }): void;
}
