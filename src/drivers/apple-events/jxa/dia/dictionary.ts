// The part of Dia's dictionary that the worker may use. docs/internals/assumptions.md says which members have been seen working.
// Specifiers are lazy. Every call below but `byId` is one Apple Event.

import type { App } from '../verbs.ts';

interface TabProperties {
  title: string | null;
  url: string | null;
  ispinned: boolean;
  /** While Dia is behind another app, it may be false for every tab. */
  isfocused: boolean;
}

export interface DiaTab {
  properties(): TabProperties;
  get url(): () => string | null;
  set url(url: string | (() => string | null));
  loading(): boolean;
  execute(options: { javascript: string }): unknown;
  focus(): void;
  close(): void;
}

interface NewTab {
  readonly isNewTab: unique symbol;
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

export interface Dia extends App {
  windows: { (): DiaWindow[]; byId(id: string): DiaWindow };
  Tab(properties: { url: string }): NewTab;
}
