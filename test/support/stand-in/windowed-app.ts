import { App, type Tab, type Window } from './app.ts';

/** A browser in which each tab belongs to one window. A subclass says where a window keeps its tabs. */
export abstract class WindowedApp<OwnWindow extends Window, OwnTab extends Tab = Tab> extends App {
  /** Front to back. */
  windows: OwnWindow[] = [];
  protected savedWindows: OwnWindow[] = [];

  protected abstract tabsIn(window: OwnWindow): OwnTab[];

  get tabs() {
    return this.windows.flatMap((window) => this.tabsIn(window));
  }

  windowOf(tab: Tab) {
    return this.windows.find((window) => this.tabsIn(window).includes(tab));
  }

  raise(window: OwnWindow) {
    this.windows = [window, ...this.windows.filter((other) => other !== window)];
  }

  dropTabs() {
    this.windows = [];
    this.savedWindows = [];
  }

  protected describeTab(tab: Tab) {
    return { ...super.describeTab(tab), windowId: this.windowOf(tab).id };
  }
}

/** A tab that a page opens goes next to it, and any other goes last. */
export function insertTab(tabs: Tab[], tab: Tab, opener?: Tab) {
  tabs.splice(opener ? tabs.indexOf(opener) + 1 : tabs.length, 0, tab);
}

/** If the tab was selected, the next one is, or else the last. */
export function takeOutTab(strip: { tabs: Tab[]; activeTab?: Tab }, tab: Tab) {
  const index = strip.tabs.indexOf(tab);
  strip.tabs.splice(index, 1);
  if (strip.activeTab === tab) strip.activeTab = strip.tabs[index] ?? strip.tabs.at(-1);
}
