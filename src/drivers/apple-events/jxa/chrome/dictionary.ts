// The part of Chrome's dictionary that the worker may use. docs/internals/assumptions.md says which members have been seen working.
// Specifiers are lazy. Every call below, and every `length`, is one Apple Event.

import type { App } from '../verbs.ts';

/** Decimal text, and a number in older versions. */
export type Id = string | number;

interface ChromeTab {
  id(): Id;
  get url(): () => string | null;
  set url(url: string | (() => string | null));
  loading(): boolean;
  execute(options: { javascript: string }): unknown;
  close(): void;
  reload(): void;
  stop(): void;
}

interface NewTab {
  readonly isNewTab: unique symbol;
}

export interface ChromeWindow {
  id(): Id;
  mode(): string;
  /** These two count from 1, and are only written. */
  index: number;
  activeTabIndex: number;
  activeTab: { id(): Id };
  tabs: Record<'title' | 'url', () => (string | null)[]> & {
    id(): Id[];
    byId(id: string): ChromeTab;
    push(tab: NewTab): void;
  };
}

export interface Chrome extends App {
  /** A reader here gives one value for each window, front to back. */
  windows: ArrayLike<ChromeWindow> & {
    byId(id: string): ChromeWindow;
    id(): Id[];
    name(): string[];
    minimized(): boolean[];
    activeTabIndex(): number[];
    tabs: Record<'title' | 'url', () => (string | null)[][]> & { id(): Id[][] };
  };
  Tab(properties: { url: string }): NewTab;
  Window(): { make(): ChromeWindow };
}
