import { App } from '../stand-in/app.ts';
import type { Engine } from '../stand-in/engine.ts';
import { SCRIPTING } from './dictionary.ts';
import { type ArcWindow, Sidebar, type Tab } from './sidebar.ts';

/** Arc: one sidebar of tabs that all windows share. */
export class Arc extends App {
  sidebar: Sidebar;
  #savedWindows: ArcWindow[] = [];

  constructor(engine: Engine, spaceTitles: string[]) {
    super(engine, SCRIPTING, { backgroundTabsHang: false, newTabDelayMs: 0, dropsUrlForMs: 0 });
    this.sidebar = new Sidebar(spaceTitles);
    this.addWindow();
  }

  get tabs() {
    return this.sidebar.tabs;
  }

  get windows() {
    return this.sidebar.windows;
  }

  spaceNamed(title: string) {
    const space = this.sidebar.spaces.find((candidate) => candidate.title === title);
    if (!space) throw new Error(`The stand-in has no space ${title}.`);
    return space;
  }

  windowOf(tab: Tab) {
    return tab.ownerWindow;
  }

  addWindow() {
    return this.sidebar.addWindow(this.sidebar.spaces[0]);
  }

  addTab(window: ArcWindow, url: string, { space, location, opener } = {}) {
    const chosen = space ? this.spaceNamed(space) : opener?.space;
    return this.sidebar.addTab(url, chosen ?? window.activeSpace ?? this.sidebar.spaces[0], location);
  }

  /** All windows share the sidebar, so the tab joins the space that the window shows, and its page stays where it is. */
  moveTab(tab: Tab, window: ArcWindow, index: number) {
    this.sidebar.tabs = this.tabs.filter((other) => other !== tab).toSpliced(index, 0, tab);
    if (tab.space) tab.space = window.activeSpace ?? tab.space;
  }

  raise(window: ArcWindow) {
    this.sidebar.raise(window);
  }

  wake(tab: Tab, window: ArcWindow) {
    tab.ownerWindow = window;
    super.wake(tab);
  }

  putToSleep(tab: Tab) {
    Object.assign(tab, { ownerWindow: undefined, startingUrl: undefined });
    return super.putToSleep(tab);
  }

  async closeWindow(window: ArcWindow) {
    await this.readTitles();
    Object.assign(window, { state: 'closed', activeTab: undefined, activeSpace: undefined, recent: [] });
    await Promise.all(this.tabs.filter((tab) => tab.ownerWindow === window).map((tab) => this.putToSleep(tab)));
  }

  dropTabs() {
    this.#savedWindows = [];
    this.sidebar.tabs = [];
  }

  describe() {
    return { ...super.describe(), littleArc: [...this.sidebar.littleArc] };
  }

  protected describeWindow(window: ArcWindow) {
    return { ...super.describeWindow(window), activeSpace: window.activeSpace?.title ?? null };
  }

  protected describeTab(tab: Tab) {
    return { ...super.describeTab(tab), location: tab.location, space: tab.space?.title ?? null };
  }

  protected setActiveTab(window: ArcWindow, tab: Tab) {
    this.sidebar.select(window, tab);
  }

  protected removeTab(tab: Tab) {
    this.sidebar.removeTab(tab);
  }

  protected saveWindows() {
    this.#savedWindows = this.windows.filter((window) => window.state !== 'closed');
    this.sidebar.windows = [];
    this.sidebar.littleArc = [];
  }

  /** Windows come back under new ids, and tabs keep theirs. */
  protected restoreWindows() {
    for (const { activeSpace, activeTab } of this.#savedWindows.toReversed()) {
      const window = this.sidebar.addWindow(activeSpace);
      if (this.tabs.includes(activeTab)) this.sidebar.select(window, activeTab);
    }
  }
}
