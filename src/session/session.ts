import type { Deadline } from '../core/deadline.ts';
import { originOf, refusalOf } from '../core/origins.ts';
import { PROCESS_STARTED_AT } from '../core/processes.ts';
import { abbreviate } from '../core/text.ts';
import type { TabInfo, TabRow } from '../drivers/driver.ts';
import { Masker } from '../privacy/masker.ts';
import { TypedPasswords } from '../privacy/passwords.ts';
import type { Host } from './host.ts';
import { Journal } from './journal.ts';
import { SessionLinks } from './links.ts';
import { SessionOverrides } from './overrides.ts';
import { OwnTabs } from './own-tabs.ts';
import { SentRequests } from './sent-requests.ts';
import { Told } from './told.ts';
import { TrafficRecorders } from './traffic-recorders.ts';

const MAX_URL_CHARS = 2_000;
const MAX_TITLE_CHARS = 200;

let sessionCount = 0;

/** One client's view of the browser: the tabs that it opened, and what it did. */
export class Session {
  readonly id = `${process.pid}-${PROCESS_STARTED_AT}-${++sessionCount}`;
  readonly tabs: OwnTabs;
  readonly links: SessionLinks;
  readonly overrides: SessionOverrides;
  readonly journal = new Journal();
  readonly told = new Told();
  readonly passwords = new TypedPasswords();
  readonly sentRequests = new SentRequests();
  /** The credentials that a flow has saved from responses. They are masked wherever they appear. */
  readonly savedCredentials: string[] = [];
  #savedMasker: Masker | undefined;
  /** Only where a bug file may be asked for. */
  readonly trafficRecorders: TrafficRecorders | undefined;
  /** The reply to a cancelled call is never delivered, so `arc_status` reports how far a cancelled batch came. */
  cancelledBatch: { ran: number; total: number; interruptedIndex?: number } | undefined;

  /** With `isIsolated`, its tabs share cookies and storage with no others, where the browser allows that. */
  constructor(
    readonly host: Host,
    readonly isIsolated = false,
  ) {
    this.tabs = new OwnTabs(this.id, host.ownership);
    this.links = new SessionLinks(host.tabStates);
    this.overrides = new SessionOverrides(host);
    if (host.recordsTraffic) this.trafficRecorders = new TrafficRecorders();
  }

  /** Drops all that is kept of tabs that have closed. */
  forgetTabs(tabIds: readonly string[]): Promise<void> {
    this.host.tabStates.drop(tabIds);
    this.overrides.forget(tabIds);
    return this.tabs.remove(tabIds);
  }

  /** Lists every tab, and forgets those that have closed. A tab opened meanwhile is not taken for closed. */
  async listTabs(deadline: Deadline): Promise<TabRow[]> {
    const knownBefore = [...this.tabs.ids, ...this.host.tabStates.ids];
    const { tabs, isComplete } = await this.host.driver.listTabs(deadline);
    const open = new Set(tabs.map((tab) => tab.id));
    if (isComplete) await this.forgetTabs(knownBefore.filter((id) => !open.has(id)));
    return tabs;
  }

  isRefused(url: string): boolean {
    const { origins } = this.host.rules;
    return origins !== undefined && refusalOf(origins, url) !== undefined;
  }

  /** A tab as the agent may see it. It is masked before it is cut, so that no part of a secret is left. */
  present<Info extends TabInfo>(tab: Info, maxUrlChars = MAX_URL_CHARS): Info & { mine: boolean } {
    const mine = this.tabs.has(tab.id);
    if (this.isRefused(tab.url)) return { ...tab, title: '', url: originOf(tab.url), mine };
    const title = abbreviate(this.mask(tab.title), MAX_TITLE_CHARS);
    return { ...tab, title, url: abbreviate(this.maskAddress(tab.url), maxUrlChars), mine };
  }

  keepPrivate(credentials: readonly string[]): void {
    if (credentials.length === 0) return;
    this.savedCredentials.push(...credentials);
    this.#savedMasker = new Masker(this.savedCredentials);
  }

  mask(text: string, spared?: RegExp): string {
    const masked = this.passwords.maskInAddresses(this.host.secrets.mask(text, spared));
    return this.#savedMasker?.mask(masked, spared) ?? masked;
  }

  maskAddress(url: string): string {
    const masked = this.passwords.maskInAddresses(this.host.secrets.maskAddress(url));
    return this.#savedMasker?.maskAddress(masked) ?? masked;
  }

  /** Called when a session ends before its process does. Its tabs stay open, and nothing of ours goes on in them. */
  end(): Promise<void> {
    this.trafficRecorders?.stop();
    void this.overrides.undo();
    this.links.end();
    this.host.driver.closeContext?.(this.id);
    return this.tabs.markEnded();
  }
}
