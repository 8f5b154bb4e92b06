import { join } from 'node:path';
import type { Deadline } from '../../../core/deadline.ts';
import type { Settings } from '../../../core/settings.ts';
import type { Listing, OpenedTab, OpenRequest, TabInfo, TabLink, TabLocation } from '../../driver.ts';
import { captureShownTab } from '../capture.ts';
import { createContext, type DriverContext } from '../context.ts';
import type { Dialect } from '../dialect.ts';
import { AppleEventsDriver } from '../driver.ts';
import { ifAppQuit, selectionNotConfirmed } from '../errors.ts';
import { ensureRunning } from '../open.ts';
import { waitUntilIdle } from '../person.ts';
import { bringToFront, CONFIRMATION_MS } from '../selection.ts';
import { changeByPosition } from './by-position.ts';
import { closeTab } from './close.ts';
import { isAt, type Row, TAB_STARTS_MS, type TabRecord } from './evidence.ts';
import { SafariLink } from './link.ts';
import { makeTab, windowForNewTab } from './open.ts';
import { Records } from './records.ts';
import { SavedTabs } from './saved-tabs.ts';
import { Tabs } from './tabs.ts';

const MAX_SELECTIONS = 3;

/** Safari's tabs have positions and no ids, so this overrides each method of the general driver that names a tab. */
export class SafariDriver extends AppleEventsDriver {
  override readonly cannotShowOwnTabs = true;
  readonly #context: DriverContext;
  readonly #tabs: Tabs;

  constructor(dialect: Dialect, settings: Settings) {
    const context = createContext(dialect, settings);
    // Safari has no DevTools port.
    super(dialect, { ...settings, cdpUrl: undefined }, undefined, context);
    this.#context = context;
    this.#tabs = new Tabs(context.bridge, new Records(new SavedTabs(join(settings.stateDir, dialect.name, 'tabs'))));
  }

  override async listTabs(deadline: Deadline): Promise<Listing> {
    const { tabs: listed, isComplete } = await this.#tabs.list(deadline);
    const windowIds = [...new Set(listed.map(({ row }) => row.windowId))];
    const tabs = listed.map(({ row: { title, url, windowId, index, isActive }, record: { id } }) => {
      const position = { windowId, windowIndex: windowIds.indexOf(windowId) + 1, tabIndex: index + 1 };
      return { id, title, url, location: 'unpinned' as const, space: null, ...position, isActive };
    });
    return { tabs, isComplete };
  }

  override async describeTab(tabId: string, deadline: Deadline): Promise<TabInfo> {
    const { title, url } = await this.#tabs.describe(this.#tabs.records.get(tabId), deadline);
    return { id: tabId, title, url, location: 'unpinned' };
  }

  override async locationOf(): Promise<TabLocation> {
    return 'unpinned';
  }

  override async activeTabId(deadline: Deadline): Promise<string | undefined> {
    const [window] = await this.#context.registry.windows(deadline);
    return window && (await this.#tabs.shownIn(window.id, deadline))?.id;
  }

  override async openTab(request: OpenRequest, deadline: Deadline): Promise<OpenedTab> {
    const context = this.#context;
    const { bridge, agentWindow } = context;
    // Adding a tab takes nothing from the person, so only starting Safari and showing the tab wait for them.
    const isRunning = (await bridge.read('ping', {}, deadline).catch(ifAppQuit)) !== undefined;
    if (!isRunning || request.activate) await waitUntilIdle(context, deadline);
    await ensureRunning(context, deadline);
    const { windowId, raised: hasMadeWindow } = await windowForNewTab(context, deadline);
    const making = () => makeTab(bridge, this.#tabs, { ...request, windowId }, deadline);
    const { id } = await agentWindow.withLock(deadline, making);
    if (request.activate) await this.selectTab(id, true, deadline);
    const raised = !isRunning || request.activate || hasMadeWindow;
    return { tabId: id, openedIn: 'main window', restoredUserTab: false, isBlank: false, raised };
  }

  override closeTab(tabId: string, deadline: Deadline): Promise<void> {
    return closeTab(this.#context, this.#tabs, this.#tabs.records.get(tabId), deadline);
  }

  override async selectTab(tabId: string, raise: boolean, deadline: Deadline) {
    const { bridge } = this.#context;
    const record = this.#tabs.records.get(tabId);
    await waitUntilIdle(this.#context, deadline);
    const { windowId } = await this.#select(record, deadline);
    if (raise) await bringToFront(bridge, windowId, deadline);
    // Sources disagree on whether selecting a tab brings Safari to the front.
    return { isOutOfSight: (await bridge.read('topWindow', {}, deadline)) !== windowId, raised: true as const };
  }

  /** No script selects a tab. Another that has just taken its position loses nothing by being shown for a moment. */
  async #select(record: TabRecord, deadline: Deadline): Promise<Row> {
    const tabs = this.#tabs;
    for (let count = 0; count < MAX_SELECTIONS; count++) {
      const { kind, row: meant } = await changeByPosition(this.#context, tabs, record, { name: 'select' }, deadline);
      // A tab that was not loaded loads now, and that page is its own.
      if (kind === 'silent' && record.identity.kind === 'listed') record.identity.seenAt = Date.now() + TAB_STARTS_MS;
      const seen = await deadline.within(CONFIRMATION_MS).poll(async () => {
        const row = await tabs.describe(record, deadline);
        return row.isActive || !isAt(row, meant) ? row : undefined;
      });
      if (seen?.isActive) return seen;
      if (!seen) break;
    }
    throw selectionNotConfirmed(this.dialect);
  }

  override async connect(tabId: string): Promise<TabLink> {
    return new SafariLink(this.#context, this.#tabs, this.#tabs.records.get(tabId));
  }

  override async captureWindow(tabId: string, deadline: Deadline): Promise<Uint8Array> {
    const record = this.#tabs.records.get(tabId);
    const windowShowingIt = async () => {
      const { windowId, isActive } = (await this.#tabs.locate(record, deadline, { inFull: true })).row;
      return isActive && (await this.#context.bridge.read('isVisible', { windowId }, deadline)) ? windowId : undefined;
    };
    return captureShownTab(this.#context, windowShowingIt, deadline);
  }
}
