import { Deadline } from '../../core/deadline.ts';
import { ignore, messageOf, toFailure } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { Browser } from '../browsers.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';
import type { Driver, DriverStatus, Listing, OpenedTab, OpenRequest, TabInfo, TabLink } from '../driver.ts';
import { outcomeUnknown, tabNotFound } from '../errors.ts';
import { Attachment } from './attachment.ts';
import { Contexts } from './contexts.ts';
import { DedicatedWindow, HOME_URL } from './dedicated-window.ts';
import type { LaunchedBrowser } from './launch.ts';
import { frontTabId, readWindows, SELECTION_UNKNOWN, type Windows } from './listing.ts';
import { ProfilesInUse } from './profiles-in-use.ts';
import { SelectionKeeper } from './selection-keeper.ts';

const START_MS = 45_000;
const CHANGE_MS = 5_000;
const FIRST_CLOSE_GAP_MS = 20;

/** For `.catch` on a change that the browser has been sent, and may yet make. */
function rethrowAsOutcomeUnknown(error: unknown): never {
  throw outcomeUnknown(`The request was sent, and not confirmed. ${messageOf(error)}`);
}

function targetInfoOf(browser: DevToolsBrowser, targetId: string) {
  return browser.send('Target.getTargetInfo', { targetId }).catch(ifRefused);
}

async function closeTarget(browser: DevToolsBrowser, tabId: string, deadline: Deadline): Promise<void> {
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
}

interface ChromiumOptions {
  /** The person's own browser, which is attached to and never launched. */
  personsBrowser?: Browser;
  /** For a browser that is launched. */
  extraFlags?: string[];
}

