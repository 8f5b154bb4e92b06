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
