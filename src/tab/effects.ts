import { TIMED_OUT } from '../core/deadline.ts';
import type { DevToolsTab } from '../drivers/devtools/tab.ts';
import { waitForLoadStart } from './navigation.ts';
import type { Tab } from './tab.ts';

/** After a response, the page needs a moment to show it or to ask for the next. */
const AFTER_RESPONSE_MS = 25;
const MAX_POPUP_WAIT_MS = 1_000;
const MAX_DOWNLOAD_WAIT_MS = 5_000;

export interface DownloadReport {
  path?: string;
  name?: string;
  state?: 'in progress' | 'failed';
}

/** What the browser, as opposed to the page, sees follow from an action. */
export class Effects {
  readonly #devtools: DevToolsTab | undefined;
  readonly #startedAt = Date.now();
  readonly #marks: { requests: number; popups: number };
  readonly #commits: number;
  #departures: number;
  #hasAwaitedStart = false;
  sawRequest = false;

  constructor(private readonly tab: Tab) {
    this.#devtools = tab.link.devtools;
    this.#marks = { requests: this.#devtools?.network.count ?? 0, popups: this.#devtools?.state.popups ?? 0 };
    this.#departures = this.#devtools?.state.departures ?? 0;
    this.#commits = this.#devtools?.state.commits ?? 0;
  }

  get isBusy(): boolean {
    if (!this.#devtools || this.#devtools.blockingError()) return false;
    const { state, network } = this.#devtools;
    const isLoadingAnew = state.pendingUrl !== undefined || (state.commits > this.#commits && state.isLoading);
    return isLoadingAnew || network.isBusySince(this.#marks.requests);
  }

  get hasNewActivity(): boolean {
    return this.isBusy || (this.#devtools?.state.departures ?? 0) > this.#departures;
  }

  /** Waits out what is in flight, and says whether that has ended. */
  async awaitQuiet(limitMs: number, isLeaving: boolean): Promise<boolean> {
    const { tab } = this;
    const wait = tab.deadline.within(limitMs);
    const departures = this.#devtools?.state.departures ?? 0;
    const hasSetOff = departures > this.#departures || (isLeaving && !this.#hasAwaitedStart);
    const hasArrived = (this.#devtools?.state.commits ?? 0) > this.#commits;
    this.#departures = departures;
    if (hasSetOff && !hasArrived) {
      this.#hasAwaitedStart = true;
      await waitForLoadStart(tab, wait);
    }
    if (!this.#devtools) {
      if (!isLeaving) return true;
      return (await wait.poll(async () => !(await tab.isLoading()) || undefined)) ?? false;
    }
    while (this.isBusy) {
      this.sawRequest = true;
      if (!(await wait.poll(async () => !this.isBusy || undefined, tab.nextEvent))) return false;
      if (this.#devtools.state.commits === this.#commits) await wait.sleep(AFTER_RESPONSE_MS);
    }
    return true;
  }

  /** The tab that the page opened, if it set out to open one. */
  async newTabId(): Promise<string | undefined> {
    const devtools = this.#devtools;
    if (!devtools || devtools.state.popups === this.#marks.popups) return undefined;
    const isNew = ({ seenAt }: { seenAt: number }) => seenAt >= this.#startedAt;
    const target = await this.tab.deadline.within(MAX_POPUP_WAIT_MS).poll(async () => {
      const fresh = devtools.browser.newTargets.filter(isNew);
      const isAskedFor = ({ url }: { url: string }) => url !== '' && url === devtools.state.popupUrl;
      return fresh.find(({ openerId }) => openerId === devtools.targetId) ?? fresh.find(isAskedFor);
    });
    return target && this.tab.driver.tabIdOfTarget(target.targetId, this.tab.deadline);
  }

  async download(isExpected: boolean, frameId?: string): Promise<DownloadReport | undefined> {
    const devtools = this.#devtools;
    if (!devtools) return undefined;
    const { downloads } = devtools.browser;
    const isOurs = (id: string) => id === devtools.targetId || id === frameId;
    const look = async () => downloads.recent.find((each) => each.startedAt >= this.#startedAt && isOurs(each.frameId));
    const wasDiverted = devtools.state.failure === 'net::ERR_ABORTED' && this.sawRequest;
    const download = await this.tab.deadline.within(isExpected ? MAX_POPUP_WAIT_MS : wasDiverted ? 200 : 0).poll(look);
    if (!download) return undefined;
    const path = await this.tab.deadline.race(downloads.collect(download), MAX_DOWNLOAD_WAIT_MS);
    if (path === TIMED_OUT) return { name: download.name, state: 'in progress' };
    return path ? { path } : { name: download.name, state: 'failed' };
  }
}
