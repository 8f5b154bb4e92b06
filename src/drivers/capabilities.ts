import type { Deadline } from '../core/deadline.ts';
import type { Dialog, DialogAnswer } from '../core/dialogs.ts';
import { ADD_DEVTOOLS, ToolError } from '../core/errors.ts';
import type { OriginPolicy } from '../core/origins.ts';
import type { OriginStorage } from '../page/bundles/storage.ts';
import type { Area, Encoding, Size } from '../page/pictures.ts';
import type { Gesture } from '../page/protocol.ts';
import type { Exchange, TabLog } from './log.ts';
import type { Overrides, SiteStorage } from './overrides.ts';

// What only some browsers can do. A link or a driver that cannot do one of these leaves it out.

export interface InputDelivery {
  /** An expression for the element that takes the files of an upload. */
  fileInput: string;
  /** The driver keeps this true while it has sent some steps of the gesture and not the last. */
  isPartial: boolean;
}

/** Real mouse and keyboard input. */
export interface Input {
  /** The frame in whose viewport this frame's points must be given. */
  readonly rootFrameId: string;
  send(gesture: Gesture, delivery: InputDelivery, deadline: Deadline): Promise<void>;
  /** While `work` runs, a background tab takes input and draws as if it were in front. */
  withFocus<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Waits until the browser passes input on to the document, and gives false if the tab leaves it meanwhile. */
  waitUntilAccepted(deadline: Deadline): Promise<boolean>;
}

/** Stops a tab, and the tabs that it opens, from requesting a document from an origin that the rules refuse. */
export interface OriginGuard {
  /** For a tab of ours, which is guarded until it closes. */
  keepOn(policy: OriginPolicy): Promise<void>;
  /** For a call that may make the page do something, in any tab. */
  during<Result>(policy: OriginPolicy, work: () => Promise<Result>): Promise<Result>;
}

export interface DownloadReport {
  path?: string;
  name?: string;
  state?: 'in progress' | 'failed';
}

/** What has happened in a tab since `TabEvents.watch` was called. */
export interface TabActivity {
  /** How many navigations the page has asked for. */
  readonly navigationRequests: number;
  readonly hasCommitted: boolean;
  readonly hasMovedInDocument: boolean;
  /** A navigation or a request is in flight. */
  readonly isBusy: boolean;
  /** Why the `OriginGuard` stopped a request. */
  readonly refusal: string | undefined;
  /** The DevTools target of the tab that the page opened, if it tried to open one. */
  openedTarget(deadline: Deadline): Promise<string | undefined>;
  /** Waits `startsWithinMs` for the main frame or the named one to begin a download, and then for the file. */
  download(startsWithinMs: number, deadline: Deadline, frameId?: string): Promise<DownloadReport | undefined>;
}

export type Unwatched = 'workers' | 'workerConsole' | 'socketMessages' | 'webTransport';

/** The browser tells of a tab's loads, requests and console as they happen. */
export interface TabEvents {
  readonly log: TabLog;
  /** Epoch milliseconds. The log lacks what the tab did before then, unless it `hasCompleteLog`. */
  readonly attachedAt: number;
  readonly hasCompleteLog: boolean;
  /** `failure` says why the latest navigation failed. */
  readonly state: Readonly<{ isLoading: boolean; hasCrashed: boolean; failure?: string }>;
  readonly hasPendingRequests: boolean;
  /** Whether a script, or something that holds scripts back, was asked for within this time and has not arrived. */
  isLoadingScripts(withinMs: number): boolean;
  /** What the tab has used that the log does not follow. */
  readonly unwatched: ReadonlySet<Unwatched>;
  /** Why the page cannot answer now: it has closed, crashed or opened a dialog. */
  blockingError(): ToolError | undefined;
  /** Settles at the next event. */
  next(): Promise<unknown>;
  watch(): TabActivity;
}

export interface Dialogs {
  current(): Dialog | undefined;
  /** Throws `blocked` if a secret in the answer is not for the frame that asks. */
  answer(dialog: Dialog, answer: DialogAnswer): Promise<void>;
  /**
   * Answers each dialog that opens and that `approve` lets through, so that it never blocks the page. That ends when
   * the returned function is called, or the person uses the page.
   */
  answerAll(answer: DialogAnswer, approve: (dialog: Dialog) => boolean): () => void;
}

/** The part of a page to capture, and the part that is on screen, in CSS pixels. `corner` is the page's top left. */
export interface View {
  area: Area;
  viewport: Area;
  corner: { x: number; y: number };
  pixelRatio: number;
  /** A pane has just been scrolled, to bring the area into view. */
  hasScrolled?: boolean;
}

