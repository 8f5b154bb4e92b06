import { ToolError } from '../core/errors.ts';
import type { DownloadReport, TabActivity } from '../drivers/capabilities.ts';
import { isStillLoading } from './early-shims.ts';
import { waitForLoadStart } from './navigation.ts';
import type { Tab } from './tab.ts';

/** After a response, the page needs a moment to show it or to make its next request. */
export const AFTER_RESPONSE_MS = 25;
const DOWNLOAD_STARTS_MS = { expected: 1_000, possible: 200 };

/** The effects of an action that the browser can see and the page cannot: requests, navigations, tabs and downloads. */
export class Effects {
  readonly #activity: TabActivity | undefined;
  #navigationRequestsSeen = 0;
  #hasWaitedForLoadStart = false;
  #hasSeenRequest = false;

  constructor(private readonly tab: Tab) {
    this.#activity = tab.link.events?.watch();
  }

  /** Something is in flight, or the page has asked for a navigation since `waitUntilIdle` last looked. */
  get hasNewActivity(): boolean {
    const { isBusy = false, navigationRequests = 0 } = this.#activity ?? {};
    return isBusy || navigationRequests > this.#navigationRequestsSeen;
  }

  /** Waits for what is in flight, and gives false if the time ran out first. `isLeaving` is what the page expects. */
  async waitUntilIdle(limitMs: number, isLeaving: boolean): Promise<boolean> {
    const { tab } = this;
    const activity = this.#activity;
    const wait = tab.deadline.within(limitMs);
    const requests = activity?.navigationRequests ?? 0;
    const isAboutToLoad = requests > this.#navigationRequestsSeen || (isLeaving && !this.#hasWaitedForLoadStart);
    this.#navigationRequestsSeen = requests;
    if (isAboutToLoad && !activity?.hasCommitted) {
      this.#hasWaitedForLoadStart = true;
      await waitForLoadStart(tab, wait);
    }
    if (!activity) return !isLeaving || wait.until(async () => !(await isStillLoading(tab)));
    while (activity.isBusy) {
      this.#hasSeenRequest = true;
      if (!(await wait.until(() => !activity.isBusy, tab.nextEvent))) return false;
      if (!activity.hasCommitted) await wait.sleep(AFTER_RESPONSE_MS);
    }
    return true;
  }

  throwIfRefused(): void {
    const refusal = this.#activity?.refusal;
    if (refusal) throw new ToolError('blocked', `The page was kept from going there: ${refusal}`);
  }

  /** The tab that the page opened, if it tried to open one. */
  async newTabId(): Promise<string | undefined> {
    const { driver, deadline } = this.tab;
    const targetId = await this.#activity?.openedTarget(deadline);
    return targetId && driver.tabIdOfTarget(targetId, deadline);
  }

  async download(isExpected: boolean, frameId?: string): Promise<DownloadReport | undefined> {
    // A navigation that turns into a download is reported as aborted.
    const isPossible = this.#hasSeenRequest && this.tab.link.events?.state.failure === 'net::ERR_ABORTED';
    const unexpectedMs = isPossible ? DOWNLOAD_STARTS_MS.possible : 0;
    const startsWithinMs = isExpected ? DOWNLOAD_STARTS_MS.expected : unexpectedMs;
    return this.#activity?.download(startsWithinMs, this.tab.deadline, frameId);
  }
}
