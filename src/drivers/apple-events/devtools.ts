import { randomUUID } from 'node:crypto';
import { Deadline } from '../../core/deadline.ts';
import { hasCode, messageOf, tolerate } from '../../core/errors.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import type { DevToolsTab } from '../devtools/tab.ts';
import type { Arc } from './context.ts';
import { Marker } from './marker.ts';

/** After a failure, calls carry on with Apple Events for this long before DevTools is tried again. */
const RETRY_MS = 30_000;
const CONNECT_MS = 2_000;
const TARGET_APPEARS_MS = 3_000;
const LOAD_ENDS_MS = 1_000;

function withoutFragment(url: string): string {
  return url.replace(/#.*/s, '');
}

/** Adds DevTools to Arc's tabs. No id links a tab to a target, and Arc may crash if asked to create one. */
export class ArcDevTools {
  readonly #arc: Arc;
  readonly #url: string;
  readonly #targetIds = new Map<string, string>();
  readonly #links = new Map<string, DevToolsTab>();
  readonly #retryTabAt = new Map<string, number>();
  #connection?: Promise<DevToolsBrowser | undefined>;
  #problem?: { message: string; retryAt: number; isForeign: boolean };
  /** A marker has been seen through both Apple Events and this connection. */
  #isProvenArcs = false;

  constructor(arc: Arc, url: string) {
    this.#arc = arc;
    this.#url = url;
  }

  /** Gives nothing where Apple Events must do. */
  async connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<DevToolsTab | undefined> {
    const link = this.#links.get(tabId);
    if (link && !link.session.detached) return link;
    if (link) this.forget(tabId);
    if (Date.now() < (this.#retryTabAt.get(tabId) ?? 0)) return undefined;
    const browser = await this.#browser(deadline);
    if (!browser) return undefined;
    const targetId = this.#targetIds.get(tabId) ?? (await this.#findTarget(browser, tabId, isOurs, deadline));
    return targetId ? this.#attach(browser, tabId, targetId, isOurs, deadline) : undefined;
  }

  /** A URL that marks a new tab, if DevTools is there to look for it. */
  async blankUrl(deadline: Deadline): Promise<string | undefined> {
    return (await this.#browser(deadline)) && `about:blank#${randomUUID()}`;
  }

  async adoptBlank(tabId: string, blankUrl: string, deadline: Deadline): Promise<DevToolsTab | undefined> {
    const browser = await this.#browser(deadline);
    if (!browser) return undefined;
    const find = async () => (await this.#targets(browser)).find(({ url }) => url === blankUrl);
    const target = await deadline.within(TARGET_APPEARS_MS).poll(find);
    if (target) return this.#attach(browser, tabId, target.targetId, true, deadline);
    this.#noteMiss(browser, tabId);
    return undefined;
  }

  /** Here the marker is written through DevTools, so the tabs that might be the one are only read. */
  async tabIdOfTarget(targetId: string, deadline: Deadline): Promise<string | undefined> {
    const known = [...this.#targetIds].find(([, id]) => id === targetId);
    if (known) return known[0];
    const browser = await this.#browser(deadline);
    if (!browser) return undefined;
    const marker = new Marker(this.#arc);
    const tabId = await deadline.within(TARGET_APPEARS_MS).poll(async () => {
      const target = (await this.#targets(browser)).find((candidate) => candidate.targetId === targetId);
      if (!target || !(await browser.evaluateOnce(targetId, marker.writing(), deadline))) return undefined;
      const { tabs } = await this.#arc.registry.list(deadline);
      const candidates = tabs.filter(({ id, url }) => url === target.url && !this.#targetIds.has(id));
      // A page's new tab usually takes the selection.
      for (const { id } of candidates.toSorted((one, other) => Number(other.isActive) - Number(one.isActive))) {
        if (await marker.takeFrom(id, false, deadline)) return id;
      }
      return undefined;
    });
    if (tabId) this.#targetIds.set(tabId, targetId);
    else await browser.evaluateOnce(targetId, marker.taking(), deadline);
    return tabId;
  }

  async status(arcAnswers: boolean, deadline: Deadline): Promise<{ connected: boolean; problem?: string }> {
    // Whoever asks may just have opened the port.
    if (!this.#problem?.isForeign) this.#problem = undefined;
    const browser = await this.#browser(deadline);
    if (browser && arcAnswers && !this.#isProvenArcs && (await this.#lacksActiveTab(browser, deadline))) {
      return { connected: false, problem: this.#foreignPort() };
    }
    return browser ? { connected: true } : { connected: false, problem: this.#problem?.message };
  }

  forget(tabId: string): void {
    for (const map of [this.#links, this.#targetIds, this.#retryTabAt]) map.delete(tabId);
  }

  async close(): Promise<void> {
    const browser = await new Deadline(500).race(this.#connection ?? Promise.resolve(undefined));
    if (typeof browser === 'object') await browser.close();
  }

  async #browser(deadline: Deadline): Promise<DevToolsBrowser | undefined> {
    if (this.#problem && Date.now() < this.#problem.retryAt) return undefined;
    this.#connection ??= this.#open();
    const connection = this.#connection;
    const browser = await deadline.race(connection, CONNECT_MS * 2);
    if (typeof browser === 'symbol') return this.#fail(`${this.#url} does not answer.`);
    if (browser?.isConnected) return browser;
    if (this.#connection === connection) this.#connection = undefined;
    // A connection that has dropped is made again at once: Arc may have restarted.
    return browser && this.#browser(deadline);
  }

  async #open(): Promise<DevToolsBrowser | undefined> {
    this.#isProvenArcs = false;
    this.#targetIds.clear();
    const { attachToBrowser } = await import('../chromium/attach.ts');
    try {
      const browser = await attachToBrowser(this.#url, this.#arc.settings.stateDir);
      return browser.isConnected ? browser : this.#fail(`${this.#url} closed the connection.`);
    } catch (error) {
      return this.#fail(messageOf(error));
    }
  }

  #fail(cause: string): undefined {
    const message = `${cause} Carrying on with Apple Events alone.`;
    this.#problem = { message, retryAt: Date.now() + RETRY_MS, isForeign: false };
  }

  #foreignPort(): string {
    return (
      `Arc's tabs are not at ${this.#url}, which seems to be another browser's port. Check ARC_MCP_CDP_URL. ` +
      'Carrying on with Apple Events alone.'
    );
  }

  #noteMiss(browser: DevToolsBrowser, tabId: string): void {
    const retryAt = Date.now() + RETRY_MS;
    if (this.#isProvenArcs) this.#retryTabAt.set(tabId, retryAt);
    else if (browser.isConnected) this.#problem = { message: this.#foreignPort(), retryAt, isForeign: true };
  }

  #targets(browser: DevToolsBrowser): ReturnType<DevToolsBrowser['pageTargets']> {
    // A connection that drops is noticed, and made again, by the next call.
    return browser.pageTargets().catch(() => []);
  }

  /** A URL can show that a port is not Arc's, though never that it is. */
  async #lacksActiveTab(browser: DevToolsBrowser, deadline: Deadline): Promise<boolean> {
    if (this.#problem?.isForeign) return true;
    const { registry } = this.#arc;
    const url = await registry
      .activeTabId(deadline)
      .then((tabId) => tabId && registry.urlOf(tabId, deadline))
      .catch(tolerate('browser_unavailable', 'permission_denied', 'tab_not_found'));
    if (!url?.startsWith('http')) return false;
    return !(await this.#targets(browser)).some((target) => withoutFragment(target.url) === withoutFragment(url));
  }

  async #findTarget(browser: DevToolsBrowser, tabId: string, isOurs: boolean, deadline: Deadline) {
    const marker = new Marker(this.#arc);
    const pageUrl = await deadline
      .within(LOAD_ENDS_MS)
      .poll(() => marker.putIn(tabId, isOurs, deadline).catch(tolerate('tab_loading')));
    if (!pageUrl) return undefined;
    // An error page has a URL of its own, but its target keeps the one that failed.
    const urls = [pageUrl, await this.#arc.registry.urlOf(tabId, deadline)].map(withoutFragment);
    const taken = new Set(this.#targetIds.values());
    for (const { targetId, url } of await this.#targets(browser)) {
      if (taken.has(targetId) || !urls.includes(withoutFragment(url))) continue;
      if ((await browser.evaluateOnce(targetId, marker.taking(), deadline)) === marker.name) return targetId;
    }
    // A marker that has gone with its document proves nothing about the port.
    if (await marker.takeFrom(tabId, isOurs, deadline)) this.#noteMiss(browser, tabId);
    return undefined;
  }

  async #attach(browser: DevToolsBrowser, tabId: string, targetId: string, isOurs: boolean, deadline: Deadline) {
    this.#isProvenArcs = true;
    this.#problem = undefined;
    try {
      const link = await browser.attach(targetId, isOurs, deadline);
      this.#targetIds.set(tabId, targetId);
      this.#links.set(tabId, link);
      return link;
    } catch (error) {
      this.forget(tabId);
      if (hasCode(error, 'tab_not_found', 'browser_unavailable')) return undefined;
      throw error;
    }
  }
}