export interface Screenshots {
  /** The origin of every frame, as any of them may show in a picture. */
  origins(): string[];
  /** Gives base64. */
  capture(view: View, encoding: Encoding, timeoutMs: number, deadline: Deadline): Promise<string>;
  /** Gives the page as a PDF, in base64. */
  print(timeoutMs: number, deadline: Deadline): Promise<string>;
}

/** Control over the page's scripts from outside the page. */
export interface Scripts {
  /** Starts a script in the page's own world, whatever its Content Security Policy. */
  startInMainWorld(expression: string, replyTimeoutMs: number, deadline: Deadline): Promise<void>;
  /** Runs a script in the page's own world of each later document, before any script of the page. */
  preloadInMainWorld(source: string): void;
  /** Ends the script that keeps the page from answering, and gives false if there is none. */
  terminateStuck(deadline: Deadline): Promise<boolean>;
}

export interface Debugging {
  newOverrides(): Promise<Overrides>;
  storage(): Promise<SiteStorage>;
  cookieValuesFor(urls: string[]): Promise<string[]>;
  /** The `Cookie` header that the tab would send to this address. */
  cookieHeaderFor(url: string): Promise<string>;
  /** Takes the `Set-Cookie` headers of a response from this address. */
  acceptCookies(url: string, headers: string[]): Promise<void>;
  /** The tab leaves its page for this. */
  readState(origins: string[], deadline: Deadline): Promise<BrowserState>;
  /** The cookies, and the storage of the page's own origin if it answers in time. The tab stays on its page. */
  readStateInPlace(deadline: Deadline): Promise<BrowserState>;
  /** For a blank tab. */
  restoreState(state: BrowserState, deadline: Deadline): Promise<void>;
  /** Runs work that the page has to answer, and gives up as soon as it is clear that it will not. */
  whileAnswering<Result>(work: () => Promise<Result>, deadline: Deadline): Promise<Result>;
}

type Cookie = Record<'name' | 'value' | 'domain' | 'path', string> &
  Record<'httpOnly' | 'secure', boolean> & { sameSite?: 'Strict' | 'Lax' | 'None' };

/** What a browser remembers of the sites that it has been to. */
export interface BrowserState {
  cookies: Cookie[];
  storage: OriginStorage[];
}

/** All that it takes to replay a tab without its servers: the state that it started with, and its requests. */
export interface Traffic {
  /** Rejects if the recording could not start. */
  readonly started: Promise<void>;
  readonly exchanges: { all(): Promise<Exchange[]>; readonly isFull: boolean; readonly hasLostMessages: boolean };
  readonly log: TabLog;
  /** Each origin's storage as its first document found it. */
  readonly storage: Map<string, OriginStorage>;
  /** The origins of whose storage some could not be copied. */
  readonly incompleteOrigins: ReadonlySet<string>;
  readonly regionalSettings: { locale: string; timezone: string } | undefined;
  readonly cookies: Cookie[];
  /** The browser's product name and version. */
  readonly browser: string;
  readonly viewport: Size | undefined;
  stop(): void;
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

export interface FocusedSpace {
  space: Space;
  /** The browser may have come to the front. */
  raised?: boolean;
}

export interface Spaces {
  list(deadline: Deadline): Promise<SpaceListing>;
  /** Returns only when it has seen the change. */
  focus(idOrTitle: string, deadline: Deadline): Promise<FocusedSpace>;
}

/** The capabilities that some call cannot do without. The others have a fallback above the driver. */
const UNSUPPORTED = {
  dialogs: () =>
    'Apple Events cannot answer a dialog that is open, so ask the person to answer it. ' +
    `Next time, pass dialog to the action that opens it. ${ADD_DEVTOOLS}`,
  debugging: () => `Apple Events cannot do that. ${ADD_DEVTOOLS}`,
  spaces: (app: string) => `${app} has no spaces. Leave out space, and call list_tabs to see its windows.`,
  littleArc: (app: string) => `${app} has no Little Arc. Leave out little_arc.`,
};

/** Gives a capability of a link or a driver, or throws `unsupported`. */
export function requireCapability<Holder, Name extends keyof Holder & keyof typeof UNSUPPORTED>(
  holder: Holder,
  name: Name,
): NonNullable<Holder[Name]> {
  const capability = holder[name];
  if (capability) return capability;
  const { appName = 'The browser' } = holder as { appName?: string };
  throw new ToolError('unsupported', UNSUPPORTED[name](appName));
}
