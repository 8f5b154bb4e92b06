import type { Deadline } from '../core/deadline.ts';
import type { Failure } from '../core/errors.ts';
import type {
  Debugging,
  Dialogs,
  Input,
  OriginGuard,
  Screenshots,
  Scripts,
  Space,
  Spaces,
  TabEvents,
  Traffic,
} from './capabilities.ts';

export type TabLocation = 'topApp' | 'pinned' | 'unpinned';

export interface TabInfo {
  id: string;
  title: string;
  url: string;
  /** `topApp` is one of Arc's favourites. A browser that does not tell gives `unpinned`. */
  location: TabLocation;
}

export interface TabRow extends TabInfo {
  space: string | null;
  windowId: string;
  /** Both indexes start at 1. */
  windowIndex: number;
  tabIndex: number;
  /** It is the selected tab of its window; `null` where the browser does not tell. */
  isActive: boolean | null;
}

export interface Listing {
  /** Each tab once. */
  tabs: TabRow[];
  /** A tab that is not listed is known to be closed. */
  isComplete: boolean;
}

export interface OpenRequest {
  url: string;
  /** An id or a title, which must exist. Without it, the agent's space is used if there is one. */
  space?: string;
  /** Leave the tab selected and raise the browser. */
  activate: boolean;
  /** Tabs with the same name share cookies and storage with no other tab, if the driver `isolatesSessions`. */
  context?: string;
  /** Awaited as soon as the id is known, even if the call was cancelled, so that no tab goes unrecorded. */
  onCreated(tabId: string): Promise<void>;
}

export interface OpenedTab {
  tabId: string;
  /** A space's title, or "main window". */
  openedIn: string;
  restoredUserTab: boolean;
  /** The browser may have come to the front. */
  raised?: boolean;
  /** The tab was left blank so that DevTools sees its first request. The caller navigates it. */
  isBlank: boolean;
}

export interface Selection {
  isOutOfSight: boolean;
  raised?: boolean;
  /** What could not be checked. */
  note?: string;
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
  devtools?: { connected: boolean; problem?: string; consent?: 'awaited' | 'refused' };
  workerRestarts: number;
}

export interface Script {
  /** An expression that gives a string, and that does nothing after `expires` (epoch milliseconds). */
  source(expires: number): string;
  /** Such a script is sent at most once. */
  changesPage: boolean;
  /** A read that comes straight after a reply in which the page was not leaving, so a load is unlikely. */
  followsReply?: boolean;
  /** How long it may run, if it needs longer than an ordinary script. */
  replyTimeoutMs?: number;
}

/** The connection to one document: a tab's own, or that of a cross-origin frame. Optional members are capabilities. */
export interface FrameLink {
  /**
   * Runs a script in the isolated world, and gives nothing if it gave no string. It does not wait for a load:
   * `tab_loading` means that nothing was sent. With no reply, a read is `tab_unresponsive` and a change is
   * `outcome_unknown`, thrown only once the script has expired.
   */
  evaluate(script: Script, deadline: Deadline): Promise<string | undefined>;
  /** Each new document gets the script that was given to `prepareForFirstPage`. */
  readonly hasPreloaded?: boolean;
  /** There is no isolated world, so the page can see and change whatever a script does. */
  readonly isInPageWorld?: boolean;
  /** Without it, the page imitates input. */
  readonly input?: Input;
  readonly scripts?: Pick<Scripts, 'startInMainWorld'>;
  readonly frames?: {
    readonly id: string;
    /** Enters the frame element that an expression gives. */
    child(expression: string, deadline: Deadline): Promise<FrameLink | undefined>;
  };
}

