import type { ContainerAddress, Operations, TabAddress, TabListing, WindowState } from './protocol.ts';

/**
 * How one dictionary spells each thing that the driver does. A verb throws Apple's error if its window or tab has gone.
 * One that changes something sends exactly one event, so that the worker knows whether the change has left.
 */
export interface Verbs {
  /** Sends one harmless event about the tab or, without one, the window or, without that, the app. */
  ping(target: Partial<TabAddress>): void;
  /** The windows that are in use, front to back. */
  windows(): WindowState[];
  tabs(): TabListing;
  title(tab: TabAddress): string;
  /** Empty while a new tab has none. */
  url(tab: TabAddress): string;
  makeTab(container: ContainerAddress, url: string): void;
  select(tab: TabAddress): void;
  close(tab: TabAddress): void;
  setUrl(tab: TabAddress, url: string): void;
  execute(tab: TabAddress, script: string): unknown;

  // Where these three are missing, the link runs a script instead.
  loading?(tab: TabAddress): boolean;
  reload?(tab: TabAddress): void;
  stop?(tab: TabAddress): void;

  // These are worked out from `windows` and `tabs`, unless the dialect has a way that takes fewer events.
  frontWindow?(except?: string): Pick<WindowState, 'id' | 'activeTabId'> | undefined;
  isVisible?(windowId: string): boolean;
  activeTab?(windowId: string): string | undefined;
  tabIds?(container: ContainerAddress): string[];

  // Only some browsers have these.
  location?(tab: TabAddress): string;
  activeSpace?(windowId: string): string | undefined;
  /** The dedicated window needs it. */
  makeWindow?(): void;
  /** A capture of the window needs it. */
  windowTitle?(windowId: string): string;
  /** Operations that only this dialect's own host code asks for. Each calls `commit` before its changing event. */
  operations?(commit: () => void): Partial<Operations>;
}

export function withDefaults(verbs: Verbs) {
  const windowOf = (windowId: string) => verbs.windows().find(({ id }) => id === windowId);
  return {
    frontWindow: (except?: string) => verbs.windows().find(({ id, visible }) => visible && id !== except),
    isVisible: (windowId: string) => windowOf(windowId)?.visible ?? false,
    activeTab: (windowId: string) => windowOf(windowId)?.activeTabId,
    tabIds: ({ windowId }: ContainerAddress) => verbs.tabs().windows.find(({ id }) => id === windowId)?.tabIds ?? [],
    location: (_tab: TabAddress) => 'unpinned',
    ...verbs,
  };
}
