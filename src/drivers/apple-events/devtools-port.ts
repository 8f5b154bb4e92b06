import { randomUUID } from 'node:crypto';
import type { Deadline } from '../../core/deadline.ts';
import { hasCode, messageOf, tolerate } from '../../core/errors.ts';
import { withoutFragment } from '../../core/origins.ts';
import type { Attachment } from '../chromium/attachment.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import type { DevToolsTab } from '../devtools/tab.ts';
import type { DriverStatus } from '../driver.ts';
import type { DriverContext } from './context.ts';
import { Marker } from './marker.ts';

/** After a failure, calls carry on with Apple Events for this long before DevTools is tried again. */
const RETRY_MS = 30_000;
const CONNECT_MS = 4_000;
const TARGET_APPEARS_MS = 3_000;
const LOAD_ENDS_MS = 1_000;
const FALLBACK_NOTE = 'Until DevTools works, the server uses Apple Events alone.';

/**
 * Adds DevTools to tabs that Apple Events make, list and close, as Arc may crash if DevTools creates one. No id links
 * a tab to a target, so they are matched by a marker.
 */
export class DevToolsPort {
  #lastConnection?: DevToolsBrowser;
  #problem?: { message: string; retryAt: number; isOtherBrowser: boolean };
  /** A marker has been seen through both Apple Events and this connection. */
  #isSameBrowser = false;

  constructor(
    private readonly context: DriverContext,
    private readonly attachment: Attachment,
  ) {}