/** The connection to one tab and its main frame, by Apple Events or by DevTools. */
export interface TabLink extends FrameLink {
  /** The tab has not answered a script yet, so its page most likely lacks the library too. */
  readonly mayBeAsleep?: boolean;
  /** Something that was done through this link may have brought the browser to the front. */
  readonly hasRaised?: boolean;
  /** For a link that may hold a script back: the tab has been seen to be open, although it has not answered. */
  readonly hasFoundTab?: boolean;
  isLoading(deadline: Deadline): Promise<boolean>;
  /** Asked just after `isLoading` gave true: the document that is loading can run a script already. */
  answersFromNewDocument?(deadline: Deadline): Promise<boolean>;
  /** These three return once the browser has the request, not when the page has loaded. */
  navigate(url: string, deadline: Deadline): Promise<void>;
  reload(deadline: Deadline): Promise<void>;
  stop(deadline: Deadline): Promise<void>;
  /** Moves through the history, and gives false if it has no such entry. Without it, a script does that. */
  traverse?(delta: number, deadline: Deadline): Promise<boolean>;
  /** For a tab that was opened blank. `preload` will run in the isolated world of each document that it loads. */
  prepareForFirstPage?(preload: string, deadline: Deadline): Promise<void>;
  /** Starts keeping what a bug file needs. */
  recordTraffic?(): Promise<Traffic>;
  /** Without it, the tab is polled. */
  readonly events?: TabEvents;
  /** For a link that goes on working in its tab between calls. After `detach`, `connect` gives a new link. */
  readonly attachment?: { releaseFocus(): void; detach(): Promise<void> };
  /** Without it, only the page can stop a navigation, and only one that it can see. */
  readonly originGuard?: OriginGuard;
  readonly dialogs?: Dialogs;
  readonly screenshots?: Screenshots;
  readonly scripts?: Scripts;
  readonly debugging?: Debugging;
}

/**
 * What differs between browsers, and nothing else. Making a driver touches no browser, and only opening a tab may
 * start one. An unknown or closed tab is `tab_not_found` everywhere. One driver serves every session of a process.
 */
export interface Driver {
  /** The browser, as `ARC_MCP_BROWSER` spells it. */
  readonly name: string;
  /** The browser, as messages name it. */
  readonly appName: string;
  /** It can give a session cookies and storage of its own, unless a kept profile is in use. */
  readonly isolatesSessions: boolean;
  /** Each tab that it opens has its console and requests logged from the first byte, with no recorder in the page. */
  readonly logsFromStart: boolean;
  /** It has no dedicated window, or selects no tab in it, so the session's tabs stay hidden whatever the settings. */
  readonly cannotShowOwnTabs?: boolean;
  /** It closes a tab whatever the page says. Otherwise the browser may ask the person first. */
  readonly closesWithoutAsking?: boolean;
  /** Reports a problem with the browser in `problem`, and does not throw it. */
  status(deadline: Deadline): Promise<DriverStatus>;
  /** Lets the browser ask the person again, after they have refused a DevTools connection. */
  forgetRefusal(): void;
  listTabs(deadline: Deadline): Promise<Listing>;
  /** Asks the browser, and runs no script. */
  describeTab(tabId: string, deadline: Deadline): Promise<TabInfo>;
  /** The answer is cached, so that later calls pay nothing for it. */
  locationOf(tabId: string, deadline: Deadline): Promise<TabLocation>;
  /** The tab that the person is looking at. Where that cannot be told, it throws `no_target_tab` with the reason. */
  activeTabId(deadline: Deadline): Promise<string | undefined>;
  openTab(request: OpenRequest, deadline: Deadline): Promise<OpenedTab>;
  /** These two return only when they have seen the change. */
  closeTab(tabId: string, deadline: Deadline): Promise<void>;
  selectTab(tabId: string, raise: boolean, deadline: Deadline): Promise<Selection>;
  /** Every tool call connects, so a repeated call must be cheap. */
  connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<TabLink>;
  /** The tab behind a DevTools target that a page opened. */
  tabIdOfTarget(targetId: string, deadline: Deadline): Promise<string | undefined>;
  /** Ends every process that the driver started, within a second. */
  close(): Promise<void>;
  /** A PNG of the window that is showing the tab. It throws `unsupported`, with the reason, if there is none. */
  captureWindow?(tabId: string, deadline: Deadline): Promise<Uint8Array>;
  /** Hands the system a notification for the person. Whether it is shown cannot be told. */
  notify?(message: string, deadline: Deadline): Promise<void>;
  /** Drops the cookies, storage and tabs of an `OpenRequest`'s context. */
  closeContext?(name: string): void;
  /** Where a tab that a page opens comes to the front, this selects the person's tab again. */
  readonly selectionKeeper?: { restore(opener: TabLink, newTabId: string): Promise<void> };
  readonly spaces?: Spaces;
  readonly littleArc?: { open(url: string, deadline: Deadline): Promise<void> };
}
