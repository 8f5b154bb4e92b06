import type { Deadline } from '../core/deadline.ts';
import type { Failure } from '../core/errors.ts';
import type { DevToolsTab } from './devtools/tab.ts';

export type TabLocation = 'topApp' | 'pinned' | 'unpinned';

export interface TabInfo {
  id: string;
  title: string;
  url: string;
  location: TabLocation;
}

export interface TabRow extends TabInfo {
  space: string | null;
  windowId: string;
  /** Both indexes start at 1. */
  windowIndex: number;
  tabIndex: number;
  isActive: boolean;
}

export interface Listing {
  /** Each tab once. */
  tabs: TabRow[];
  /** A tab that is not listed is known to be closed. */
  isComplete: boolean;
}

export interface Space {
  id: string;
  title: string;
}

export interface SpaceListing {
  windowId: string;
  totalTabs: number;
  tabsInSpaces: number;
  topAppCount: number;
  spaces: (Space & { tabCount: number; isActive: boolean; isAgentSpace: boolean })[];
}

export interface OpenRequest {
  url: string;
  /** An id or a title, which must exist. Without it, the agent's space is used if there is one. */
  space?: string;
  /** Leave the tab selected and raise the browser. */
  activate: boolean;
  /** Tabs with the same name share cookies and storage with no other tab, where the browser allows that. */
  context?: string;
  /** Awaited as soon as the id is known, even if the call was cancelled, so that no tab goes unrecorded. */
  onCreated(tabId: string): Promise<void>;
}

export interface OpenedTab {
  tabId: string;
  /** A space's title, or "main window". */
  openedIn: string;
  restoredUserTab: boolean;
  /** Left blank so that DevTools sees the first byte: the caller navigates it. */
  isBlank: boolean;
}

export interface DriverStatus {
  /** Why the browser cannot be used now. */
  problem?: Failure;
  isolation: 'space' | 'shared-window' | 'dedicated-window' | 'own-browser';
  agentSpace: Space | null;
  /** The browser's own version, where it is known. */
  version?: string;
  bridge?: 'worker' | 'one-shot';
  /** Only where DevTools was asked for on top of Apple Events. */
  devtools?: { connected: boolean; problem?: string };
  workerRestarts: number;
}

export interface Script {
  /** An expression that gives a string, and that does nothing after `expires` (epoch milliseconds). */
  source(expires: number): string;
  /** Such a script is sent at most once. */
  changesPage: boolean;
  /** How long it may run, where that is longer than any ordinary script does. */
  replyTimeoutMs?: number;
}

/** The way into one tab: Apple Events or a DevTools session. */
export interface TabLink {
  readonly devtools?: DevToolsTab;
  /** The tab has not been answering scripts: it may be asleep, and its page most likely lacks the library. */
  readonly mayBeAsleep?: boolean;
  /**
   * Runs a script in the isolated world, and gives nothing if it gave no string. It does not wait for a load:
   * `tab_loading` means that nothing was sent. With no answer, a read is `tab_unresponsive` and a change is
   * `outcome_unknown`, thrown only once the script has expired.
   */
  evaluate(script: Script, deadline: Deadline): Promise<string | undefined>;
  isLoading(deadline: Deadline): Promise<boolean>;
  /** These three return once the browser has the request, not when the page has loaded. */
  navigate(url: string, deadline: Deadline): Promise<void>;
  reload(deadline: Deadline): Promise<void>;
  stop(deadline: Deadline): Promise<void>;
}

/**
 * What differs between browsers, and nothing else. Making one touches no browser, and only opening a tab may start
 * one. An unknown or closed tab is `tab_not_found` everywhere. One driver serves every session of a process.
 */
export interface Driver {
  readonly name: 'arc' | 'chromium';
  /** It can give a session cookies and storage of its own, unless a kept profile is in use. */
  readonly isolatesSessions: boolean;
  /** Each tab that it opens has its console and requests logged from the first byte, with no recorder in the page. */
  readonly logsFromStart: boolean;
  /** Never throws for the browser's sake. */
  status(deadline: Deadline): Promise<DriverStatus>;
  listTabs(deadline: Deadline): Promise<Listing>;
  /** As the browser reports it now, with no script. */
  describeTab(tabId: string, deadline: Deadline): Promise<TabInfo>;
  /** Remembered, so that a warm call pays nothing for it. */
  locationOf(tabId: string, deadline: Deadline): Promise<TabLocation>;
  /** The tab that the person is looking at. */
  activeTabId(deadline: Deadline): Promise<string | undefined>;
  openTab(request: OpenRequest, deadline: Deadline): Promise<OpenedTab>;
  openLittleArc(url: string, deadline: Deadline): Promise<void>;
  /** These three return only when they have seen the change. */
  closeTab(tabId: string, deadline: Deadline): Promise<void>;
  selectTab(tabId: string, raise: boolean, deadline: Deadline): Promise<{ isOutOfSight: boolean }>;
  focusSpace(idOrTitle: string, deadline: Deadline): Promise<Space>;
  listSpaces(deadline: Deadline): Promise<SpaceListing>;
  /** Cheap when warm: it is called once for every tool call. */
  connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<TabLink>;
  /** The tab behind a DevTools target that a page opened. */
  tabIdOfTarget(targetId: string, deadline: Deadline): Promise<string | undefined>;
  /** A PNG of the window that is showing the tab; `unsupported`, with the reason, where there is none to be had. */
  captureWindow?(tabId: string, deadline: Deadline): Promise<Uint8Array>;
  /** Ends every process that the driver started, within a second. */
  close(): Promise<void>;
}
