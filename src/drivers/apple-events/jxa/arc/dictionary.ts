// The part of Arc's dictionary that the worker may use. Each member has been seen working (docs/internals/assumptions.md).

import type { BrowserApp, HasUrl, NewTab } from '../dictionary.ts';

export interface ArcTab extends HasUrl {
  id(): string;
  title(): string | null;
  location(): string;
  loading(): boolean;
  execute(options: { javascript: string }): unknown;
}

interface TabContainer {
  id(): string[];
  push(tab: NewTab): void;
}

export interface ArcSpace {
  id(): string;
  title(): string;
  tabs: TabContainer;
}

export interface ArcWindow {
  id(): string;
  name(): string;
  visible(): boolean;
  activeTab: { id(): string };
  activeSpace: { id(): string };
  spaces: ArrayLike<ArcSpace>;
  tabs: TabContainer & Record<'title' | 'url' | 'location', () => (string | null)[]> & { byId(id: string): ArcTab };
}

export interface Arc extends BrowserApp, Record<'select' | 'close' | 'reload' | 'stop', (tab: ArcTab) => void> {
  launch(): void;
  version(): string;
  windows: ArrayLike<ArcWindow> & { byId(id: string): ArcWindow };
  tabs: Pick<TabContainer, 'push'>;
  make(what: { new: 'window' }): void;
  focus(space: ArcSpace): void;
}

/** Specifiers are paths, so every index gives one; `length` is read once because it is an event. */
export function each<T>(collection: ArrayLike<T>): T[] {
  return Array.from({ length: collection.length }, (_, index) => collection[index] as T);
}
