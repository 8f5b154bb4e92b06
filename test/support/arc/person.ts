import type { App } from './app.ts';
import type { ArcWindow } from './sidebar.ts';
import { until } from './wait.ts';

function find(items, key: string, value: string, kind: string) {
  const item = items.find((candidate) => candidate[key] === value);
  if (!item) throw new Error(`The Arc stand-in has no ${kind} ${value}.`);
  return item;
}

export const findTab = (app: App, id: string) => find(app.sidebar.tabs, 'id', id, 'tab');

/** What the person at the Mac does. None of it is counted, and each step resolves when its page has loaded. */
export function createPerson(app: App) {
  const { sidebar } = app;
  const findWindow = (id: string) => find(sidebar.windows, 'id', id, 'window');
  const findSpace = (title: string) => find(sidebar.spaces, 'title', title, 'space');
  let ownWindow: ArcWindow = sidebar.windows[0];

  /** The person stays with the window they last used, even when a script has raised another. */
  function windowFor(windowId?: string) {
    if (!app.running) throw new Error('Arc is not running: call person.launch() first.');
    if (windowId) return findWindow(windowId);
    const usable = sidebar.windows.filter((window) => window.state !== 'closed');
    return usable.includes(ownWindow) ? ownWindow : (usable[0] ?? sidebar.addWindow(sidebar.spaces[0]));
  }

  function switchTo(window: ArcWindow) {
    ownWindow = window;
    window.state = 'open';
    sidebar.raise(window);
    return window;
  }

  async function show(window: ArcWindow, tab) {
    const asleep = !tab.page;
    await app.select(switchTo(window), tab);
    if (asleep) await app.settle([tab]);
  }

  return {
    async openTab(url: string, { space, location = 'unpinned', select = true, asleep = false, windowId } = {}) {
      const window = windowFor(windowId);
      const tab = sidebar.addTab(url, space ? findSpace(space) : (window.activeSpace ?? sidebar.spaces[0]), location);
      if (asleep) return tab.id;
      if (select) await show(window, tab);
      else {
        app.wake(tab, window);
        await app.settle([tab]);
      }
      return tab.id;
    },
    selectTab: async (id: string, { windowId } = {}) => show(windowFor(windowId), findTab(app, id)),
    closeTab: async (id: string) => app.closeTab(findTab(app, id)),
    async focusSpace(title: string) {
      sidebar.focus(switchTo(windowFor()), findSpace(title));
      await app.refresh();
    },
    openWindow: async () => switchTo(sidebar.addWindow(sidebar.spaces[0])).id,
    closeWindow: async (id: string) => app.closeWindow(findWindow(id)),
    async minimizeWindow(id: string) {
      findWindow(id).state = 'minimized';
      await app.refresh();
    },
    async dismissDialog(tabId: string) {
      const { page } = findTab(app, tabId);
      if (!(await until(() => page?.dialogOpen))) throw new Error(`Tab ${tabId} shows no dialog.`);
      await page.send('Page.handleJavaScriptDialog', { accept: false });
    },
    quit: () => app.quit(),
    async launch() {
      await app.launch();
      await app.settle();
    },
  };
}
