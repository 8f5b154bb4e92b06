import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Engine, Page } from './engine.ts';
import { Mac, newProcess } from './mac.ts';
import { until } from './wait.ts';

const WINDOWS_RETURN_AFTER_MS = 300;
const DEFAULT_SETTINGS = {
  permission: 'granted',
  neverGreets: false,
  startUpMs: 0,
  javascriptSwitchOff: false,
  screenRecording: true,
  idleClock: true,
  allowsPs: true,
  spawnDelayMs: 0,
  eventDelayMs: 0,
  eventTimeoutMs: 120_000,
};

export interface Tab {
  /** How tests name the tab, whether or not the dictionary has ids. */
  id: string;
  /** What the browser remembers while the tab has no page. */
  url: string;
  title: string;
  page?: Page;
}

export interface Window {
  id: string;
  /** Its CGWindowID. */
  number: number;
  state: 'open' | 'minimized' | 'closed';
  activeTab?: Tab;
}

/** What sets one browser's scripting apart. */
export interface Scripting {
  name: string;
  bundleId: string;
  /** A module that runs inside `osascript`. Its `createApplication` builds the JXA objects from `bin/specifiers.js`. */
  jxa: URL;
  /** Turns a specifier into objects. It is done anew for every event, so an index may name another tab next time. */
  resolve(app, specifier): { window?: Window; tab?: Tab };
  /** What the browser does for each Apple Event, by the name that `onEvent` reports. */
  events: Record<string, (app, objects, event) => unknown>;
}

export const urlOf = (tab: Tab) => tab.page?.url ?? tab.url;

/**
 * A running browser, which keeps the engine's pages in step with its tabs. A subclass says how tabs and windows are
 * arranged. Emits `quit` and `settings`.
 */
export abstract class App extends EventEmitter {
  readonly engine: Engine;
  readonly scripting: Scripting;
  readonly mac = new Mac(this);
  /** That of the current run, or of the last. */
  process = newProcess();
  running = true;
  frontmost = false;
  /** Until then, an app that has just been launched says that it is not running. */
  answersFrom = 0;
  /** Set while the pages are being closed. */
  quitting?: Promise<unknown>;
  settings;

  #defaults;
  #launching?: Promise<unknown>;

