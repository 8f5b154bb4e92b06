import type { App, Tab, Window } from './app.ts';
import { newProcess } from './mac.ts';
import { until } from './wait.ts';

function find<Item extends { id: string }>(items: Item[], id: string, kind: string) {
  const item = items.find((candidate) => candidate.id === id);
  if (!item) throw new Error(`The stand-in has no ${kind} ${id}.`);
  return item;
}

export const findTab = (app: App, id: string) => find(app.tabs, id, 'tab');

/** What the person at the Mac does. None of it is counted, and each step resolves when its page has loaded. */
export class Person<Browser extends App = App> {
  protected app: Browser;
  #ownWindow: Window;

  constructor(app: Browser) {
    this.app = app;
    this.#ownWindow = app.windows[0];
  }

  async openTab(url: string, { select = true, asleep = false, windowId, ...options } = {}) {
    const window = this.windowFor(windowId);
    const tab = this.app.addTab(window, url, options);
    if (asleep) return tab.id;
    if (select) await this.#show(window, tab);
    else {
      this.app.wake(tab, window);
      await this.app.settle([tab]);
    }
    return tab.id;
  }

  async selectTab(id: string, { windowId } = {}) {
    await this.#show(this.windowFor(windowId), findTab(this.app, id));
  }

  /** Drags a tab to a place, from 0, in its own window or another. */
  async moveTab(id: string, { windowId, index = 0 } = {}) {
    const tab = findTab(this.app, id);
    await this.app.moveTab(
      tab,
      windowId ? this.windowFor(windowId) : (this.app.windowOf(tab) ?? this.windowFor()),
      index,
    );
  }

  async closeTab(id: string) {
    await this.app.closeTab(findTab(this.app, id));
  }

  async openWindow(options?) {
    return this.switchTo(this.app.addWindow(options)).id;
  }

  async closeWindow(id: string) {
    await this.app.closeWindow(this.windowFor(id));
  }

  async minimizeWindow(id: string) {
    this.windowFor(id).state = 'minimized';
    await this.app.refresh();
  }

  async dismissDialog(tabId: string) {
    const { page } = findTab(this.app, tabId);
    if (!(await until(() => page?.dialogOpen))) throw new Error(`Tab ${tabId} shows no dialog.`);
    await page.dismissDialog();
  }

  /** These two only reset the idle clock, which the person's other steps leave alone so that tests need not wait. */
  pressKey() {
    this.app.mac.lastInputAt.set(10, Date.now());
  }

  click() {
    this.app.mac.lastInputAt.set(1, Date.now());
  }

  switchToOtherApp() {
    this.app.frontmost = false;
  }

  /** Has a tool start another copy of the browser. Gives its process id, and a function that ends it. */
  startOtherCopy(flags = '--headless --user-data-dir=/tmp/profile') {
    const { mac } = this.app;
    const copy = newProcess(flags);
    mac.otherCopies.push(copy);
    return { pid: copy.pid, end: () => void mac.otherCopies.splice(mac.otherCopies.indexOf(copy), 1) };
  }

  quit() {
    return this.app.quit();
  }

  async launch() {
    await this.app.launch();
    await this.app.settle();
  }

  /** The person stays with the window they last used, even when a script has raised another. */
  protected windowFor(windowId?: string) {
    const { app } = this;
    if (!app.running) throw new Error(`${app.scripting.name} is not running: call person.launch() first.`);
    if (windowId) return find(app.windows, windowId, 'window');
    const usable = app.windows.filter((window) => window.state !== 'closed');
    return usable.includes(this.#ownWindow) ? this.#ownWindow : (usable[0] ?? app.addWindow());
  }

  protected switchTo(window: Window) {
    this.#ownWindow = window;
    window.state = 'open';
    this.app.raise(window);
    return window;
  }

  async #show(window: Window, tab: Tab) {
    const asleep = !tab.page;
    await this.app.select(this.switchTo(window), tab);
    if (asleep) await this.app.settle([tab]);
  }
}

/** For a `WindowedApp`, in which a tab can be selected only in its own window. */
export class WindowedPerson<Browser extends App> extends Person<Browser> {
  selectTab(id: string) {
    return super.selectTab(id, { windowId: this.app.windowOf(findTab(this.app, id)).id });
  }
}
