import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { App } from './app.ts';
import { AppleEvents } from './apple-events.ts';
import type { Engine } from './engine.ts';
import { Host } from './host.ts';
import { findTab, Person } from './person.ts';

interface Parts {
  /** The settings that make a server choose this browser. */
  env: Record<string, string>;
  /** Whatever the engine writes belongs in the folder, which `stop` removes. */
  startEngine(folder: string): Promise<Engine>;
  createApp(engine: Engine): App;
  createPerson?(app): Person;
}

async function evaluate(app: App, tabId: string, expression: string) {
  const { page } = findTab(app, tabId);
  if (!page) throw new Error(`Tab ${tabId} is asleep, so it has no page to evaluate in.`);
  await page.ready;
  return page.evaluate(expression);
}

/** Starts the stand-in for one Mac browser. See docs/internals/stand-ins.md. */
export async function startStandIn({ env, startEngine, createApp, createPerson = (app) => new Person(app) }: Parts) {
  const folder = await mkdtemp(join(tmpdir(), 'arc-'));
  const removeFolder = () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
  const engine = await startEngine(folder).catch(async (error) => {
    await removeFolder();
    throw error;
  });
  const app = createApp(engine);
  const events = new AppleEvents(app);
  const host = new Host(folder, app, events);
  await host.start();

  function resetCounts() {
    Object.assign(events.counts, { spawns: 0, events: 0, scriptBytes: 0 });
  }

  function throwListenerError() {
    if (events.listenerErrors.length > 0) throw events.listenerErrors.shift();
  }

  return {
    env: {
      ...env,
      ARC_MCP_OSASCRIPT: join(host.binFolder, 'osascript'),
      PATH: `${host.binFolder}${delimiter}${process.env.PATH}`,
      ...(engine.debuggingUrl && { ARC_MCP_CDP_URL: engine.debuggingUrl }),
    },
    person: createPerson(app),
    evaluate: (tabId: string, expression: string) => evaluate(app, tabId, expression),
    /** A DevTools command for a page that Chromium runs, which the app knows nothing of. */
    send: (tabId: string, method: string, params = {}) => findTab(app, tabId).page.send(method, params),
    async state() {
      await app.readTitles();
      return app.describe();
    },
    counts: () => ({ ...events.counts }),
    notifications: () => [...app.mac.notifications],
    resetCounts,
    workerPids: () => host.workerPids(),
    strayTargets: () => engine.listStrays(),
    set: async (changes) => app.set(changes),
    onEvent(listener) {
      events.listeners.add(listener);
      return () => void events.listeners.delete(listener);
    },
    /** Gives the next test a stand-in as good as new, without the cost of starting the engine. */
    async reset() {
      events.listeners.clear();
      await host.killPrograms();
      await app.reset();
      engine.forgetStrays?.();
      resetCounts();
      throwListenerError();
    },
    async stop() {
      await host.stop();
      // No tab may be woken while the engine shuts down.
      app.dropTabs();
      app.emit('quit');
      await engine.stop();
      await removeFolder();
      throwListenerError();
    },
  };
}
