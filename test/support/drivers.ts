import { after, afterEach, before, describe } from 'node:test';
import { DRIVERS } from './driver-list.ts';
import { type Env, type Server, startServer } from './server.ts';
import { type PageOptions, type Site, startSite } from './site.ts';
import { eventually } from './wait.ts';

/** A key of `DRIVERS`. */
type DriverName = string;
interface Options {
  env?: Env | ((app: App) => Env);
  spaces?: string[];
  /** `open` loads every page in the same tab, because a new tab costs more than most tests of a page do. */
  reusesTab?: boolean;
}

/** A site, a browser in which a person has one tab, and a server. Until it has started, only `driver` and `devtools` are set. */
export class App {
  driver: DriverName;
  devtools: boolean;
  site: Site;
  server: Server;
  /** The Arc stand-in or the test's Chromium: both have `env`, `person`, `evaluate` and `state`. */
  browser;
  /** The tab that `open` last opened. */
  tabId: string;
  #firstTabId: string;
  #reusesTab = false;
  #otherServers: Server[] = [];

  constructor(driver: DriverName) {
    this.driver = driver;
    this.devtools = DRIVERS[driver].devtools;
  }

  get #reusedTabId() {
    return this.#reusesTab ? this.tabId : undefined;
  }

  call: Server['call'] = (...args) => this.server.call(...args);
  ok: Server['ok'] = (...args) => this.server.ok(...args);
  fails: Server['fails'] = (...args) => this.server.fails(...args);

  /** Serves the HTML, opens it with open_url and gives that reply. */
  async open(html: string, options?: PageOptions) {
    const where = this.#reusedTabId ? { new_tab: false, tab_id: this.#reusedTabId } : {};
    const result = await this.ok('open_url', { url: this.site.page(html, options), ...where });
    this.tabId = result.tab.id;
    return result;
  }

  /** Evaluates in the page's own world, without the server. */
  read(expression: string, tabId = this.tabId) {
    return this.browser.evaluate(tabId, expression);
  }

  /** Waits, across navigations, for the expression to be truthy in the page. */
  until(expression: string, tabId = this.tabId) {
    return eventually(() => this.read(expression, tabId).catch(() => false)).catch((cause) => {
      throw new Error(`Never true in the page: ${expression}`, { cause });
    });
  }

  /** Shows the tab with switch_to_tab. WebKit tells the page some milliseconds after the tab is selected. */
  async show() {
    await this.ok('switch_to_tab', { tab_id: this.tabId });
    await this.until('!document.hidden');
  }

  /** The person opens and looks at a page; gives its tab id. */
  async personOpens(html: string, options?: PageOptions) {
    const url = this.site.page(html, options);
    const id = await this.browser.person.openTab(url);
    await this.until(`location.href === ${JSON.stringify(url)} && document.readyState === 'complete'`, id);
    return id;
  }

  async tabIds(): Promise<string[]> {
    return (await this.browser.state()).tabs.map((tab) => tab.id);
  }

  /** Another server on the same browser, stopped when the test ends. */
  async startServer(env: Env = {}, client?) {
    const server = await startServer({ ...this.browser.env, ...env }, client);
    this.browser.translateIds?.(server.client);
    this.#otherServers.push(server);
    return server;
  }

  async start({ env, spaces, reusesTab = false }: Options = {}) {
    this.#reusesTab = reusesTab;
    this.site = await startSite();
    this.browser = await DRIVERS[this.driver].start({ spaces });
    const [existing] = await this.tabIds();
    this.#firstTabId = existing ?? (await this.personOpens('<title>Inbox</title><h1>Inbox</h1>'));
    this.server = await startServer({ ...this.browser.env, ...(typeof env === 'function' ? env(this) : env) });
    this.browser.translateIds?.(this.server.client);
  }

  /** Leaves only the person's first tab, and the tab that is reused. */
  async reset() {
    await Promise.all(this.#otherServers.splice(0).map((server) => server.stop()));
    const hasLeftTabs = !this.#reusesTab && !(await this.call('close_own_tabs')).ok;
    const kept = [this.#firstTabId, this.#reusedTabId];
    for (const id of await this.tabIds()) if (!kept.includes(id)) await this.browser.person.closeTab(id);
    await this.browser.person.selectTab(this.#firstTabId);
    // A listing lets the server forget the tabs that it could not close itself.
    if (hasLeftTabs) await this.call('list_tabs');
  }

  async stop() {
    await Promise.all([this.server, ...this.#otherServers].map((server) => server?.stop()));
    await this.browser?.stop();
    this.site?.stop();
  }
}

/** Declares the same tests once for each driver, with one browser and one server each. */
export function onDrivers(drivers: DriverName[], name: string, declare: (app: App) => void, options?: Options) {
  for (const driver of drivers) {
    describe(`${name} (${driver})`, { skip: DRIVERS[driver].whyMissing?.() }, () => {
      const app = new App(driver);
      before(() => app.start(options));
      afterEach(() => app.reset());
      after(() => app.stop());
      declare(app);
    });
  }
}

export function onEveryDriver(name: string, declare: (app: App) => void, options?: Options) {
  onDrivers(Object.keys(DRIVERS), name, declare, options);
}

/** Other drivers for the tests that CI has time to run on only two or three. */
export const CHOSEN_DRIVERS = process.env.TEST_DRIVERS?.split(',');

/** One driver of each kind: DevTools, and Apple Events. The rules above the drivers need no more. */
export function onBothDrivers(name: string, declare: (app: App) => void, options?: Options) {
  onDrivers(CHOSEN_DRIVERS ?? ['chromium', 'arc'], name, declare, options);
}

/** Both kinds of driver on Chromium, and WebKit too: for tests of the page library. */
export function onEveryEngine(name: string, declare: (app: App) => void, options?: Options) {
  onDrivers(CHOSEN_DRIVERS ?? ['chromium', 'arc', 'safari'], name, declare, options);
}

/** For tests of what happens inside one page. They share a tab. */
export function inOneTab(name: string, declare: (app: App) => void) {
  onEveryEngine(name, declare, { reusesTab: true });
}

/** An app for a single test, for one that would leave a shared browser unusable. */
export async function startApp(test, driver: DriverName, options?: Options) {
  const app = new App(driver);
  test.after(() => app.stop());
  await app.start(options);
  return app;
}
