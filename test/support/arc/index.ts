import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { App } from './app.ts';
import { AppleEvents } from './apple-events.ts';
import { Chromium } from './chromium.ts';
import { Host } from './host.ts';
import { Pages } from './pages.ts';
import { createPerson, findTab } from './person.ts';
import { urlOf } from './sidebar.ts';

async function evaluate(app: App, tabId: string, expression: string) {
  const { page } = findTab(app, tabId);
  if (!page) throw new Error(`Tab ${tabId} is asleep, so it has no page to evaluate in.`);
  await page.ready;
  const { result, exceptionDetails } = await page.send('Runtime.evaluate', {
    expression,
    awaitPromise: true,
    returnByValue: true,
  });
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  return result.value;
}

async function describe(app: App) {
  await app.readTitles();
  const { windows, tabs, littleArc } = app.sidebar;
  return {
    running: app.running,
    frontmost: app.frontmost,
    windows: windows.map((window) => ({
      id: window.id,
      visible: window.state === 'open',
      activeTabId: window.activeTab?.id ?? null,
      activeSpace: window.activeSpace?.title ?? null,
    })),
    tabs: tabs.map((tab) => ({
      id: tab.id,
      url: urlOf(tab),
      title: tab.title,
      location: tab.location,
      space: tab.space?.title ?? null,
      awake: tab.page !== undefined,
    })),
    littleArc: [...littleArc],
  };
}

/** Starts the Arc stand-in with one visible window and no tabs. See docs/stand-in.md. */
export async function startArc({ spaces = ['Personal', 'Agent'], devtools = false } = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'arc-'));
  const removeFolder = () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
  const chromium = await Chromium.launch(folder, devtools).catch(async (error) => {
    await removeFolder();
    throw error;
  });
  const pages = new Pages(chromium);
  const app = new App(pages, spaces);
  const events = new AppleEvents(app);
  const host = new Host(folder, app, events);
  await Promise.all([pages.start(), host.start()]);

  function resetCounts() {
    Object.assign(events.counts, { spawns: 0, events: 0, scriptBytes: 0 });
  }

  function throwListenerError() {
    if (events.listenerErrors.length > 0) throw events.listenerErrors.shift();
  }

  return {
    env: {
      ARC_MCP_BROWSER: 'arc',
      ARC_MCP_OSASCRIPT: join(host.binFolder, 'osascript'),
      PATH: `${host.binFolder}${delimiter}${process.env.PATH}`,
      ...(devtools && { ARC_MCP_CDP_URL: chromium.debuggingUrl }),
    },
    person: createPerson(app),
    evaluate: (tabId: string, expression: string) => evaluate(app, tabId, expression),
    state: () => describe(app),
    counts: () => ({ ...events.counts }),
    resetCounts,
    workerPids: () => host.workerPids(),
    strayTargets: () => pages.listStrays(),
    set: async (changes) => app.set(changes),
    onEvent(listener) {
      events.listeners.add(listener);
      return () => void events.listeners.delete(listener);
    },
    /** Gives the next test a stand-in as good as new, without the cost of launching Chromium. */
    async reset() {
      events.listeners.clear();
      await host.killPrograms();
      await app.reset();
      pages.strays = [];
      resetCounts();
      throwListenerError();
    },
    async stop() {
      await host.stop();
      app.dropTabs();
      await chromium.kill();
      await removeFolder();
      throwListenerError();
    },
  };
}
