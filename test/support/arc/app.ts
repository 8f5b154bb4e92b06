import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Page } from './page.ts';
import type { Pages } from './pages.ts';
import { type ArcWindow, isShown, Sidebar, type Tab, urlOf } from './sidebar.ts';
import { until } from './wait.ts';

const WINDOWS_RETURN_AFTER_MS = 300;
const DEFAULT_SETTINGS = {
  permission: 'granted',
  backgroundTabsHang: false,
  neverGreets: false,
  javascriptSwitchOff: false,
  screenRecording: true,
  spawnDelayMs: 0,
  eventDelayMs: 0,
  eventTimeoutMs: 120_000,
};

/** The running application: keeps Chromium's pages in step with the sidebar. Emits `quit` and `settings`. */
export class App extends EventEmitter {
  sidebar: Sidebar;
  pages: Pages;
  running = true;
  frontmost = false;
  /** Set while the pages are being closed. */
  quitting?: Promise<unknown>;
  settings = { ...DEFAULT_SETTINGS };

  #savedWindows: ArcWindow[] = [];
  #launching?: Promise<void>;

  constructor(pages: Pages, spaceTitles: string[]) {
    super();
    this.setMaxListeners(0);
    this.pages = pages;
    this.sidebar = new Sidebar(spaceTitles);
    this.sidebar.addWindow(this.sidebar.spaces[0]);
    pages.onPopup = (page, opener) => this.#addPopupTab(page, opener);
  }

  set(changes) {
    const unknown = Object.keys(changes).filter((name) => !(name in this.settings));
    if (unknown.length > 0) throw new Error(`The Arc stand-in has no switch named ${unknown.join(', ')}.`);
    Object.assign(this.settings, changes);
    this.emit('settings');
  }

  /** Wakes each tab that a window has selected, then shows and hides pages to match. */
  refresh() {
    for (const tab of this.sidebar.tabs)
      if (!tab.page && tab.ownerWindow?.activeTab === tab) this.wake(tab, tab.ownerWindow);
    return this.pages.arrange((page) => this.sidebar.tabs.some((tab) => tab.page === page && isShown(tab)));
  }

  wake(tab: Tab, window: ArcWindow) {
    const page = this.pages.open();
    this.#attachPage(tab, page);
    tab.ownerWindow = window;
    const arranged = page.ready.then(() => this.refresh());
    page.navigate(tab.url, arranged);
  }

  select(window: ArcWindow, tab: Tab) {
    this.sidebar.select(window, tab);
    return this.refresh();
  }

  async closeTab(tab: Tab) {
    this.sidebar.removeTab(tab);
    await Promise.all([this.#putToSleep(tab), this.refresh()]);
  }

  async closeWindow(window: ArcWindow) {
    await this.readTitles();
    Object.assign(window, { state: 'closed', activeTab: undefined, activeSpace: undefined, recent: [] });
    await Promise.all(
      this.sidebar.tabs.filter((tab) => tab.ownerWindow === window).map((tab) => this.#putToSleep(tab)),
    );
  }

  async readTitles() {
    const titles = await this.pages.titles();
    for (const tab of this.sidebar.tabs) {
      if (tab.page?.showsArcPage) tab.title = 'New Tab';
      else if (tab.page) tab.title = titles.get(tab.page.targetId) ?? tab.title;
    }
  }

  /** Waits for the tabs' loads, though not for ever: a test may want a page that never finishes. */
  settle(tabs = this.sidebar.tabs.filter(isShown)) {
    return until(() => tabs.every((tab) => tab.page?.settled ?? true));
  }

  async quit() {
    await this.#launching;
    await this.readTitles();
    if (!this.running) return;
    this.running = this.frontmost = false;
    this.emit('quit');
    this.#savedWindows = this.sidebar.windows.filter((window) => window.state !== 'closed');
    this.sidebar.windows = [];
    this.sidebar.littleArc = [];
    this.quitting = Promise.all(this.sidebar.tabs.map((tab) => this.#putToSleep(tab)));
    await this.quitting;
    this.quitting = undefined;
  }

  /** Arc counts as running at once. The promise resolves when its windows are back, under new ids. */
  launch() {
    if (!this.running) {
      this.running = true;
      this.#launching = delay(WINDOWS_RETURN_AFTER_MS).then(() => this.#restoreWindows());
    }
    return this.#launching;
  }

  /** Goes back to how it started: running, with the default settings, one window and no tabs. */
  async reset() {
    await this.quit();
    this.set(DEFAULT_SETTINGS);
    this.sidebar.tabs = [];
    this.sidebar.addWindow(this.sidebar.spaces[0]);
    this.running = true;
  }

  /** Drops every tab and saved window, so that no tab is woken while Chromium shuts down. */
  dropTabs() {
    this.#savedWindows = [];
    this.sidebar.tabs = [];
    this.emit('quit');
  }

  #restoreWindows() {
    for (const { activeSpace, activeTab } of this.#savedWindows.toReversed()) {
      const window = this.sidebar.addWindow(activeSpace);
      if (this.sidebar.tabs.includes(activeTab)) this.sidebar.select(window, activeTab);
    }
    if (this.sidebar.windows.length === 0) this.sidebar.addWindow(this.sidebar.spaces[0]);
    return this.refresh();
  }

  #putToSleep(tab: Tab) {
    const { page } = tab;
    Object.assign(tab, { url: urlOf(tab), page: undefined, ownerWindow: undefined, startingUrl: undefined });
    return page?.close();
  }

  #attachPage(tab: Tab, page: Page) {
    tab.page = page;
    // A page that closes itself, or is closed over DevTools, takes its tab with it.
    page.once('closed', () => {
      if (tab.page !== page) return;
      this.sidebar.removeTab(tab);
      if (this.running) this.refresh();
    });
  }

  #addPopupTab(page: Page, openerPage: Page) {
    const opener = this.sidebar.tabs.find((tab) => tab.page === openerPage);
    if (!opener) return page.close();
    const tab = this.sidebar.addTab(page.url, opener.space ?? opener.ownerWindow.activeSpace ?? this.sidebar.spaces[0]);
    this.#attachPage(tab, page);
    this.sidebar.select(opener.ownerWindow, tab);
    return page.ready.then(() => this.refresh());
  }
}
