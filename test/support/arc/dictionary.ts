import { type Scripting, urlOf } from '../stand-in/app.ts';
import { fail } from '../stand-in/errors.ts';
import type { Arc } from './app.ts';
import { execute } from './execute.ts';
import type { Tab } from './sidebar.ts';

export const NEW_TAB_URL = 'arc://newtab';
const MAKEABLE_URL = /^(https?|file|arc):/i;

function resolve({ sidebar }: Arc, specifier) {
  const pick = (items, step, active?) => {
    if (step.active) return active ?? fail(-1728);
    if ('index' in step) return items[step.index] ?? fail(-1719);
    return items.find((item) => item.id === step.id) ?? fail(-1728);
  };
  const window = specifier.window && pick(sidebar.windows, specifier.window);
  const space = specifier.space && pick(sidebar.spaces, specifier.space, window.activeSpace);
  const tab = specifier.tab && pick(sidebar.shuffledTabs, specifier.tab, window.activeTab);
  return { window, space, tab };
}

const shownUrl = (tab: Tab) => (tab.startingUrl && tab.page?.isBeforeFirstLoad ? NEW_TAB_URL : urlOf(tab));

function listTabs({ sidebar }: Arc, space?) {
  return space ? sidebar.tabs.filter((tab) => tab.space === space) : sidebar.shuffledTabs;
}

async function makeTab(app: Arc, { window, space }, url) {
  const { sidebar } = app;
  if (space) sidebar.focus(window, space);
  if (!MAKEABLE_URL.test(url) || !URL.canParse(url)) {
    await app.refresh();
    fail(-1701);
  }
  if (!window) return void sidebar.littleArc.push(url);
  const add = () => {
    const tab = Object.assign(app.addTab(window, url), { startingUrl: 'unreadable', madeAt: Date.now() });
    sidebar.raise(window);
    return app.select(window, tab);
  };
  if (app.settings.newTabDelayMs) setTimeout(add, app.settings.newTabDelayMs);
  else await add();
}

function readUrl(tab: Tab) {
  if (tab.startingUrl === 'unreadable' && tab.page?.isBeforeFirstLoad) {
    tab.startingUrl = 'newtab';
    fail(-1728);
  }
  return shownUrl(tab);
}

function setUrl(app: Arc, { window, tab }, url) {
  if (typeof url !== 'string') fail(-1700);
  if (!URL.canParse(url) || /^\s*javascript:/i.test(url)) fail(-10000);
  if (tab.url === NEW_TAB_URL && Date.now() - tab.madeAt < app.settings.dropsUrlForMs) return;
  tab.startingUrl = undefined;
  tab.url = url;
  if (tab.page) tab.page.navigate(url);
  else app.wake(tab, window);
}

async function withTitles(app: Arc, read) {
  await app.readTitles();
  return read();
}

const events = {
  launch: () => undefined,
  activate: (app) => {
    app.frontmost = true;
  },
  version: () => '1.168.0',
  'windows.length': (app) => app.sidebar.windows.length,
  'spaces.length': (app) => app.sidebar.spaces.length,
  'tabs.length': (app) => app.sidebar.tabs.length,

  'tabs.id': (app, { space }) => listTabs(app, space).map((tab) => tab.id),
  'tabs.title': (app) => withTitles(app, () => listTabs(app).map((tab) => tab.title)),
  'tabs.url': (app) => listTabs(app).map((tab) => shownUrl(tab) || null),
  'tabs.location': (app) => listTabs(app).map((tab) => tab.location),

  id: (_app, { window, space, tab }) => (tab ?? space ?? window).id,
  name: (app, { window }) => withTitles(app, () => app.windowName(window)),
  visible: (_app, { window }) => window.state === 'open',
  title: (app, { space, tab }) => (tab ? withTitles(app, () => tab.title) : space.title),
  url: (_app, { tab }) => readUrl(tab) || null,
  loading: (_app, { tab }) => tab.page?.loading ?? false,
  location: (_app, { tab }) => tab.location,

  setUrl: (app, objects, { url }) => setUrl(app, objects, url),
  make: (app, objects, { url }) => makeTab(app, objects, url),
  makeWindow: (app) => void app.sidebar.addWindow(),
  execute: (app, objects, { script }) => execute(app, objects, script),
  select: (app, { window, tab }) => app.select(window, tab),
  close: (app, { tab }) => app.closeTab(tab),
  reload: (app, { window, tab }) => (tab.page ? tab.page.reload() : app.wake(tab, window)),
  stop: (_app, { tab }) => tab.page?.stop(),
  focus: (app, { window, space }) => {
    app.sidebar.focus(window, space);
    return app.refresh();
  },
};

export const SCRIPTING: Scripting = {
  name: 'Arc',
  bundleId: 'company.thebrowser.Browser',
  jxa: new URL('application.js', import.meta.url),
  resolve,
  events,
};
