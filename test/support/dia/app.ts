import { randomUUID } from 'node:crypto';
import type { Tab, Window } from '../stand-in/app.ts';
import type { Engine } from '../stand-in/engine.ts';
import { takeOutTab, WindowedApp } from '../stand-in/windowed-app.ts';
import { SCRIPTING } from './dictionary.ts';

export interface DiaTab extends Tab {
  isPinned: boolean;
  /** What `url` reads for a moment after it was set. */
  stale?: { url: string; until: number };
}
interface Profile {
  name: string;
  tabs: DiaTab[];
  activeTab?: DiaTab;
}
export type DiaWindow = Window & { profiles: Profile[]; activeProfile: Profile };

export const MEASURED_GAP_MS = 600;

const newId = () => randomUUID().toUpperCase();

/** Dia: each window has every profile, with tabs of its own in each, and shows one. */
export class Dia extends WindowedApp<DiaWindow, DiaTab> {
  /** When a script last came or ended, in any tab. */
  lastScriptAt = Number.NEGATIVE_INFINITY;
  emptyReplies = 0;
  readonly #profileNames: string[];
  #lastWindowNumber = 6200;

  constructor(engine: Engine, profileNames: string[], scriptGapMs: number) {
    super(engine, SCRIPTING, { scriptGapMs, earlyScriptsRun: 'alternately', makingSelects: true });
    this.#profileNames = profileNames;
    this.addWindow();
  }

  protected tabsIn(window: DiaWindow) {
    return window.profiles.flatMap((profile) => profile.tabs);
  }

  profileOf(tab: Tab) {
    return this.windowOf(tab)?.profiles.find((profile) => profile.tabs.includes(tab));
  }

  profileNamed(window: DiaWindow, name?: string) {
    const profile = name ? window.profiles.find((candidate) => candidate.name === name) : window.activeProfile;
    if (!profile) throw new Error(`The stand-in has no profile ${name}.`);
    return profile;
  }

  /** No tab is while Dia is behind another app, and none of a window that is behind another. */
  isFocused(tab: Tab) {
    return this.frontmost && this.windowOf(tab) === this.windows[0] && this.isShown(tab);
  }

  addWindow() {
    const profiles = this.#profileNames.map((name) => ({ name, tabs: [] }));
    const window = {
      id: newId(),
      number: ++this.#lastWindowNumber,
      state: 'open',
      profiles,
      activeProfile: profiles[0],
      get activeTab() {
        return this.activeProfile.activeTab;
      },
    };
    this.raise(window);
    return window;
  }

  addTab(window: DiaWindow, url: string, { space, location, opener } = {}) {
    const tab = { id: newId(), url, title: url, isPinned: location === 'pinned' };
    (opener ? this.profileOf(opener) : this.profileNamed(window, space)).tabs.push(tab);
    return tab;
  }

  /** The tab joins the profile that the window shows. */
  moveTab(tab: DiaTab, window: DiaWindow, index: number) {
    const wasShown = window.activeTab === tab;
    this.removeTab(tab);
    window.activeProfile.tabs.splice(index, 0, tab);
    if (wasShown) this.setActiveTab(window, tab);
    return this.refresh();
  }

  async closeWindow(window: DiaWindow) {
    window.state = 'closed';
    this.windows = this.windows.filter((other) => other !== window);
    await Promise.all(this.tabsIn(window).map((tab) => this.putToSleep(tab)));
  }

  describe() {
    return { ...super.describe(), emptyReplies: this.emptyReplies };
  }

  protected describeWindow(window: DiaWindow) {
    return { ...super.describeWindow(window), activeSpace: window.activeProfile.name };
  }

  protected describeTab(tab: Tab) {
    return { ...super.describeTab(tab), space: this.profileOf(tab).name };
  }

  protected setActiveTab(_window: Window, tab: DiaTab) {
    const profile = this.profileOf(tab);
    profile.activeTab = tab;
    this.windowOf(tab).activeProfile = profile;
  }

  protected removeTab(tab: DiaTab) {
    const profile = this.profileOf(tab);
    if (profile) takeOutTab(profile, tab);
  }

  protected saveWindows() {
    this.savedWindows = this.windows;
    this.windows = [];
  }

  /** Only pinned tabs come back, and everything has a new id. */
  protected restoreWindows() {
    this.windows = this.savedWindows;
    for (const tab of this.tabs) if (!tab.isPinned) this.removeTab(tab);
    for (const item of [...this.windows, ...this.tabs]) item.id = newId();
  }
}
