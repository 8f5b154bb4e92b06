import { Deadline } from '../../core/deadline.ts';
import { hasCode, ignore, tolerate } from '../../core/errors.ts';
import { type LoadWait, type NavigationResult, type NavigationStart, navigate, reload } from '../../tab/navigation.ts';
import type { Tab } from '../../tab/tab.ts';
import { admitAddress } from '../browser/address.ts';
import { startLog } from '../browser/observing.ts';
import { leavePage, openTab } from '../browser/opening.ts';
import type { Call } from '../call.ts';
import { withTab } from '../targeting.ts';
import { ApplicationWait, type Settling, watchFromStart } from './application-wait.ts';

const CLOSE_MS = 3_000;
/** What the wait for an application leaves of the call's time, to read the page. */
const READ_MS = 2_000;

/** A failure of one page, as opposed to one of the browser or of the call. */
export function isAboutOnePage(error: unknown): boolean {
  return hasCode(error, 'navigation_failed', 'blocked', 'tab_loading', 'tab_unresponsive', 'dialog_open', 'timed_out');
}

/** Closes the tab that a call opened for its own work, even if the call was cancelled. */
export async function closeNewTab({ session, newTabId }: Call): Promise<void> {
  if (newTabId === undefined) return;
  try {
    await session.host.driver.closeTab(newTabId, new Deadline(CLOSE_MS)).catch(tolerate('tab_not_found'));
    await session.forgetTabs([newTabId]);
  } catch (error) {
    // A tab that the browser cannot be sure of closing stays the session's, and costs the work nothing.
    tolerate('unsupported')(error);
  }
}

/** Whether going from one address to the other would keep the document, and with it the first one's faults. */
function keepsDocument(from: string, to: string): boolean {
  return to.includes('#') && from.split('#')[0] === to.split('#')[0];
}

interface Limits {
  loadMs: number;
  /** Asked once the document has loaded. */
  applicationMs(): number;
}

export type Visit = NavigationResult & Settling;

/** Visits pages one after another in a tab of its own, and leaves the session's tabs as they were. */
export class Visitor {
  readonly #call: Call;
  readonly #applicationWait = new ApplicationWait();
  #preparedTabId: string | undefined;

  constructor(call: Call, firstUrl: string) {
    call.subject = { url: firstUrl };
    const onTab = async (tab: Tab, ownCall: Call) => {
      await call.caller.onTab?.(tab, ownCall);
      await this.#prepare(tab);
    };
    // A copy, so that the visits do not count as something that the session did.
    this.#call = { ...call, caller: { ...call.caller, onTab } };
  }

  async #prepare(tab: Tab): Promise<void> {
    if (this.#preparedTabId === tab.id) return;
    this.#preparedTabId = tab.id;
    // Without events, this gets the recorder into each document as soon as it answers.
    await (tab.link.events ? watchFromStart(tab) : startLog(tab, this.#call));
  }

  /** Gives nothing if the tab cannot be sent there. Some browsers cannot leave a page that runs no script. */
  async #go(tab: Tab, url: string, load: LoadWait): Promise<NavigationResult | undefined> {
    const leave = (go: (start: NavigationStart) => Promise<NavigationResult>) =>
      leavePage(this.#call, tab, { url, dialog: 'accept' }, go).catch(tolerate('unsupported'));
    if (!keepsDocument((await tab.info()).url, url)) return leave((start) => navigate(tab, url, load, start));
    const replacing = tab.mainFrame.call('replaceAddress', { url }, { failIfLoading: true });
    if ((await replacing.catch(ignore)) === undefined) return undefined;
    return leave((start) => reload(tab, start, load));
  }

  async #settle(tab: Tab, { dialog, now }: NavigationResult, limits: Limits): Promise<Settling> {
    if (!dialog && now?.ready !== 'complete') {
      await tab.link.stop(tab.deadline);
      return { unfinished: 'the document had not loaded' };
    }
    const { log } = await startLog(tab, this.#call);
    const maxWaitMs = Math.max(0, Math.min(limits.applicationMs(), tab.deadline.remainingMs - READ_MS));
    return this.#applicationWait.settle(tab, log, maxWaitMs);
  }

  async visit<Value>(address: string, limits: Limits, read: (tab: Tab, visit: Visit, call: Call) => Promise<Value>) {
    const call = this.#call;
    const url = await admitAddress(call.session.host, address);
    const load = { untilLoaded: true, timeoutMs: limits.loadMs };
    const look = async (tab: Tab, arrival: NavigationResult) => {
      const settling = await this.#settle(tab, arrival, limits);
      return { value: await read(tab, { ...arrival, ...settling }, call) };
    };
    const lookInNewTab = async () => (await openTab(call, { url, load, isPrivate: true }, look)).value;
    if (call.newTabId === undefined) return lookInNewTab();
    const goAndLook = async (tab: Tab) => {
      const arrival = await this.#go(tab, url, load);
      return { seen: arrival && (await look(tab, arrival)) };
    };
    const { seen } = await withTab(call, call.newTabId, 'hold', goAndLook);
    if (seen) return seen.value;
    await this.close();
    return lookInNewTab();
  }

  close(): Promise<void> {
    return closeNewTab(this.#call);
  }
}
