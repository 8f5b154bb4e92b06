// The part of Dia's dictionary that the worker may use. docs/internals/assumptions.md says which members have been seen working.

import type { BrowserApp, HasUrl, NewTab } from '../dictionary.ts';

interface TabProperties {
  title: string | null;
  url: string | null;
  ispinned: boolean;
  /** While Dia is behind another app, it may be false for every tab. */
  isfocused: boolean;
}

export interface DiaTab extends HasUrl {
  properties(): TabProperties;
  loading(): boolean;
  execute(options: { javascript: string }): unknown;
  focus(): void;
  close(): void;
}

export interface TabContainer {
  tabs: { id(): string[]; byId(id: string): DiaTab; push(tab: NewTab): void };
}

export interface Profile extends TabContainer {
  name(): string;
  focus(): void;
}

/** Its own `tabs` are only those of the active profile. */
interface DiaWindow extends TabContainer {
  id(): string;
  profiles(): Profile[];
  activeProfile: { name(): string };
}

export interface Dia extends BrowserApp {
  windows: { (): DiaWindow[]; byId(id: string): DiaWindow };
}
