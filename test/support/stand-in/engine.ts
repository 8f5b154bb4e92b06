import type { EventEmitter } from 'node:events';

export const WINDOW_SIZE = { width: 1280, height: 900 };

/** The live page of a tab. Emits `loaded` whenever a load ends, and `closed`. */
export interface Page extends EventEmitter {
  /** The pending URL if there is one, else the committed one. */
  readonly url: string;
  readonly ready: Promise<void>;
  readonly loading: boolean;
  /** No load is queued or under way, or none can go on. */
  readonly settled: boolean;
  /** True until the first navigation starts. */
  readonly isBeforeFirstLoad: boolean;
  /** It shows a page of the browser's own, such as that of a new tab. */
  readonly showsOwnPage: boolean;
  /** When the document was last replaced, in epoch milliseconds, if the engine tells. */
  readonly committedAt?: number;
  readonly dialogOpen: boolean;
  readonly closed: boolean;

  /** Returns at once. The load starts a moment after `prepared` resolves. */
  navigate(url: string, prepared?: Promise<unknown>): void;
  reload(): Promise<void>;
  stop(): Promise<void>;
  close(): Promise<void>;
  /**
   * Runs a script as an Apple Event does in this engine, without awaiting promises. `thrown` is the class of an error.
   * It rejects when the document goes away under the script, and an open dialog holds it up.
   */
  execute(script: string): Promise<{ value?: unknown; thrown?: string }>;
  /** For tests: the awaited value of an expression in the page's own world. */
  evaluate(expression: string): Promise<unknown>;
  dismissDialog(): Promise<void>;
  /** Gives base64. */
  screenshot(format: 'png' | 'jpeg'): Promise<string>;
}

/** A real browser engine, which gives a stand-in's tabs their pages. It knows nothing of tabs or windows. */
export interface Engine {
  /** The app sets this, to give a tab to each page that another opens. */
  onPopup: (page: Page, opener: Page) => unknown;
  open(): Page;
  /** A stuck page must not hold up the answer. */
  titles(): Promise<Map<Page, string>>;
  /** Shows the pages that `isVisible` picks and hides the rest. */
  arrange(isVisible: (page: Page) => boolean): Promise<void>;
  stop(): Promise<unknown>;

  /** Set if the engine has a debugging port. */
  readonly debuggingUrl?: string;
  /** The pages that a client made through that port. */
  listStrays?(): Promise<{ targetId: string; url: string }[]>;
  forgetStrays?(): void;
}
