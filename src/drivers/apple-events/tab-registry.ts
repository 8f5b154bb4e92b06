import type { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import type { DevToolsTab } from '../devtools/tab.ts';
import type { Listing, TabInfo, TabLocation, TabRow } from '../driver.ts';
import { tabNotFound } from '../errors.ts';
import type { AgentWindow } from './agent-window.ts';
import type { Bridge } from './bridge.ts';
import type { ReceiptState } from './empty-replies/sender.ts';
import { isGone, keptChangingMessage, noWindow } from './errors.ts';
import type { Args } from './jxa/protocol.ts';
import type { TabAddress, TabFields, WindowState } from './jxa/verbs.ts';

/** All that the driver keeps of a tab, so that later calls need not ask. It is dropped when the tab has gone. */
interface TabRecord {
  /** A page answers scripts only through the window that holds it. */
  windowId?: string;
  location?: TabLocation;
  url?: string;
  isOurs?: boolean;
  /** It answered the last script that was sent through `windowId`. */
  isAnswering?: boolean;
  /** When it last answered a script, by `performance.now`. */
  answeredAt?: number;
  /** It was loading when it was last asked, and has not been seen to have its new document since. */
  mayBeLeaving?: boolean;
  /** A marker has just waited this long for the tab, so the next script waits that much less. */
  alreadyWaitedMs?: number;
  receipts?: ReceiptState;
  /** With a DevTools port: the tab's target and its link or, if none was found, when to look again. */
  devtools?: { targetId?: string; link?: DevToolsTab; retryAt?: number };
}

/** How often a tab is followed to another window within one request. */
const MAX_MOVES = 8;

function toLocation(location: string): TabLocation {
  return location === 'topApp' || location === 'pinned' ? location : 'unpinned';
}

/** Knows the windows, and through which of them each tab is addressed. */
export class TabRegistry {
  readonly records = new Map<string, TabRecord>();
  /** Set while the browser was last seen with one window, when a new tab can be nowhere else. */
  #onlyWindowId?: string;

  constructor(
    private readonly bridge: Bridge,
    private readonly agentWindow: AgentWindow,
  ) {}

  record(tabId: string): TabRecord {
    const record = this.records.get(tabId) ?? {};
    this.records.set(tabId, record);
    return record;
  }

  setWindow({ tabId, windowId }: TabAddress): void {
    const record = this.record(tabId);
    if (record.windowId !== windowId) Object.assign(record, { windowId, isAnswering: false });
  }

  noteAnswer({ tabId, windowId }: TabAddress): void {
    // A page that runs scripts is none of the browser's own, whatever address was last seen.
    const answer = { windowId, isAnswering: true, answeredAt: performance.now(), url: '', alreadyWaitedMs: 0 };
    Object.assign(this.record(tabId), answer);
  }

  /** The windows in use: the person's visible ones first, front to back. */
  async windows(deadline: Deadline): Promise<WindowState[]> {
    return this.#rank(await this.bridge.read('windows', {}, deadline));
  }

  async personsWindow(deadline: Deadline): Promise<WindowState> {
    const [window] = await this.windows(deadline);
    if (!window) throw noWindow(this.bridge.dialect);
    return window;
  }

  /** The windows that list a tab, likeliest holder first. */
  async windowsOf(tabId: string, deadline: Deadline): Promise<[WindowState, ...WindowState[]]> {
    const [likeliest, ...others] = await this.#windowsListing(tabId, deadline);
    if (likeliest) return [likeliest, ...others];
    this.records.delete(tabId);
    throw tabNotFound(tabId);
  }

  async #windowsListing(tabId: string, deadline: Deadline): Promise<WindowState[]> {
    if (this.bridge.dialect.tabsBelongToWindows) return this.bridge.read('windowsHolding', { tabId }, deadline);
    const { windows, listing } = await this.bridge.read('windowsListing', { tabId }, deadline);
    if (windows.length === 0) throw noWindow(this.bridge.dialect);
    const ranked = (await this.#rank(windows)).filter(({ id }) => listing.some((window) => window.id === id));
    return this.#byLikelihood(tabId, ranked);
  }

  /** Runs `use` on the tab's address, and looks for the tab again if the browser finds nothing there. */
  async withAddress<T>(tabId: string, deadline: Deadline, use: (address: TabAddress) => Promise<T>): Promise<T> {
    const { tabsBelongToWindows, appName } = this.bridge.dialect;
    let windowId = this.records.get(tabId)?.windowId ?? this.#onlyWindowId;
    for (let moves = 0; moves <= (tabsBelongToWindows ? MAX_MOVES : 1); moves++) {
      windowId ??= (await this.windowsOf(tabId, deadline))[0].id;
      this.setWindow({ tabId, windowId });
      try {
        return await use({ tabId, windowId });
      } catch (error) {
        if (!isGone(error)) throw error;
        windowId = undefined;
      }
    }
    // A tab that has moved again is not closed, and to say so would send the next action to another.
    if (tabsBelongToWindows) throw new ToolError('browser_unavailable', keptChangingMessage(appName));
    this.records.delete(tabId);
    throw tabNotFound(tabId);
  }

  read<N extends 'describe' | 'url' | 'location' | 'loading'>(name: N, tabId: string, deadline: Deadline) {
    return this.withAddress(tabId, deadline, (tab) => this.bridge.read(name, tab as Args<N>, deadline));
  }

  async describe(tabId: string, deadline: Deadline): Promise<TabInfo> {
    return this.#remember({ id: tabId, ...(await this.read('describe', tabId, deadline)) });
  }

  async urlOf(tabId: string, deadline: Deadline): Promise<string> {
    const url = await this.read('url', tabId, deadline);
    this.record(tabId).url = url;
    return url;
  }

  async locationOf(tabId: string, deadline: Deadline): Promise<TabLocation> {
    const location = this.records.get(tabId)?.location ?? toLocation(await this.read('location', tabId, deadline));
    this.record(tabId).location = location;
    return location;
  }

  async activeTabId(deadline: Deadline): Promise<string | undefined> {
    const except = await this.agentWindow.id();
    const window = await this.bridge.read('frontWindow', { except }, deadline);
    if (!window && !this.bridge.dialect.tabsBelongToWindows) await this.personsWindow(deadline);
    if (window?.activeTabId) this.setWindow({ tabId: window.activeTabId, windowId: window.id });
    return window?.activeTabId;
  }

  async list(deadline: Deadline): Promise<Listing> {
    const knownBefore = [...this.records.keys()];
    const listed = await this.bridge.read('tabs', {}, deadline);
    if (listed.windows.length === 0 && !this.bridge.dialect.tabsBelongToWindows) throw noWindow(this.bridge.dialect);
    // A blank tab of ours that is alone in its window only looks like picture-in-picture.
    const shown = listed.windows.filter(
      ({ mayFloat, tabIds }) => !mayFloat || tabIds.some((id) => this.records.get(id)?.isOurs),
    );
    const windows = (await this.#rank(shown)).map((window) => ({
      ...window,
      positions: new Map(window.tabIds.map((id, index) => [id, index + 1])),
    }));
    const tabs = listed.tabs.flatMap((tab): TabRow[] => {
      const listing = windows.filter(({ positions }) => positions.has(tab.id));
      const [window] = this.#byLikelihood(tab.id, listing);
      if (!window) return [];
      const isActive = window.activeTabId === tab.id;
      this.setWindow({ tabId: tab.id, windowId: window.id });
      const position = { windowId: window.id, windowIndex: window.index, tabIndex: window.positions.get(tab.id) ?? 0 };
      return [{ ...this.#remember(tab), space: tab.space, ...position, isActive }];
    });
    const listedIds = new Set(tabs.map((tab) => tab.id));
    for (const id of knownBefore) if (listed.isComplete && !listedIds.has(id)) this.records.delete(id);
    return { tabs, isComplete: listed.isComplete };
  }

  #remember({ id, title, url, location }: TabFields): TabInfo {
    const known = { url, location: toLocation(location) };
    Object.assign(this.record(id), known);
    return { id, title, ...known };
  }

  async #rank<W extends WindowState>(windows: W[]): Promise<W[]> {
    this.#onlyWindowId = windows.length === 1 ? windows[0]?.id : undefined;
    const dedicatedId = await this.agentWindow.id();
    const rank = ({ id, visible }: W) => (id === dedicatedId ? 2 : Number(!visible));
    return windows.toSorted((one, other) => rank(one) - rank(other));
  }

  /** Selecting a tab moves its page to that window; otherwise it stays where it was last known. */
  #byLikelihood<W extends WindowState>(tabId: string, windows: W[]): W[] {
    const lastKnown = this.records.get(tabId)?.windowId;
    const score = ({ id, activeTabId }: W) => 2 * Number(activeTabId === tabId) + Number(id === lastKnown);
    return windows.toSorted((one, other) => score(other) - score(one));
  }
}
