import { type Scripting, urlOf } from '../stand-in/app.ts';
import { fail } from '../stand-in/errors.ts';
import type { Dia, DiaTab, DiaWindow } from './app.ts';
import { execute } from './execute.ts';

export const NEW_TAB_URL = 'chrome://newtab/';
/** As in Arc, with Chromium's name for the browser's own pages. */
const MAKEABLE_URL = /^(https?|file|chrome):/i;
const URL_IS_STALE_MS = 300;
const ACTIVATION_MS = 50;

/** A window's own tabs are those of the profile that it shows. */
function resolve(app: Dia, specifier) {
  const pick = (items, step) => {
    if ('index' in step) return items[step.index] ?? fail(-1719);
    return items.find((item) => item.id === step.id) ?? fail(-1728);
  };
  const window = specifier.window && pick(app.windows, specifier.window);
  const profile = specifier.profile ? pick(window.profiles, specifier.profile) : window?.activeProfile;
  return { window, profile, tab: specifier.tab && pick(profile.tabs, specifier.tab) };
}

function shownUrl(tab: DiaTab) {
  return tab.stale && performance.now() < tab.stale.until ? tab.stale.url : urlOf(tab);
}

function raise(app: Dia, window: DiaWindow) {
  window.state = 'open';
  app.raise(window);
}

/** It takes the window's selection and leaves Dia behind, where `focus` cannot give the selection back. */
async function makeTab(app: Dia, { window, profile }, url: string) {
  if (!MAKEABLE_URL.test(url) || !URL.canParse(url)) fail(-1701);
  const tab = app.addTab(window, url, { space: profile.name });
  if (app.settings.makingSelects) {
    raise(app, window);
    await app.select(window, tab);
  } else {
    app.wake(tab);
  }
  await tab.page?.ready;
  await app.refresh();
}

function setUrl(app: Dia, { window, tab }, url: string) {
  if (typeof url !== 'string') fail(-1700);
  if (!URL.canParse(url)) fail(-10000);
  tab.stale = { url: shownUrl(tab), until: performance.now() + URL_IS_STALE_MS };
  tab.url = url;
  app.frontmost = true;
  raise(app, window);
  if (tab.page) tab.page.navigate(url);
  else app.wake(tab);
}

async function focus(app: Dia, { window, profile, tab }) {
  if (!app.frontmost) return;
  raise(app, window);
  window.activeProfile = profile;
  await (tab ? app.select(window, tab) : app.refresh());
}

async function properties(app: Dia, tab: DiaTab) {
  await app.readTitles();
  const { id, title, isPinned, page } = tab;
  const flags = { loading: page?.loading ?? false, ispinned: isPinned, isfocused: app.isFocused(tab) };
  return { id, title, url: shownUrl(tab), ...flags };
}

const events = {
  activate(app) {
    if (!app.frontmost) setTimeout(() => Object.assign(app, { frontmost: app.running }), ACTIVATION_MS);
  },
  windows: (app) => app.windows.length,
  profiles: (_app, { window }) => window.profiles.length,
  tabs: (_app, { profile }) => profile.tabs.length,
  'tabs.id': (_app, { profile }) => profile.tabs.map((tab) => tab.id),

  id: (_app, { window }) => window.id,
  name: (_app, { profile }) => profile.name,
  url: (_app, { tab }) => shownUrl(tab),
  loading: (_app, { tab }) => tab.page?.loading ?? false,
  properties: (app, { tab }) => properties(app, tab),

  make: (app, objects, { url }) => makeTab(app, objects, url),
  setUrl: (app, objects, { url }) => setUrl(app, objects, url),
  execute: (app, objects, { script }) => execute(app, objects, script),
  close: (app, { tab }) => app.closeTab(tab),
  focus,
};

export const SCRIPTING: Scripting = {
  name: 'Dia',
  bundleId: 'company.thebrowser.dia',
  jxa: new URL('application.js', import.meta.url),
  resolve,
  events,
};
