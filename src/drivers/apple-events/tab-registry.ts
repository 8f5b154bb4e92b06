import type { Deadline } from '../../core/deadline.ts';
import type { Listing, TabInfo, TabLocation, TabRow } from '../driver.ts';
import type { AgentWindow } from './agent-window.ts';
import type { Bridge } from './bridge.ts';
import { isGone, noWindow, tabNotFound } from './errors.ts';
import type { SidebarTab, TabAddress, WindowState } from './jxa/protocol.ts';

/** What is remembered of a tab, so that a warm call need not ask. */
export interface TabRecord {
  /** A page answers scripts only through the window that holds it. */
  windowId?: string;
  location?: TabLocation;
  url?: string;
  isOurs?: boolean;
  /** It answered the last script that was sent through `windowId`. */
  isAnswering?: boolean;
  /** When it last answered a script, by `performance.now`. */
  answeredAt?: number;
  /** How long it has just kept a marker waiting, which the script that follows need not wait again. */
  silentMs?: number;
}

function toLocation(location: string): TabLocation {
  return location === 'topApp' || location === 'pinned' ? location : 'unpinned';
}

/** Knows the windows, and through which of them each tab is addressed. */
export class TabRegistry {
  readonly #bridge: Bridge;
  readonly #agentWindow: AgentWindow;
  readonly #records = new Map<string, TabRecord>();
  /** Set while Arc was last seen with one window, when a new tab can be nowhere else. */
  #onlyWindowId?: string;

  constructor(bridge: Bridge, agentWindow: AgentWindow) {
    this.#bridge = bridge;
    this.#agentWindow = agentWindow;
  }

  record(tabId: string): TabRecord {
    const record = this.#records.get(tabId) ?? {};
    this.#records.set(tabId, record);
    return record;
  }

  place({ tabId, windowId }: TabAddress): void {
    const record = this.record(tabId);
    if (record.windowId !== windowId) Object.assign(record, { windowId, isAnswering: false });
  }

  /** The windows in use: the person's visible ones first, front to back. */
  async windows(deadline: Deadline): Promise<WindowState[]> {
    return this.#rank((await this.#bridge.read('windows', {}, deadline)).windows);
  }

  async personsWindow(deadline: Deadline): Promise<WindowState> {
    const [window] = await this.windows(deadline);
    if (!window) throw noWindow();
    return window;
  }

  /** The windows that list a tab, likeliest holder first. */
  async windowsOf(tabId: string, deadline: Deadline): Promise<[WindowState, ...WindowState[]]> {
    const { windows, listing } = await this.#bridge.read('windows', { tabId }, deadline);
    if (windows.length === 0) throw noWindow();
    const ranked = (await this.#rank(windows)).filter(({ id }) => listing.some((window) => window.id === id));
    const [likeliest, ...others] = this.#byLikelihood(tabId, ranked);
    if (likeliest) return [likeliest, ...others];
    this.#records.delete(tabId);
    throw tabNotFound(tabId);
  }

  /** Runs `use` on the tab's address, and looks for the tab again if Arc finds nothing there. */
  async withAddress<T>(tabId: string, deadline: Deadline, use: (address: TabAddress) => Promise<T>): Promise<T> {
    const tryWindow = (windowId: string) => {
      this.place({ tabId, windowId });
      return use({ tabId, windowId });
    };
    const find = async () => (await this.windowsOf(tabId, deadline))[0].id;
    try {
      return await tryWindow(this.#records.get(tabId)?.windowId ?? this.#onlyWindowId ?? (await find()));
    } catch (error) {
      if (!isGone(error)) throw error;
    }
    return tryWindow(await find()).catch((error: unknown) => {
      throw isGone(error) ? tabNotFound(tabId) : error;
    });
  }

  async describe(tabId: string, deadline: Deadline): Promise<TabInfo> {
    return this.#note(await this.withAddress(tabId, deadline, (tab) => this.#bridge.read('describe', tab, deadline)));
  }

  async urlOf(tabId: string, deadline: Deadline): Promise<string> {
    const url = await this.withAddress(tabId, deadline, (tab) => this.#bridge.read('url', tab, deadline));
    this.record(tabId).url = url;
    return url;
  }

  async locationOf(tabId: string, deadline: Deadline): Promise<TabLocation> {
    const ask = () => this.withAddress(tabId, deadline, (tab) => this.#bridge.read('location', tab, deadline));
    const location = this.#records.get(tabId)?.location ?? toLocation(await ask());
    this.record(tabId).location = location;
    return location;
  }

  async activeTabId(deadline: Deadline): Promise<string | undefined> {
    const except = await this.#agentWindow.id();
    const window = await this.#bridge.read('frontWindow', { except }, deadline);
    if (!window) await this.personsWindow(deadline);
    if (window?.activeTabId) this.place({ tabId: window.activeTabId, windowId: window.id });
    return window?.activeTabId;
  }

  async list(deadline: Deadline): Promise<Listing> {
    const knownBefore = [...this.#records.keys()];
    const sidebar = await this.#bridge.read('sidebar', {}, deadline);
    if (sidebar.windows.length === 0) throw noWindow();
    const windows = (await this.#rank(sidebar.windows)).map((window) => ({
      ...window,
      positions: new Map(window.tabIds.map((id, index) => [id, index + 1])),
    }));
    const tabs = sidebar.tabs.flatMap((tab): TabRow[] => {
      const listing = windows.filter(({ positions }) => positions.has(tab.id));
      const [window] = this.#byLikelihood(tab.id, listing);
      if (!window) return [];
      const isActive = window.activeTabId === tab.id;
      this.place({ tabId: tab.id, windowId: window.id });
      const position = { windowId: window.id, windowIndex: window.index, tabIndex: window.positions.get(tab.id) ?? 0 };
      return [{ ...this.#note(tab), space: tab.space, ...position, isActive }];
    });
    const listed = new Set(tabs.map((tab) => tab.id));
    for (const id of knownBefore) if (sidebar.isComplete && !listed.has(id)) this.#records.delete(id);
    return { tabs, isComplete: sidebar.isComplete };
  }

  #note({ id, title, url, location }: SidebarTab): TabInfo {
    const known = { url, location: toLocation(location) };
    Object.assign(this.record(id), known);
    return { id, title, ...known };
  }

  async #rank<W extends WindowState>(windows: W[]): Promise<W[]> {
    this.#onlyWindowId = windows.length === 1 ? windows[0]?.id : undefined;
    const dedicatedId = await this.#agentWindow.id();
    const rank = ({ id, visible }: W) => (id === dedicatedId ? 2 : Number(!visible));
    return windows.toSorted((one, other) => rank(one) - rank(other));
  }

  /** Selecting a tab moves its page to that window; otherwise it stays where it was last known. */
  #byLikelihood<W extends WindowState>(tabId: string, windows: W[]): W[] {
    const lastKnown = this.#records.get(tabId)?.windowId;
    const score = ({ id, activeTabId }: W) => 2 * Number(activeTabId === tabId) + Number(id === lastKnown);
    return windows.toSorted((one, other) => score(other) - score(one));
  }
}
