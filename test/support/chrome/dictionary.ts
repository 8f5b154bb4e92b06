import { type Scripting, urlOf } from '../stand-in/app.ts';
import { fail, hang } from '../stand-in/errors.ts';
import { never } from '../stand-in/wait.ts';
import type { Chrome, ChromeTab, ChromeWindow } from './app.ts';

export const NEW_TAB_URL = 'chrome://newtab/';

function resolve(app: Chrome, specifier) {
  const pick = (items, step, active?) => {
    if (step.active) return active ?? fail(-1728);
    if ('index' in step) return items[step.index] ?? fail(-1719);
    return items.find((item) => item.scriptId === String(step.id)) ?? fail(-1728);
  };
  const window = specifier.window && pick(app.windows, specifier.window);
  return { window, tab: specifier.tab && pick(window.tabs, specifier.tab, window.activeTab) };
}

function checkUrl(url: string) {
  if (typeof url !== 'string') fail(-1700);
  if (!URL.canParse(url)) fail(5, 'Invalid URL entered.');
}

/** Brings the app and the window to the front, and restores the window if it is minimized. */
function takeScreen(app: Chrome, window: ChromeWindow) {
  app.frontmost = true;
  window.state = 'open';
  app.raise(window);
}

async function load(app: Chrome, tab: ChromeTab, url: string) {
  if (!tab.page) app.wake(tab);
  // The time that the engine takes to start a page is no part of Chrome, so the reply waits for it.
  const arranged = tab.page.ready.then(() => app.refresh());
  tab.page.navigate(url, Promise.all([arranged, app.allowLoad(tab)]));
  await arranged;
}

async function makeTab(app: Chrome, window: ChromeWindow, url: string) {
  checkUrl(url);
  const tab = app.addTab(window, url);
  takeScreen(app, window);
  app.setActiveTab(window, tab);
  await load(app, tab, url);
}

async function setUrl(app: Chrome, { window, tab }, url: string) {
  checkUrl(url);
  takeScreen(app, window);
  await load(app, tab, url);
}

async function execute(app: Chrome, { page }: ChromeTab, script: string) {
  if (app.settings.javascriptSwitchOff) fail(12);
  if (!page) return never();
  await page.ready;
  if (page.loading && Date.now() - page.committedAt < app.settings.swapMs) return hang(page);
  // Chrome's own pages have been seen to run scripts. A blank page plays them, so it is given their address.
  const isOwnPage = page.showsOwnPage && page.url.startsWith('chrome:');
  const source = isOwnPage ? `with ({ location: new URL(${JSON.stringify(page.url)}) }) ${script}` : script;
  return page.execute(source).then(
    ({ value }) => value ?? null,
    () => hang(page),
  );
}

function select(app: Chrome, window: ChromeWindow, position: number) {
  return app.select(window, window.tabs[position - 1] ?? fail(9, 'Invalid tab index entered.'));
}

const COLUMNS = { id: (tab: ChromeTab) => tab.scriptId, title: (tab: ChromeTab) => tab.title, url: urlOf };

/** `tabs.id` and the like, for one window and for all. */
const tabColumns = Object.entries(COLUMNS).flatMap(([name, read]) => {
  const afterTitles = (list) => async (app: Chrome, objects) => {
    if (name === 'title') await app.readTitles();
    return list(app, objects);
  };
  return [
    [`tabs.${name}`, afterTitles((_app, { window }) => window.tabs.map(read))],
    [`windows.tabs.${name}`, afterTitles((app) => app.windows.map((window) => window.tabs.map(read)))],
  ];
});

const events = {
  ...Object.fromEntries(tabColumns),
  activate: (app) => {
    app.frontmost = true;
  },
  'windows.length': (app) => app.windows.length,
  'windows.id': (app) => app.windows.map((window) => window.scriptId),
  'windows.name': (app) => app.readTitles().then(() => app.windows.map((window) => app.windowName(window))),
  'windows.minimized': (app) => app.windows.map((window) => window.state === 'minimized'),
  'windows.activeTabIndex': (app) => app.windows.map((window) => window.tabs.indexOf(window.activeTab) + 1),
  'tabs.length': (_app, { window }) => window.tabs.length,

  id: (_app, { window, tab }) => (tab ?? window).scriptId,
  mode: (_app, { window }) => (window.kind === 'incognito' ? 'incognito' : 'normal'),
  bounds: () => ({ x: 0, y: 0, width: 1280, height: 900 }),
  url: (_app, { tab }) => urlOf(tab),
  loading: (_app, { tab }) => Boolean(tab.isHeld || tab.page?.loading),

  setUrl: (app, objects, { url }) => setUrl(app, objects, url),
  setIndex: (app, { window }, { value }) => (value === 1 ? app.raise(window) : fail(-10000)),
  make: (app, { window }, { url }) => makeTab(app, window, url),
  makeWindow: async (app) => {
    const window = app.addWindow();
    takeScreen(app, window);
    await app.refresh();
    return window.scriptId;
  },
  execute: (app, { tab }, { script }) => execute(app, tab, script),
  select: (app, { window }, { value }) => select(app, window, value),
  close: (app, { tab }) => app.closeTab(tab),
  closeWindow: (app, { window }) => app.closeWindow(window).then(() => undefined),
  reload: (app, { tab }) => (tab.page ? tab.page.reload() : app.wake(tab)),
  stop: (_app, { tab }) => tab.page?.stop(),
};

export function scriptingOf(name: string, bundleId: string): Scripting {
  return { name, bundleId, jxa: new URL('application.js', import.meta.url), resolve, events };
}
