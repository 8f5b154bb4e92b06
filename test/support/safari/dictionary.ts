import { type Scripting, type Tab, urlOf } from '../stand-in/app.ts';
import { fail } from '../stand-in/errors.ts';
import type { Safari, SafariWindow } from './app.ts';

const SCRIPTS_OFF =
  "You must enable 'Allow JavaScript from Apple Events' in the Developer section of Safari Settings to use 'do JavaScript'.";

function resolve(app: Safari, { window: step, tab }) {
  if (!step) return {};
  // A window's id is a number, and text does not match it.
  const byId = () => app.windows.find(({ id }) => Number(id) === step.id) ?? fail(-1728);
  const window = 'index' in step ? (app.windows[step.index] ?? fail(-1719)) : byId();
  return { window, tab: tab && (window.tabs[tab.index] ?? fail(-1719)) };
}

/** A blank tab has no address. */
const shownUrl = (tab: Tab) => (/^(?:about:blank)?$/.test(urlOf(tab)) ? null : urlOf(tab));
const currentIndex = ({ tabs, activeTab }: SafariWindow) => (activeTab ? tabs.indexOf(activeTab) + 1 : null);
const nameOf = (tab: Tab) => tab.title || 'Untitled';

async function withTitles(app: Safari, read) {
  await app.readTitles();
  return read();
}

/** A tab that is not loaded, the Start Page and a tab whose first page has not come all give an empty reply. */
async function execute(app: Safari, { window, tab }, script: string) {
  app.noteScript(window, tab);
  if (app.settings.javascriptSwitchOff) fail(8, SCRIPTS_OFF);
  if (!tab.page || tab.page.showsOwnPage) return undefined;
  const { value, thrown } = await tab.page.execute(script).catch(() => fail(-10000));
  return thrown ? null : value;
}

function makeTab(app: Safari, window: SafariWindow, url: string) {
  if (window.tabs.length === 0 && window.state === 'closed') fail(-10000);
  const tab = app.addTab(window, url);
  app.madeByScript.push(tab);
  app.wake(tab);
}

/** Sources disagree on whether setting a property activates Safari, so here it does. */
function activating(change) {
  return (app: Safari, objects, event) => {
    app.frontmost = true;
    return change(app, objects, event);
  };
}

export const SCRIPTING: Scripting = {
  name: 'Safari',
  bundleId: 'com.apple.Safari',
  jxa: new URL('application.js', import.meta.url),
  resolve,
  events: {
    activate: activating(() => undefined),
    'windows.length': (app) => app.windows.length,
    'windows.id': (app) => app.windows.map(({ id }) => Number(id)),
    'windows.name': (app) => withTitles(app, () => app.windows.map((window) => app.windowName(window))),
    'windows.currentTab.index': (app) => app.windows.map(currentIndex),
    'windows.tabs.name': (app) => withTitles(app, () => app.windows.map(({ tabs }) => tabs.map(nameOf))),
    'windows.tabs.url': (app) => {
      app.lastListed = new Map(app.windows.map(({ id, tabs }) => [id, [...tabs]]));
      return app.windows.map(({ tabs }) => tabs.map(shownUrl));
    },

    id: (_app, { window }) => Number(window.id),
    visible: (_app, { window }) => window.state === 'open',
    miniaturized: (_app, { window }) => window.state === 'minimized',
    'currentTab.index': (_app, { window }) => currentIndex(window) ?? fail(-1728),
    'tabs.length': (_app, { window }) => window.tabs.length,
    'tabs.url': (_app, { window }) => window.tabs.map(shownUrl),
    'tabs.name': (app, { window }) => withTitles(app, () => window.tabs.map(nameOf)),
    name: (app, { tab }) => withTitles(app, () => nameOf(tab)),
    url: (_app, { tab }) => shownUrl(tab),

    execute: (app, objects, { script }) => execute(app, objects, script),
    make: (app, { window }, { url }) => makeTab(app, window, url),
    close: (app, { tab }) => app.closeTab(tab),
    closeWindow: (app, { window }) => app.closeWindow(window),
    raise: (app, { window }) => app.raise(window),
    select: activating((app, { window, tab }) => app.select(window, tab)),
    setUrl: activating((app, { tab }, { url }) => {
      tab.url = url;
      if (tab.page) tab.page.navigate(url);
      else app.wake(tab);
    }),
    makeWindow: activating((app, _objects, { url }) => {
      const window = app.addWindow();
      const tab = app.addTab(window, url);
      app.madeByScript.push(tab);
      return app.select(window, tab);
    }),
  },
};
