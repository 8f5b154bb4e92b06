import { tolerate } from '../../core/errors.ts';
import { requireCapability } from '../../drivers/capabilities.ts';
import {
  type LoadWait,
  type NavigationResult,
  NavigationStart,
  navigate,
  readLoadState,
  waitForNavigation,
} from '../../tab/navigation.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { withTab } from '../targeting.ts';

export const DIALOG_NOTE = 'A dialog is holding the page. Call handle_dialog.';
const STILL_LOADING_NOTE = 'The page is still loading. Call wait_for_load, or stop_loading to use it as it is.';

export function loadWaitOf(args: { wait_until_loaded: boolean; timeout_ms: number }): LoadWait {
  return { untilLoaded: args.wait_until_loaded, timeoutMs: args.timeout_ms };
}

/** The keys that every navigation ends with. */
export function loadReport({ now, dialog, noReply }: NavigationResult, load: LoadWait) {
  const loaded = now?.ready === 'complete';
  const obstacle = dialog ? DIALOG_NOTE : noReply;
  const note = obstacle ?? (load.untilLoaded && !loaded ? STILL_LOADING_NOTE : undefined);
  return { loaded, ready: now?.ready ?? 'loading', status: now?.status, dialog, note };
}

/** Notes where the tab is before it navigates. A tab of ours may leave a page that the rules refuse. */
export async function beginNavigation({ session }: Call, tab: Tab): Promise<NavigationStart> {
  const isOurs = session.tabs.has(tab.id);
  if (!isOurs && (tab.rules.origins || tab.page?.url.startsWith('file:'))) await tab.checkAddress();
  // A sleeping tab would take seconds not to answer.
  if (tab.link.mayBeAsleep) return new NavigationStart(tab);
  return new NavigationStart(
    tab,
    await readLoadState(tab, { ignoresRules: true }).catch(tolerate('outcome_unknown', 'unsupported')),
  );
}

interface NewTabRequest {
  url: string;
  space?: string;
  activate?: boolean;
  load: LoadWait;
}

/** Opens a tab of the session's own and runs `work` in it once it has arrived. */
export async function openTab<Value extends object>(
  call: Call,
  { url, space, activate = false, load }: NewTabRequest,
  work: (tab: Tab, arrival: NavigationResult) => Promise<Value>,
) {
  const { session, deadline } = call;
  if (space !== undefined) requireCapability(session.host.driver, 'spaces');
  const context = session.isIsolated ? session.id : undefined;
  const onCreated = (tabId: string) => session.tabs.add(tabId);
  const opened = await session.host.driver.openTab({ url, space, activate, context, onCreated }, deadline);
  call.newTabId = opened.tabId;
  call.raised = opened.raised;
  return withTab(call, opened.tabId, 'hold', async (tab) => {
    const arrival = opened.isBlank ? await navigate(tab, url, load) : await waitForNavigation(tab, { url }, load);
    return { openedIn: opened.openedIn, restoredUserTab: opened.restoredUserTab, ...(await work(tab, arrival)) };
  });
}
