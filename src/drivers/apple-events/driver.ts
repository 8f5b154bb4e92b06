import type { Deadline } from '../../core/deadline.ts';
import type { Settings } from '../../core/settings.ts';
import type { Driver, DriverStatus, OpenedTab, OpenRequest, TabLink } from '../driver.ts';
import { captureWindow } from './capture.ts';
import { type Arc, createArc } from './context.ts';
import { ArcDevTools } from './devtools.ts';
import type { Dialect } from './dialect.ts';
import { AppleEventLink } from './link.ts';
import { ensureRunning, openLittleArc, openTab } from './open.ts';
import { focusSpace, listSpaces } from './spaces.ts';
import { readStatus } from './status.ts';
import { closeTab, selectTab } from './tabs.ts';

/** Arc on macOS, through Apple Events, with DevTools on top where a port is given. See docs/arc.md. */
export class AppleEventsDriver implements Driver {
  readonly name: Dialect['name'];
  readonly isolatesSessions = false;
  readonly logsFromStart = false;
  readonly spaces: Driver['spaces'] = {
    list: (deadline) => listSpaces(this.#arc, deadline),
    focus: (name, deadline) => focusSpace(this.#arc, name, deadline),
  };
  readonly littleArc: Driver['littleArc'] = { open: (url, deadline) => openLittleArc(this.#arc, url, deadline) };
  readonly #arc: Arc;
  readonly #devtools?: ArcDevTools;

  constructor(dialect: Dialect, settings: Settings) {
    this.name = dialect.name;
    this.#arc = createArc(settings);
    this.#devtools = settings.cdpUrl ? new ArcDevTools(this.#arc, settings.cdpUrl) : undefined;
  }

  async status(deadline: Deadline): Promise<DriverStatus> {
    const status = await readStatus(this.#arc, deadline);
    return this.#devtools ? { ...status, devtools: await this.#devtools.status(!status.problem, deadline) } : status;
  }

  listTabs(deadline: Deadline) {
    return this.#arc.registry.list(deadline);
  }

  describeTab(tabId: string, deadline: Deadline) {
    return this.#arc.registry.describe(tabId, deadline);
  }

  locationOf(tabId: string, deadline: Deadline) {
    return this.#arc.registry.locationOf(tabId, deadline);
  }

  activeTabId(deadline: Deadline) {
    return this.#arc.registry.activeTabId(deadline);
  }

  async openTab(request: OpenRequest, deadline: Deadline): Promise<OpenedTab> {
    await ensureRunning(this.#arc, deadline);
    const blankUrl = await this.#devtools?.blankUrl(deadline);
    const opened = await openTab(this.#arc, { ...request, url: blankUrl ?? request.url }, deadline);
    if (!blankUrl) return { ...opened, isBlank: false };
    if (await this.#devtools?.adoptBlank(opened.tabId, blankUrl, deadline)) return { ...opened, isBlank: true };
    await new AppleEventLink(this.#arc, opened.tabId, true).navigate(request.url, deadline);
    return { ...opened, isBlank: false };
  }

  async closeTab(tabId: string, deadline: Deadline): Promise<void> {
    await closeTab(this.#arc, tabId, deadline);
    this.#devtools?.forget(tabId);
  }

  selectTab(tabId: string, raise: boolean, deadline: Deadline) {
    return selectTab(this.#arc, tabId, raise, deadline);
  }

  async connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<TabLink> {
    this.#arc.registry.record(tabId).isOurs ||= isOurs;
    return (await this.#devtools?.connect(tabId, isOurs, deadline)) ?? new AppleEventLink(this.#arc, tabId, isOurs);
  }

  async tabIdOfTarget(targetId: string, deadline: Deadline) {
    return this.#devtools?.tabIdOfTarget(targetId, deadline);
  }

  captureWindow(tabId: string, deadline: Deadline) {
    return captureWindow(this.#arc, tabId, deadline);
  }

  async close(): Promise<void> {
    await Promise.all([this.#arc.bridge.pool.close(), this.#devtools?.close()]);
  }
}
