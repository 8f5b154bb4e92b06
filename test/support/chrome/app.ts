import { once } from 'node:events';
import { instanceKey } from '../../../src/drivers/apple-events/instance.ts';
import type { Scripting, Tab, Window } from '../stand-in/app.ts';
import type { Engine } from '../stand-in/engine.ts';
import { insertTab, takeOutTab, WindowedApp } from '../stand-in/windowed-app.ts';
import { NEW_TAB_URL } from './dictionary.ts';

/** `scriptId` is the id that a script sees. `id` is the name by which servers and tests know it. */
export type ChromeTab = Tab & { scriptId: string; isHeld?: boolean };
export type ChromeWindow = Window & {
  scriptId: string;
  kind: 'normal' | 'incognito' | 'picture-in-picture';
  tabs: ChromeTab[];
};

/** Chrome: windows with a strip of tabs each. Every run counts its ids from the same start. */
export class Chrome extends WindowedApp<ChromeWindow, ChromeTab> {
  readonly #browser: string;
  #lastWindowNumber = 5200;
  #lastIdByKind = new Map<string, number>();

  /** `browser` is its name in `ARC_MCP_BROWSER`. */
  constructor(engine: Engine, scripting: Scripting, browser: string) {
    super(engine, scripting, { discardingChangesId: true, swapMs: 20, holdsLoads: false });
    this.#browser = browser;
    this.addWindow();
  }

  protected tabsIn(window: ChromeWindow) {
    return window.tabs;
  }

  /** A window is never without a tab. */
  addWindow({ kind = 'normal', url = NEW_TAB_URL } = {}) {
    const window = this.#addEmptyWindow(kind);
    window.activeTab = this.addTab(window, kind === 'picture-in-picture' ? 'about:blank' : url);
    return window;
  }

  addTab(window: ChromeWindow, url: string, { opener } = {}) {
    const tab = { ...this.#newIds('tab'), url, title: url };
    insertTab(window.tabs, tab, opener);
    return tab;
  }

  moveTab(tab: ChromeTab, window: ChromeWindow, index: number) {
    if (window === this.windowOf(tab)) window.tabs.splice(window.tabs.indexOf(tab), 1);
    else this.removeTab(tab);
    window.tabs.splice(index, 0, tab);
    return this.refresh();
  }

  /** Resolves when a load that a script asked for may start. Until then the tab reads as loading. */
  async allowLoad(tab: ChromeTab) {
    tab.isHeld = this.settings.holdsLoads;
    while (this.settings.holdsLoads) await once(this, 'settings');
    tab.isHeld = false;
  }

  /** Frees the page's memory. */
  async discard(tab: ChromeTab) {
    await this.readTitles();
    if (this.settings.discardingChangesId) Object.assign(tab, this.#newIds('tab'));
    await this.putToSleep(tab);
  }

  /** Picture-in-picture floats above the others. */
  raise(window: ChromeWindow) {
    const floats = ({ kind }: ChromeWindow) => Number(kind === 'picture-in-picture');
    const raised = [window, ...this.windows.filter((other) => other !== window)];
    this.windows = raised.toSorted((one, other) => floats(other) - floats(one));
  }

  closeWindow(window: ChromeWindow) {
    window.activeTab = undefined;
    return Promise.all([...window.tabs].map((tab) => this.closeTab(tab)));
  }

  setActiveTab(_window: Window, tab: Tab) {
    this.windowOf(tab).activeTab = tab;
  }

  /** A window closes with its last tab. */
  protected removeTab(tab: ChromeTab) {
    const window = this.windowOf(tab);
    if (!window) return;
    takeOutTab(window, tab);
    if (window.tabs.length > 0) return;
    window.state = 'closed';
    this.windows = this.windows.filter((other) => other !== window);
  }

  protected saveWindows() {
    this.savedWindows = this.windows.filter(({ kind }) => kind === 'normal');
    this.windows = [];
    this.#lastIdByKind.clear();
  }

  /** The tabs are numbered from the last, so that an old id is likely to be another tab's now. */
  protected restoreWindows() {
    for (const { tabs, activeTab } of this.savedWindows.toReversed()) {
      for (const tab of tabs.toReversed()) Object.assign(tab, this.#newIds('tab'));
      Object.assign(this.#addEmptyWindow('normal'), { tabs, activeTab });
    }
  }

  #addEmptyWindow(kind: ChromeWindow['kind']) {
    const window = { ...this.#newIds('window'), number: ++this.#lastWindowNumber, state: 'open', kind, tabs: [] };
    this.raise(window);
    return window;
  }

  #newIds(kind: 'tab' | 'window') {
    const number = (this.#lastIdByKind.get(kind) ?? (kind === 'tab' ? 1_000 : 100_000)) + 1;
    this.#lastIdByKind.set(kind, number);
    const { pid, started } = this.process;
    return { scriptId: String(number), id: `${instanceKey(this.#browser, pid, started)}-${number}` };
  }
}
