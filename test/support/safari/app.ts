import { type Tab, urlOf, type Window } from '../stand-in/app.ts';
import type { Engine } from '../stand-in/engine.ts';
import { insertTab, takeOutTab, WindowedApp } from '../stand-in/windowed-app.ts';
import { SCRIPTING } from './dictionary.ts';

export type SafariWindow = Window & { tabs: Tab[] };

/** Safari: windows with a row of tabs each. A tab's `id` is known to tests alone. */
export class Safari extends WindowedApp<SafariWindow> {
  /** What scripts have done, from which `TabNames` works out the tab that a server means. */
  madeByScript: Tab[] = [];
  lastScripted?: Tab;
  /** By window, the tab that a listing or a script last met in each place. */
  lastListed = new Map<string, Tab[]>();

  #lastNumber = 100;

  constructor(engine: Engine) {
    super(engine, SCRIPTING);
    this.addWindow();
  }

  protected tabsIn(window: SafariWindow) {
    return window.tabs;
  }

  addWindow() {
    const number = ++this.#lastNumber;
    const window: SafariWindow = { id: String(number), number, state: 'open', tabs: [] };
    this.windows.unshift(window);
    return window;
  }

  addTab(window: SafariWindow, url: string, { opener } = {}) {
    const tab = { id: `tab-${++this.#lastNumber}`, url, title: '' };
    insertTab(window.tabs, tab, opener);
    return tab;
  }

  /** A script shows a server which of two twins is in a place, even if they have moved since the listing. */
  noteScript(window: SafariWindow, tab: Tab) {
    if (tab.page) this.lastScripted = tab;
    const listed = this.lastListed.get(window.id) ?? [];
    const index = window.tabs.indexOf(tab);
    const addressOf = (each: Tab) => urlOf(each).split('#')[0];
    if (listed[index] && addressOf(listed[index]) === addressOf(tab)) listed[index] = tab;
  }

  moveTab(tab: Tab, window: SafariWindow, index: number) {
    if (window === this.windowOf(tab)) window.tabs.splice(window.tabs.indexOf(tab), 1);
    else this.removeTab(tab);
    window.tabs.splice(index, 0, tab);
    window.activeTab ??= tab;
    return this.refresh();
  }

  closeWindow(window: SafariWindow) {
    window.state = 'closed';
    return Promise.all([...window.tabs].map((tab) => this.closeTab(tab)));
  }

  protected describeTab(tab: Tab) {
    return { ...super.describeTab(tab), showsDialog: tab.page?.dialogOpen ?? false };
  }

  protected setActiveTab(_window: SafariWindow, tab: Tab) {
    this.windowOf(tab).activeTab = tab;
  }

  /** A window closes with its last tab, and lingers in the list. */
  protected removeTab(tab: Tab) {
    const window = this.windowOf(tab);
    if (!window) return;
    takeOutTab(window, tab);
    if (window.tabs.length === 0) window.state = 'closed';
  }

  protected saveWindows() {
    this.savedWindows = this.windows.filter((window) => window.tabs.length > 0);
    this.windows = [];
  }

  /** Windows come back under new ids, with only their selected tabs loaded. */
  protected restoreWindows() {
    for (const { tabs, activeTab } of this.savedWindows.toReversed()) {
      Object.assign(this.addWindow(), { tabs, activeTab });
    }
  }
}
