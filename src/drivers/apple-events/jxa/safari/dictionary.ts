// The part of Safari's dictionary that the worker may use. Each member has been seen working (docs/internals/assumptions.md).
// Specifiers are lazy. Every call below, and every `length`, is one Apple Event.

import type { App } from '../verbs.ts';

export interface SafariTab {
  name(): string | null;
  get url(): () => string | null;
  set url(url: string | (() => string | null));
  close(): void;
}

interface NewTab {
  readonly isNewTab: unique symbol;
}

interface SafariWindow {
  id(): number;
  /** Only 1 has been seen to be set. */
  index: 1;
  visible(): boolean;
  get currentTab(): { index(): number };
  set currentTab(tab: SafariTab | { index(): number });
  tabs: ArrayLike<SafariTab> & { url(): (string | null)[]; push(tab: NewTab): void };
}

export interface Safari extends App {
  /** A reader here gives one value for each window. */
  windows: {
    length: number;
    byId(id: number): SafariWindow;
    id(): number[];
    name(): string[];
    tabs: Record<'url' | 'name', () => ((string | null)[] | null)[]>;
    currentTab: { index(): (number | null)[] };
  };
  Tab(properties: { url: string }): NewTab;
  make(what: { new: 'document'; withProperties: { url: string } }): void;
  doJavaScript(script: string, options: { in: SafariTab }): unknown;
}
