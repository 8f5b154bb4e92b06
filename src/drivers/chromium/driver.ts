import type { Deadline } from '../../core/deadline.ts';
import { ignore, messageOf, toFailure } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';
import type { Driver, DriverStatus, Listing, OpenedTab, OpenRequest, TabInfo, TabLink } from '../driver.ts';
import { outcomeUnknown, tabNotFound } from '../errors.ts';
import { Contexts } from './contexts.ts';
import type { LaunchedBrowser } from './launch.ts';
import { listTabs } from './listing.ts';

const CHANGE_MS = 5_000;
const FIRST_CLOSE_GAP_MS = 20;

/** For `.catch` on a change that the browser has been sent, and may yet make. */
function rethrowAsOutcomeUnknown(error: unknown): never {
  throw outcomeUnknown(`The request was sent, and not confirmed. ${messageOf(error)}`);
}

function targetInfoOf(browser: DevToolsBrowser, targetId: string) {
  return browser.send('Target.getTargetInfo', { targetId }).catch(ifRefused);
}

/** A Chromium of our own, launched when the first tab is opened, or the one at `ARC_MCP_CDP_URL`. */
export class ChromiumDriver implements Driver {
  readonly name = 'chromium';
  readonly isolatesSessions = true;
  readonly logsFromStart = true;
  #starting: Promise<LaunchedBrowser> | undefined;
  #contexts = new Contexts();

  constructor(
    private readonly settings: Settings,
    private readonly extraFlags: string[] = [],
  ) {}

  async #start(): Promise<LaunchedBrowser> {
    const { cdpUrl, stateDir } = this.settings;
    this.#contexts = new Contexts();
    if (!cdpUrl) return (await import('./launch.ts')).launchChromium(this.settings, this.extraFlags);
    const browser = await (await import('./attach.ts')).attachToBrowser(cdpUrl, stateDir);
    return { browser, close: async () => browser.close() };
  }

  /** Starts the browser if it is not running, and again if it has died. */
  async browser(): Promise<DevToolsBrowser> {
    const attempt = this.#starting;
    const started = await attempt?.catch(ignore);
    if (started?.browser.isConnected) return started.browser;
    if (this.#starting === attempt) {
      this.#starting = Promise.resolve(started?.close()).then(() => this.#start());
    }
    return (await (this.#starting as Promise<LaunchedBrowser>)).browser;
  }

  /** A browser that we have yet to launch has no tabs to ask about. */
  async #running(): Promise<DevToolsBrowser | undefined> {
    if (this.settings.cdpUrl) return this.browser();
    const started = await this.#starting?.catch(ignore);
    return started?.browser.isConnected ? started.browser : undefined;
  }

  async #requireRunning(tabId: string): Promise<DevToolsBrowser> {
    const browser = await this.#running();
    if (!browser) throw tabNotFound(tabId);
    return browser;
  }

  async status(): Promise<DriverStatus> {
    const { cdpUrl, chromium } = this.settings;
    const isolation = cdpUrl ? 'shared-window' : 'own-browser';
    const status = { isolation, agentSpace: null, workerRestarts: 0 } as const;
    try {
      const browser = await this.#running();
      if (browser) return { ...status, version: (await browser.send('Browser.getVersion')).product };
      await (await import('./find.ts')).requireChromium(chromium);
      return status;
    } catch (error) {
      return { ...status, problem: toFailure(error) };
    }
  }

  async listTabs(): Promise<Listing> {
    const browser = await this.#running();
    return { tabs: browser ? await listTabs(browser) : [], isComplete: true };
  }

  async describeTab(tabId: string): Promise<TabInfo> {
    const browser = await this.#requireRunning(tabId);
    const found = await targetInfoOf(browser, tabId);
    if (found?.targetInfo.type !== 'page') throw tabNotFound(tabId);
    return { id: tabId, title: found.targetInfo.title, url: found.targetInfo.url, location: 'unpinned' };
  }

  async locationOf(): Promise<'unpinned'> {
    return 'unpinned';
  }

  async activeTabId(): Promise<string | undefined> {
    return (await this.listTabs()).tabs.find((tab) => tab.isActive)?.id;
  }

  async openTab({ activate, context, onCreated }: OpenRequest, deadline: Deadline): Promise<OpenedTab> {
    const browser = await this.browser();
    deadline.throwIfCancelled();
    const browserContextId =
      context && !this.settings.profile ? await this.#contexts.named(context, browser) : undefined;
    const request = { url: 'about:blank', background: !activate, browserContextId };
    // The tab is recorded even if it appears only after this call has given up on it.
    const created = browser.connection.send('Target.createTarget', request);
    const recorded = created.then(({ targetId }) => {
      if (context) this.#contexts.addTab(context, targetId);
      return onCreated(targetId);
    }, ignore);
    const { targetId } = await browser.replyTo(created).catch(rethrowAsOutcomeUnknown);
    await recorded;
    return { tabId: targetId, openedIn: 'main window', restoredUserTab: false, isBlank: true };
  }

  async closeTab(tabId: string, deadline: Deadline): Promise<void> {
    await this.describeTab(tabId);
    const browser = await this.#requireRunning(tabId);
    // Chromium drops a request to close that arrives as a navigation commits, so it is repeated. The gaps grow, since
    // each request also restarts the half second after which Chromium gives up on a page that is stuck.
    const wait = deadline.within(CHANGE_MS);
    let askAgainAtMs = 0;
    const isGone = async () => {
      if (wait.elapsedMs >= askAgainAtMs) {
        askAgainAtMs = wait.elapsedMs * 3 + FIRST_CLOSE_GAP_MS;
        await browser.send('Target.closeTarget', { targetId: tabId }).catch(ifRefused);
      }
      return (await targetInfoOf(browser, tabId)) === undefined;
    };
    if (!(await wait.until(isGone).catch(rethrowAsOutcomeUnknown))) {
      throw outcomeUnknown('The tab was asked to close, and is still open.');
    }
    await this.#contexts.removeTab(tabId, browser);
  }

  async selectTab(tabId: string, _raise: boolean, deadline: Deadline) {
    await this.describeTab(tabId);
    const browser = await this.#requireRunning(tabId);
    deadline.throwIfCancelled();
    await browser.send('Target.activateTarget', { targetId: tabId }).catch(rethrowAsOutcomeUnknown);
    const isSelected = async () => (await this.listTabs()).tabs.some((tab) => tab.id === tabId && tab.isActive);
    if (!(await deadline.within(CHANGE_MS).until(isSelected))) {
      throw outcomeUnknown('The browser was asked to select the tab, and does not show it as selected.');
    }
    return { isOutOfSight: false };
  }

  async connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<TabLink> {
    return (await this.#requireRunning(tabId)).attach(tabId, isOurs, deadline);
  }

  async tabIdOfTarget(targetId: string): Promise<string> {
    return targetId;
  }

  async close(): Promise<void> {
    await (await this.#starting?.catch(ignore))?.close();
  }
}
