// The part of Chrome's dictionary that the worker may use. docs/internals/assumptions.md says which members have been seen working.

import type { BrowserApp, HasUrl, NewTab } from '../dictionary.ts';

/** Decimal text, and a number in older versions. */
export type Id = string | number;

interface ChromeTab extends HasUrl {
  id(): Id;
  loading(): boolean;
  execute(options: { javascript: string }): unknown;
  close(): void;
  reload(): void;
  stop(): void;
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

export interface Chrome extends BrowserApp {
  /** A reader here gives one value for each window, front to back. */
  windows: ArrayLike<ChromeWindow> & {
    byId(id: string): ChromeWindow;
    id(): Id[];
    name(): string[];
    minimized(): boolean[];
    activeTabIndex(): number[];
    tabs: Record<'title' | 'url', () => (string | null)[][]> & { id(): Id[][] };
  };
  Window(): { make(): ChromeWindow };
}