  /** Gives nothing if the tab must be driven by Apple Events alone. */
  async connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<DevToolsTab | undefined> {
    const record = this.context.registry.record(tabId);
    if (record.devtools?.link?.session.detached) record.devtools = undefined;
    const { link, retryAt = 0 } = record.devtools ?? {};
    if (link || Date.now() < retryAt) return link;
    const browser = await this.#browser(deadline);
    if (!browser) return undefined;
    const targetId = record.devtools?.targetId ?? (await this.#findTarget(browser, tabId, isOurs, deadline));
    return targetId ? this.#attach(browser, tabId, targetId, isOurs, deadline) : undefined;
  }

  /** A URL that marks a new tab, if DevTools is there to look for it. */
  async blankUrl(deadline: Deadline): Promise<string | undefined> {
    return (await this.#browser(deadline)) && `about:blank#${randomUUID()}`;
  }

  async attachToBlankTab(tabId: string, blankUrl: string, deadline: Deadline): Promise<DevToolsTab | undefined> {
    const browser = await this.#browser(deadline);
    if (!browser) return undefined;
    const find = async () => (await this.#targets(browser)).find(({ url }) => url === blankUrl);
    const target = await deadline.within(TARGET_APPEARS_MS).poll(find);
    if (target) return this.#attach(browser, tabId, target.targetId, true, deadline);
    this.#noteMissingTarget(browser, tabId);
    return undefined;
  }

  /** Here the marker is written through DevTools, so the tabs that might be the one are only read. */
  async tabIdOfTarget(targetId: string, deadline: Deadline): Promise<string | undefined> {
    const { registry } = this.context;
    const known = this.#tabIdOfKnownTarget(targetId);
    if (known) return known;
    const browser = await this.#browser(deadline);
    if (!browser) return undefined;
    const marker = new Marker(this.context);
    const tabId = await deadline.within(TARGET_APPEARS_MS).poll(async () => {
      const target = (await this.#targets(browser)).find((candidate) => candidate.targetId === targetId);
      if (!target || !(await browser.evaluateOnce(targetId, marker.writeScript(), deadline))) return undefined;
      const { tabs } = await registry.list(deadline);
      const candidates = tabs.filter(({ id, url }) => url === target.url && !registry.record(id).devtools?.targetId);
      // A page's new tab usually takes the selection.
      for (const { id } of candidates.toSorted((one, other) => Number(other.isActive) - Number(one.isActive))) {
        if (await marker.takeFrom(id, false, deadline)) return id;
      }
      return undefined;
    });
    if (tabId) registry.record(tabId).devtools = { targetId };
    else await browser.evaluateOnce(targetId, marker.takeScript(), deadline);
    return tabId;
  }

  async status(answersAppleEvents: boolean, deadline: Deadline): Promise<DriverStatus['devtools']> {
    // The person may just have opened the port, so this does not wait for the next retry.
    if (!this.#problem?.isOtherBrowser) this.#problem = undefined;
    const browser = await this.#browser(deadline);
    if (browser && answersAppleEvents && !this.#isSameBrowser && (await this.#lacksActiveTab(browser, deadline))) {
      return { connected: false, problem: this.#otherBrowserMessage() };
    }
    if (browser) return { connected: true };
    const { consent } = this.attachment;
    return { connected: false, problem: this.#problem?.message, consent: consent === 'given' ? undefined : consent };
  }

  #tabIdOfKnownTarget(targetId: string): string | undefined {
    return [...this.context.registry.records].find(([, { devtools }]) => devtools?.targetId === targetId)?.[0];
  }

  async #browser(deadline: Deadline): Promise<DevToolsBrowser | undefined> {
    if (this.#problem && Date.now() < this.#problem.retryAt) return undefined;
    // Only the call that raises the browser's prompt waits for it.
    const wait = deadline.within(this.attachment.consent === 'awaited' ? 0 : CONNECT_MS);
    const browser = await this.attachment.connect(wait).catch((error: unknown) => {
      deadline.throwIfCancelled();
      return this.#fail(error);
    });
    if (browser && browser !== this.#lastConnection) {
      this.#lastConnection = browser;
      this.#isSameBrowser = false;
      for (const record of this.context.registry.records.values()) record.devtools = undefined;
    }
    return browser;
  }

  #fail(error: unknown): undefined {
    const message = `${messageOf(error)} ${FALLBACK_NOTE}`;
    // The person may allow the connection at any moment, and it costs nothing to look.
    const retryAt = hasCode(error, 'permission_denied') ? 0 : Date.now() + RETRY_MS;
    this.#problem = { message, retryAt, isOtherBrowser: false };
  }

  #otherBrowserMessage(): string {
    const { dialect, settings } = this.context;
    return (
      `${dialect.appName}'s tabs are not at the DevTools port, which seems to be another browser's. ` +
      `Check ${settings.cdpUrl ? 'ARC_MCP_CDP_URL' : 'ARC_MCP_USER_DATA_DIR'}. ${FALLBACK_NOTE}`
    );
  }

  #noteMissingTarget(browser: DevToolsBrowser, tabId: string): void {
    const retryAt = Date.now() + RETRY_MS;
    const message = this.#otherBrowserMessage();
    if (this.#isSameBrowser) this.context.registry.record(tabId).devtools = { retryAt };
    else if (browser.isConnected) this.#problem = { message, retryAt, isOtherBrowser: true };
  }

  #targets(browser: DevToolsBrowser): ReturnType<DevToolsBrowser['pageTargets']> {
    // A connection that drops is noticed, and made again, by the next call.
    return browser.pageTargets().catch(() => []);
  }

  /** A URL can show that a port is another browser's, though never that it is this one's. */
  async #lacksActiveTab(browser: DevToolsBrowser, deadline: Deadline): Promise<boolean> {
    if (this.#problem?.isOtherBrowser) return true;
    const { registry } = this.context;
    const url = await registry
      .activeTabId(deadline)
      .then((tabId) => tabId && registry.urlOf(tabId, deadline))
      .catch(tolerate('browser_unavailable', 'permission_denied', 'tab_not_found'));
    if (!url?.startsWith('http')) return false;
    return !(await this.#targets(browser)).some((target) => withoutFragment(target.url) === withoutFragment(url));
  }

  async #findTarget(browser: DevToolsBrowser, tabId: string, isOurs: boolean, deadline: Deadline) {
    const marker = new Marker(this.context);
    const pageUrl = await deadline
      .within(LOAD_ENDS_MS)
      .poll(() => marker.putIn(tabId, isOurs, deadline).catch(tolerate('tab_loading')));
    if (!pageUrl) return undefined;
    // An error page has a URL of its own, but its target keeps the one that failed.
    const urls = [pageUrl, await this.context.registry.urlOf(tabId, deadline)].map(withoutFragment);
    for (const { targetId, url } of await this.#targets(browser)) {
      if (!urls.includes(withoutFragment(url)) || this.#tabIdOfKnownTarget(targetId)) continue;
      if ((await browser.evaluateOnce(targetId, marker.takeScript(), deadline)) === marker.name) return targetId;
    }
    // A marker that has gone with its document proves nothing about the port.
    if (await marker.takeFrom(tabId, isOurs, deadline)) this.#noteMissingTarget(browser, tabId);
    return undefined;
  }

  async #attach(browser: DevToolsBrowser, tabId: string, targetId: string, isOurs: boolean, deadline: Deadline) {
    this.#isSameBrowser = true;
    this.#problem = undefined;
    const record = this.context.registry.record(tabId);
    try {
      const link = await browser.attach(targetId, isOurs, deadline);
      record.devtools = { targetId, link };
      return link;
    } catch (error) {
      record.devtools = undefined;
      if (hasCode(error, 'tab_not_found', 'browser_unavailable')) return undefined;
      throw error;
    }
  }
}
