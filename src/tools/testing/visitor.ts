import { Deadline } from '../../core/deadline.ts';
import { hasCode, tolerate } from '../../core/errors.ts';
import { type NavigationResult, navigate } from '../../tab/navigation.ts';
import type { Tab } from '../../tab/tab.ts';
import { admitAddress } from '../browser/address.ts';
import { leavePage, openTab } from '../browser/opening.ts';
import type { Call } from '../call.ts';
import { withTab } from '../targeting.ts';

const CLOSE_MS = 3_000;

/** A failure of one page, as opposed to one of the browser or of the call. */
export function isAboutOnePage(error: unknown): boolean {
  return hasCode(error, 'navigation_failed', 'blocked', 'tab_loading', 'tab_unresponsive', 'dialog_open', 'timed_out');
}

/** Visits pages one after another in a tab of its own, and leaves the session's tabs as they were. */
export class Visitor {
  readonly #call: Call;
  readonly #currentBefore: string | undefined;

  constructor(call: Call, firstUrl: string) {
    call.subject = { url: firstUrl };
    // A copy, so that the visits do not count as something that the session did.
    this.#call = { ...call };
    this.#currentBefore = call.session.tabs.currentId;
  }

  async visit<Value>(
    address: string,
    timeoutMs: number,
    read: (tab: Tab, arrival: NavigationResult, call: Call) => Promise<Value>,
  ) {
    const call = this.#call;
    const url = await admitAddress(call.session.host, address);
    const load = { untilLoaded: true, timeoutMs };
    const look = async (tab: Tab, arrival: NavigationResult) => {
      if (arrival.dialog) await tab.link.dialogs?.answer(arrival.dialog, { accept: false });
      else if (arrival.now?.ready !== 'complete') await tab.link.stop(tab.deadline);
      return { value: await read(tab, arrival, call) };
    };
    const lookInNewTab = async () => (await openTab(call, { url, load }, look)).value;
    if (call.newTabId === undefined) return lookInNewTab();
    const navigateAndLook = async (tab: Tab) => {
      const leaving = leavePage(call, tab, { url, dialog: 'accept' }, (start) => navigate(tab, url, load, start));
      const arrival = await leaving.catch(tolerate('unsupported'));
      return { seen: arrival && (await look(tab, arrival)) };
    };
    const { seen } = await withTab(call, call.newTabId, 'hold', navigateAndLook);
    if (seen) return seen.value;
    // Some browsers cannot send a tab on from a page that runs no script.
    await this.close();
    return lookInNewTab();
  }

  /** Closes the tab, even if the call was cancelled. */
  async close(): Promise<void> {
    const { session, newTabId } = this.#call;
    if (newTabId === undefined) return;
    try {
      await session.host.driver.closeTab(newTabId, new Deadline(CLOSE_MS)).catch(tolerate('tab_not_found'));
      await session.forgetTabs([newTabId]);
    } catch (error) {
      // A tab that the browser cannot be sure of closing stays the session's, and costs the visits nothing.
      tolerate('unsupported')(error);
    }
    if (this.#currentBefore) await session.tabs.makeCurrent(this.#currentBefore);
  }
}
