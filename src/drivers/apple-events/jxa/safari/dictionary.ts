// The part of Safari's dictionary that the worker may use. Each member has been seen working (docs/internals/assumptions.md).

import type { BrowserApp, HasUrl, NewTab } from '../dictionary.ts';

export interface SafariTab extends HasUrl {
  name(): string | null;
  close(): void;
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

export interface Safari extends BrowserApp {
  /** A reader here gives one value for each window. */
  windows: {
    length: number;
    byId(id: number): SafariWindow;
    id(): number[];
    name(): string[];
    tabs: Record<'url' | 'name', () => ((string | null)[] | null)[]>;
    currentTab: { index(): (number | null)[] };
  };
  make(what: { new: 'document'; withProperties: { url: string } }): void;
  doJavaScript(script: string, options: { in: SafariTab }): unknown;
}
