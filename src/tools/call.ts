import type { Deadline } from '../core/deadline.ts';
import type { Attachment, Result, Unmasked } from '../core/result.ts';
import type { PictureUpdates } from '../flows/runner/picture-updates.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../tab/tab.ts';
import type { Registry } from './registry.ts';
import type { Tool } from './tool.ts';

/** What the client behind a call can do. */
export interface Caller {
  /** The reply goes to a client, and not to another part of the server, so it may be brief. */
  isAgent?: boolean;
  signal?: AbortSignal;
  /** Runs once the call's tab is connected, before the tool touches it. */
  onTab?(tab: Tab, call: Call): Promise<void>;
  /** Set by a run that may write the pictures that its steps expect. */
  pictureUpdates?: PictureUpdates;
  progress?(done: number, total?: number, message?: string): void;
  /** Asks the person a yes-or-no question. Gives nothing if no answer came in time. */
  confirm?(question: string, deadline: Deadline): Promise<boolean | undefined>;
}

/** One tool call in progress, as its handler sees it. */
export interface Call {
  readonly tool: Tool;
  readonly session: Session;
  readonly registry: Registry;
  readonly requestId: string;
  readonly deadline: Deadline;
  readonly caller: Caller;
  readonly attachments: Attachment[];
  /** The arguments as they were given, before defaults. */
  readonly given: Record<string, unknown>;
  /** The tab that the call works on, once that is resolved. */
  tab?: Tab;
  /** That tab's address before the action. */
  urlBefore?: string;
  /** A tab that the call opened. */
  newTabId?: string;
  /** The tabs that the call closed. */
  closedTabIds?: string[];
  /** The address that the call opened gave a file, and no page. */
  isDownload?: boolean;
  /** The call may have brought the browser to the front. */
  raised?: boolean;
  /** Set by a handler that fails half-way: the arguments of the half that was done. */
  partDone?: Record<string, unknown>;
  unmasked?: Unmasked;
  /** For the audit log: the tab or address that the call is about, if it sets no `tab`. */
  subject?: { id?: string; url: string };
  /** Runs another tool through the same pipeline, under this call's deadline. */
  runStep(name: string, args: unknown): Promise<Result>;
}