  /** `settings` are the browser's own switches, with their defaults. */
  constructor(engine: Engine, scripting: Scripting, settings = {}) {
    super();
    this.setMaxListeners(0);
    this.engine = engine;
    this.scripting = scripting;
    this.#defaults = { ...DEFAULT_SETTINGS, ...settings };
    this.settings = { ...this.#defaults };
    engine.onPopup = (page, opener) => this.#addPopup(page, opener);
  }

  abstract get tabs(): Tab[];
  /** Front to back. */
  abstract readonly windows: Window[];
  /** The window that has the tab's page, or would have. */
  abstract windowOf(tab: Tab): Window | undefined;
  /** Adds a window in front. `options` come from `person.openWindow`. */
  abstract addWindow(options?): Window;
  /** Adds a tab with no page, and does not select it. `options` come from `person.openTab`, or name an `opener`. */
  abstract addTab(window: Window, url: string, options?): Tab;
  abstract moveTab(tab: Tab, window: Window, index: number): unknown;
  abstract raise(window: Window): void;
  abstract closeWindow(window: Window): Promise<unknown>;
  protected abstract setActiveTab(window: Window, tab: Tab): void;
  protected abstract removeTab(tab: Tab): void;
  /** At a quit: takes the windows away, and keeps what `restoreWindows` needs. */
  protected abstract saveWindows(): void;
  protected abstract restoreWindows(): void;
  /** Drops every tab and saved window. */
  abstract dropTabs(): void;

  set(changes) {
    const unknown = Object.keys(changes).filter((name) => !(name in this.settings));
    if (unknown.length > 0) throw new Error(`The stand-in has no switch named ${unknown.join(', ')}.`);
    Object.assign(this.settings, changes);
    this.emit('settings');
  }

  isShown(tab: Tab) {
    const window = this.windowOf(tab);
    return window?.state === 'open' && window.activeTab === tab;
  }

  windowName(window: Window) {
    return window.activeTab?.title ?? this.scripting.name;
  }

  /** Wakes each tab that a window has selected, then shows and hides pages to match. */
  refresh() {
    for (const tab of this.tabs) {
      const window = this.windowOf(tab);
      if (!tab.page && window?.activeTab === tab) this.wake(tab, window);
    }
    return this.engine.arrange((page) => this.tabs.some((tab) => tab.page === page && this.isShown(tab)));
  }

  /** Gives the tab a page, in that window. */
  wake(tab: Tab, _window?: Window) {
    const page = this.engine.open();
    this.#attachPage(tab, page);
    const arranged = page.ready.then(() => this.refresh());
    page.navigate(tab.url, arranged);
  }

  putToSleep(tab: Tab) {
    const { page } = tab;
    Object.assign(tab, { url: urlOf(tab), page: undefined });
    return page?.close();
  }

  select(window: Window, tab: Tab) {
    this.setActiveTab(window, tab);
    return this.refresh();
  }

  async closeTab(tab: Tab) {
    this.removeTab(tab);
    await Promise.all([this.putToSleep(tab), this.refresh()]);
  }

  async readTitles() {
    const titles = await this.engine.titles();
    for (const tab of this.tabs) {
      if (tab.page?.showsOwnPage) tab.title = 'New Tab';
      else if (tab.page) tab.title = titles.get(tab.page) ?? tab.title;
    }
  }

  /** Waits for the tabs' loads, though not for ever: a test may want a page that never finishes. */
  settle(tabs = this.tabs.filter((tab) => this.isShown(tab))) {
    return until(() => tabs.every((tab) => tab.page?.settled ?? true));
  }

  /** What a test sees through `state()`. */
  describe() {
    return {
      running: this.running,
      frontmost: this.frontmost,
      windows: this.windows.map((window) => this.describeWindow(window)),
      tabs: this.tabs.map((tab) => this.describeTab(tab)),
    };
  }

  protected describeWindow(window: Window) {
    return { id: window.id, visible: window.state === 'open', activeTabId: window.activeTab?.id ?? null };
  }

  protected describeTab(tab: Tab) {
    return { id: tab.id, url: urlOf(tab), title: tab.title, awake: tab.page !== undefined };
  }

  async quit() {
    await this.#launching;
    await this.readTitles();
    if (!this.running) return;
    this.running = this.frontmost = false;
    this.emit('quit');
    const { tabs } = this;
    this.saveWindows();
    this.quitting = Promise.all(tabs.map((tab) => this.putToSleep(tab)));
    await this.quitting;
    this.quitting = undefined;
  }

  /** The browser counts as running at once. The promise resolves when its windows are back. */
  launch() {
    if (!this.running) {
      this.running = true;
      this.process = newProcess();
      this.answersFrom = Date.now() + this.settings.startUpMs;
      this.#launching = delay(WINDOWS_RETURN_AFTER_MS).then(() => {
        this.restoreWindows();
        if (this.windows.length === 0) this.addWindow();
        return this.refresh();
      });
    }
    return this.#launching;
  }

  /** Goes back to how it started: running, with the default settings and one new window. */
  async reset() {
    await this.quit();
    this.set(this.#defaults);
    this.dropTabs();
    this.mac.reset();
    this.process = newProcess();
    this.addWindow();
    this.running = true;
  }

  #attachPage(tab: Tab, page: Page) {
    tab.page = page;
    // A page that closes itself, or is closed over DevTools, takes its tab with it.
    page.once('closed', () => {
      if (tab.page !== page) return;
      this.removeTab(tab);
      if (this.running) this.refresh();
    });
  }

  #addPopup(page: Page, openerPage: Page) {
    const opener = this.tabs.find((tab) => tab.page === openerPage);
    if (!opener) return page.close();
    const window = this.windowOf(opener);
    const tab = this.addTab(window, page.url, { opener });
    this.#attachPage(tab, page);
    this.setActiveTab(window, tab);
    return page.ready.then(() => this.refresh());
  }
}
