import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import type { DownloadReport, TabActivity } from '../capabilities.ts';
import type { DevToolsEvents } from './events.ts';

const MAX_POPUP_WAIT_MS = 1_000;
const MAX_DOWNLOAD_WAIT_MS = 5_000;

/** Compares a tab's counters with what they were when this was made. */
export class DevToolsActivity implements TabActivity {
  readonly #startedAt = Date.now();
  readonly #before;
  readonly #refusalsBefore;

  constructor(private readonly events: DevToolsEvents) {
    this.#before = { ...events.state, requests: events.network.count };
    this.#refusalsBefore = { ...this.#guard?.refusals };
  }

  get #guard() {
    return this.events.browser.networkGuard?.find(this.events.targetId);
  }

  get refusal(): string | undefined {
    const { ofTab, ofPage } = this.#guard?.refusals ?? {};
    if (ofTab !== this.#refusalsBefore.ofTab) return ofTab?.reason;
    // What a new page does with its frames is no longer the doing of the call that led there.
    return ofPage !== this.#refusalsBefore.ofPage && !this.hasCommitted ? ofPage?.reason : undefined;
  }

  get navigationRequests(): number {
    return this.events.state.navigationRequests - this.#before.navigationRequests;
  }

  get hasCommitted(): boolean {
    return this.events.state.commits > this.#before.commits;
  }

  get hasMovedInDocument(): boolean {
    return this.events.state.movesInDocument > this.#before.movesInDocument;
  }

  get isBusy(): boolean {
    const { state, network } = this.events;
    if (this.events.blockingError()) return false;
    const isNavigating = state.pendingUrl !== undefined || (this.hasCommitted && state.isLoading);
    return isNavigating || this.#guard?.awaitsFrameRequest || network.isBusySince(this.#before.requests);
  }

  async openedTarget(deadline: Deadline): Promise<string | undefined> {
    const { state, browser, targetId } = this.events;
    if (state.popups === this.#before.popups) return undefined;
    const wait = deadline.within(MAX_POPUP_WAIT_MS);
    const target = await wait.poll(async () => {
      const opened = browser.newTargets.filter(({ seenAt }) => seenAt >= this.#startedAt);
      const byOpener = opened.find(({ openerId }) => openerId === targetId);
      // A middle click gives its tab no opener. If two such tabs have the address, one is the person's.
      const byUrl = opened.filter(({ url, openerId }) => !openerId && url !== '' && url === state.popupUrl);
      return byOpener ?? (byUrl.length === 1 ? byUrl[0] : undefined);
    });
    if (!target || !this.#guard) return target?.targetId;
    // The guard closes a tab whose first page it refuses.
    const guardOfPopup = () => browser.networkGuard?.find(target.targetId);
    await wait.until(() => this.refusal || guardOfPopup()?.hasLoadedPage);
    return this.refusal && !guardOfPopup()?.hasLoadedPage ? undefined : target.targetId;
  }

  async download(startsWithinMs: number, deadline: Deadline, frameId?: string): Promise<DownloadReport | undefined> {
    const { downloads } = this.events.browser;
    const frameIds = [this.events.targetId, frameId];
    const find = async () =>
      downloads.recent.find((each) => each.startedAt >= this.#startedAt && frameIds.includes(each.frameId));
    const download = await deadline.within(startsWithinMs).poll(find);
    if (!download) return undefined;
    const path = await deadline.race(downloads.moveToOurFolder(download), MAX_DOWNLOAD_WAIT_MS);
    if (path === TIMED_OUT) return { name: download.name, state: 'in progress' };
    return path ? { path } : { name: download.name, state: 'failed' };
  }
}
