import type { Deadline } from '../../core/deadline.ts';
import { hasCode, ignore, toFailure, tolerate } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { Attachment } from '../chromium/attachment.ts';
import type { Driver, DriverStatus, OpenedTab, OpenRequest, TabLink } from '../driver.ts';
import { captureWindow } from './capture.ts';
import { createContext, type DriverContext } from './context.ts';
import { DevToolsPort } from './devtools-port.ts';
import type { Dialect } from './dialect.ts';
import { closeNotConfirmed } from './errors.ts';
import { AppleEventLink } from './link.ts';
import { ensureRunning, openTab } from './open.ts';
import { notify, waitUntilIdle } from './person.ts';
import { CONFIRMATION_MS, selectTab } from './selection.ts';

/** A caller asks for the status when something is wrong, so that does not wait out a permission prompt. */
const STATUS_MS = 3_000;

/** A Mac browser, driven through Apple Events, with DevTools on top where a port is given. */
export class AppleEventsDriver implements Driver {
  readonly name: string;
  readonly appName: string;
  readonly isolatesSessions = false;
  readonly logsFromStart = false;
  readonly cannotShowOwnTabs?: boolean;
  readonly spaces: Driver['spaces'];
  readonly littleArc: Driver['littleArc'];
  readonly #context: DriverContext;
  readonly #port?: DevToolsPort;

  constructor(
    readonly dialect: Dialect,
    settings: Settings,
    private readonly attachment = settings.cdpUrl ? new Attachment(settings) : undefined,
    context = createContext(dialect, settings),
  ) {
    const { spaces, openLittleArc } = dialect;
    this.name = dialect.name;
    this.appName = dialect.appName;
    this.cannotShowOwnTabs = dialect.cannotMakeWindows;
    this.spaces = spaces && { list: spaces.list.bind(spaces, context), focus: spaces.focus.bind(spaces, context) };
    this.littleArc = openLittleArc && { open: (url, deadline) => openLittleArc(context, url, deadline) };
    this.#context = context;
    this.#port = attachment && new DevToolsPort(context, attachment);
  }

  async status(deadline: Deadline): Promise<DriverStatus> {
    const { agentWindow, bridge } = this.#context;
    const { agentSpace, version, problem } = await this.#inspect(deadline);
    const sharing = agentSpace ? 'space' : 'shared-window';
    const status = {
      agentSpace,
      version,
      problem,
      isolation: agentWindow.isDedicated ? 'dedicated-window' : sharing,
      bridge: bridge.pool.mode,
      workerRestarts: bridge.pool.restarts,
    } as const;
    return this.#port ? { ...status, devtools: await this.#port.status(!problem, deadline) } : status;
  }

  async #inspect(deadline: Deadline): Promise<Pick<DriverStatus, 'agentSpace' | 'version' | 'problem'>> {
    const { dialect, bridge, registry } = this.#context;
    const wait = deadline.within(STATUS_MS);
    try {
      // A browser that can be given a window is usable without one.
      const window =
        dialect.tabsBelongToWindows && !dialect.cannotMakeWindows
          ? (await registry.windows(wait))[0]
          : await registry.personsWindow(wait);
      const place = window && (await dialect.spaces?.forNewTab(this.#context, window.id, undefined, wait));
      // `version` has only been seen to work from AppleScript.
      const version = await bridge
        .read('version', {}, wait)
        .catch(tolerate('browser_unavailable', 'internal', 'unsupported'));
      return { agentSpace: place?.space ?? null, version };
    } catch (error) {
      deadline.throwIfCancelled();
      return { agentSpace: null, problem: toFailure(error) };
    }
  }

  forgetRefusal(): void {
    this.attachment?.forgetRefusal();
  }

  listTabs(deadline: Deadline) {
    return this.#context.registry.list(deadline);
  }

  describeTab(tabId: string, deadline: Deadline) {
    return this.#context.registry.describe(tabId, deadline);
  }

  locationOf(tabId: string, deadline: Deadline) {
    return this.#context.registry.locationOf(tabId, deadline);
  }

  activeTabId(deadline: Deadline) {
    return this.#context.registry.activeTabId(deadline);
  }

  async openTab(request: OpenRequest, deadline: Deadline): Promise<OpenedTab> {
    await waitUntilIdle(this.#context, deadline);
    await ensureRunning(this.#context, deadline);
    const blankUrl = await this.#port?.blankUrl(deadline);
    // The person may have answered a prompt meanwhile, and gone back to their work.
    await waitUntilIdle(this.#context, deadline);
    const opening = openTab(this.#context, { ...request, url: blankUrl ?? request.url }, deadline);
    const opened = await opening.catch((error: unknown) => {
      throw hasCode(error, 'outcome_unknown', 'navigation_failed') ? error.with({ raised: true }) : error;
    });
    if (!blankUrl) return { ...opened, isBlank: false };
    if (await this.#port?.attachToBlankTab(opened.tabId, blankUrl, deadline)) return { ...opened, isBlank: true };
    await new AppleEventLink(this.#context, opened.tabId, true).setUrl(request.url, deadline);
    return { ...opened, isBlank: false };
  }

  async closeTab(tabId: string, deadline: Deadline): Promise<void> {
    const { dialect, bridge, registry } = this.#context;
    // If the request is not confirmed, looking for the tab settles the doubt.
    await registry
      .withAddress(tabId, deadline, (tab) => bridge.change('close', tab, deadline))
      .catch(tolerate('outcome_unknown'));
    const failureToRead = () => registry.urlOf(tabId, deadline).then(ignore, toFailure);
    const failure = await deadline.within(CONFIRMATION_MS).poll(failureToRead);
    if (failure?.code === 'tab_not_found') return;
    deadline.throwIfCancelled();
    throw closeNotConfirmed(dialect);
  }

  selectTab(tabId: string, raise: boolean, deadline: Deadline) {
    return selectTab(this.#context, tabId, raise, deadline);
  }

  notify(message: string, deadline: Deadline) {
    return notify(this.#context, message, deadline);
  }

  async connect(tabId: string, isOurs: boolean, deadline: Deadline): Promise<TabLink> {
    this.#context.registry.record(tabId).isOurs ||= isOurs;
    return (await this.#port?.connect(tabId, isOurs, deadline)) ?? new AppleEventLink(this.#context, tabId, isOurs);
  }

  async tabIdOfTarget(targetId: string, deadline: Deadline) {
    return this.#port?.tabIdOfTarget(targetId, deadline);
  }

  captureWindow(tabId: string, deadline: Deadline) {
    return captureWindow(this.#context, tabId, deadline);
  }

  async close(): Promise<void> {
    this.attachment?.close();
    await this.#context.bridge.pool.close();
  }
}