/** A browser driven by DevTools alone: one of our own, launched when the first tab is opened, or one that is running. */
export class ChromiumDriver implements Driver {
  readonly name: string;
  readonly appName: string;
  readonly isolatesSessions: boolean;
  readonly logsFromStart = true;
  readonly closesWithoutAsking = true;
  readonly selectionKeeper?: SelectionKeeper;
  readonly #attachment?: Attachment;
  readonly #dedicatedWindow?: DedicatedWindow;
  readonly #profiles = new ProfilesInUse();
  readonly #contexts = new Contexts();
  #starting: Promise<LaunchedBrowser> | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly options: ChromiumOptions = {},
  ) {
    const { personsBrowser } = options;
    this.name = personsBrowser?.name ?? 'chromium';
    this.appName = personsBrowser?.appName ?? 'Chromium';
    // A new context would lack the person's sign-ins, and would open a window over their work.
    this.isolatesSessions = !personsBrowser;
    this.selectionKeeper = personsBrowser && new SelectionKeeper();
    this.#attachment = personsBrowser || settings.cdpUrl ? new Attachment(settings, personsBrowser) : undefined;
    // Every window of a browser that we launch is the agents' own.
    if (this.#attachment && settings.window === 'dedicated') this.#dedicatedWindow = new DedicatedWindow();
  }

  async #launch(): Promise<LaunchedBrowser> {
    return (await import('./launch.ts')).launchChromium(this.settings, this.options.extraFlags ?? []);
  }

  /** Attaches to the browser, or launches it if it is not running or has died. */
  async browser(deadline = new Deadline(START_MS)): Promise<DevToolsBrowser> {
    if (this.#attachment) return this.#attachment.connect(deadline);
    const attempt = this.#starting;
    const started = await attempt?.catch(ignore);
    if (started?.browser.isConnected) return started.browser;
    if (this.#starting === attempt) {
      this.#starting = Promise.resolve(started?.close()).then(() => this.#launch());
    }
    return (await (this.#starting as Promise<LaunchedBrowser>)).browser;
  }

  /** A browser that we have yet to launch has no tabs to ask about. */
  async #running(deadline: Deadline): Promise<DevToolsBrowser | undefined> {
    if (this.#attachment) return this.browser(deadline);
    const started = await this.#starting?.catch(ignore);
    return started?.browser.isConnected ? started.browser : undefined;
  }

  async #requireRunning(tabId: string, deadline: Deadline): Promise<DevToolsBrowser> {
    const browser = await this.#running(deadline);
    if (!browser) throw tabNotFound(tabId);
    return browser;
  }

  /** Gives nothing for a browser that we did not launch. */
  async #sessionCookies() {
    return (await this.#starting?.catch(ignore))?.sessionCookies;
  }

  /** Gives nothing where every tab may be listed. */
  async #listedContexts(browser: DevToolsBrowser) {
    const isPersons = this.options.personsBrowser || this.#attachment?.consent;
    return isPersons ? this.#profiles.update(browser) : undefined;
  }

  async status(deadline: Deadline): Promise<DriverStatus> {
    const sharing = this.#dedicatedWindow ? 'dedicated-window' : 'shared-window';
    const isolation = this.#attachment ? sharing : 'own-browser';
    const status = { isolation, agentSpace: null, workerRestarts: 0 } as const;
    try {
      const browser = await this.#running(deadline);
      if (browser) return { ...status, version: (await browser.send('Browser.getVersion')).product };
      await (await import('./find.ts')).requireChromium(this.settings.chromium);
      return status;
    } catch (error) {
      deadline.throwIfCancelled();
      return { ...status, problem: toFailure(error) };
    }
  }

  forgetRefusal(): void {
    this.#attachment?.forgetRefusal();
  }

  async #windows(deadline: Deadline): Promise<Windows> {
    const browser = await this.#running(deadline);
    return browser ? readWindows(browser, await this.#listedContexts(browser)) : { tabs: [], minimizedIds: new Set() };
  }

  async listTabs(deadline: Deadline): Promise<Listing> {
    return { tabs: (await this.#windows(deadline)).tabs, isComplete: true };
  }

  async describeTab(tabId: string, deadline: Deadline): Promise<TabInfo> {
    const browser = await this.#requireRunning(tabId, deadline);
    const found = await targetInfoOf(browser, tabId);
    if (found?.targetInfo.type !== 'page') throw tabNotFound(tabId);
    return { id: tabId, title: found.targetInfo.title, url: found.targetInfo.url, location: 'unpinned' };
  }

  async locationOf(): Promise<'unpinned'> {
    return 'unpinned';
  }

  async activeTabId(deadline: Deadline): Promise<string | undefined> {
    const { tabs, minimizedIds } = await this.#windows(deadline);
    const dedicatedIds = tabs.filter(({ url }) => url === HOME_URL).map(({ windowId }) => windowId);
    return frontTabId({ tabs: tabs.filter(({ windowId }) => !dedicatedIds.includes(windowId)), minimizedIds });
  }

  async openTab({ activate, context, onCreated }: OpenRequest, deadline: Deadline): Promise<OpenedTab> {
    const browser = await this.browser(deadline);
    // The new tab's profile must stay listed, whichever one the person uses next.
    const contextIds = await this.#listedContexts(browser);
    deadline.throwIfCancelled();
    const isIsolated = context && this.isolatesSessions && !this.settings.profile;
    const browserContextId = isIsolated ? await this.#contexts.named(context, browser) : undefined;
    const opened = { openedIn: 'main window', restoredUserTab: false, isBlank: true };
    // A context has windows of its own already.
    if (this.#dedicatedWindow && !browserContextId) {
      const tabId = await this.#dedicatedWindow.openTab(browser, contextIds);
      await onCreated(tabId);
      if (activate) await this.selectTab(tabId, true, deadline);
      return { tabId, ...opened };
    }
    const request = { url: 'about:blank', background: !activate, browserContextId };
    // The tab is recorded even if it appears only after this call has given up on it.
    const created = browser.connection.send('Target.createTarget', request);
    const recorded = created.then(({ targetId }) => onCreated(targetId), ignore);
    const { targetId } = await browser.replyTo(created).catch(rethrowAsOutcomeUnknown);
    await recorded;
    if (!browserContextId) await (await this.#sessionCookies())?.restore();
    return { tabId: targetId, ...opened };
  }

  async closeTab(tabId: string, deadline: Deadline): Promise<void> {
    await this.describeTab(tabId, deadline);
    const browser = await this.#requireRunning(tabId, deadline);
    const close = () => closeTarget(browser, tabId, deadline);
    const sessionCookies = await this.#sessionCookies();
    await (sessionCookies ? sessionCookies.keepAcross(tabId, close) : close());
  }

  closeContext(name: string): void {
    this.#contexts.dispose(name);
  }

  async selectTab(tabId: string, _raise: boolean, deadline: Deadline) {
    await this.describeTab(tabId, deadline);
    const browser = await this.#requireRunning(tabId, deadline);
    deadline.throwIfCancelled();
    await browser.send('Target.activateTarget', { targetId: tabId }).catch(rethrowAsOutcomeUnknown);
    const isSelected = async () => (await this.listTabs(deadline)).tabs.find(({ id }) => id === tabId)?.isActive;
    if ((await isSelected()) === null) {
      return { isOutOfSight: false, note: `${SELECTION_UNKNOWN}, so the selection could not be checked.` };
    }
    if (!(await deadline.within(CHANGE_MS).until(isSelected))) {
      throw outcomeUnknown(`${this.appName} was asked to select the tab, and does not show it as selected.`);
    }
    return { isOutOfSight: false };
  }

  async connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<TabLink> {
    const browser = await this.#requireRunning(tabId, deadline);
    const link = await browser.attach(tabId, isOurs, deadline);
    this.selectionKeeper?.remember(link, tabId, browser);
    return link;
  }

  async tabIdOfTarget(targetId: string): Promise<string> {
    return targetId;
  }

  async close(): Promise<void> {
    this.#attachment?.close();
    await (await this.#starting?.catch(ignore))?.close();
  }
}
