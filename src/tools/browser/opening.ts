import { tolerate } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { NavigationStart } from '../../tab/departure.ts';
import {
  type LoadWait,
  type NavigationResult,
  navigationFailure,
  readLoadState,
  waitForNavigation,
} from '../../tab/navigation.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { withTab } from '../targeting.ts';

export function loadWaitOf(args: { wait_until_loaded: boolean; timeout_ms: number }): LoadWait {
  return { untilLoaded: args.wait_until_loaded, timeoutMs: args.timeout_ms };
}

/** The keys that every navigation ends with. */
export function loadReport({ now, dialog, silence }: NavigationResult, load: LoadWait) {
  const loaded = now?.ready === 'complete';
  const note = joinNotes(
    dialog && 'A dialog is holding the page. Call handle_dialog.',
    silence,
    !loaded &&
      !dialog &&
      !silence &&
      load.untilLoaded &&
      'The page is still loading. Call wait_for_load, or stop_loading to use it as it is.',
  );
  return { loaded, ready: now?.ready ?? 'loading', status: now?.status, dialog, note };
}

/** Where the tab is before it is sent elsewhere. A tab of ours can be led away from a page that the rules refuse. */
export async function beginNavigation({ session }: Call, tab: Tab): Promise<NavigationStart> {
  const isOurs = session.tabs.has(tab.id);
  if (!isOurs && (tab.rules.origins || tab.page?.url.startsWith('file:'))) await tab.checkAddress();
  // A sleeping tab would keep the question waiting for seconds.
  if (tab.link.mayBeAsleep) return new NavigationStart(tab);
  return new NavigationStart(tab, await readLoadState(tab, { ignoresRules: true }).catch(tolerate('outcome_unknown')));
}

export async function navigate(
  call: Call,
  tab: Tab,
  url: string,
  load: LoadWait,
  isBlank = false,
): Promise<NavigationResult> {
  const { devtools } = tab.link;
  if (isBlank) await devtools?.prepareForFirstPage(tab.deadline);
  const from = isBlank ? new NavigationStart(tab) : await beginNavigation(call, tab);
  await tab.link.navigate(url, tab.deadline);
  const arrival = await waitForNavigation(tab, { from, url }, load);

  const isAlreadyThere = arrival.now?.url === url && (url.includes('#') || isBlank);
  if (arrival.outcome === 'stayed' && !isAlreadyThere) {
    const reason = devtools?.state.failure ?? 'the tab did not move';
    throw navigationFailure(
      url,
      /ABORTED|not move/.test(reason) ? `${reason} (it may be a download, or an empty answer)` : reason,
    );
  }
  return arrival;
}

export interface NewTabRequest {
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
  const context = session.isIsolated ? session.id : undefined;
  const onCreated = (tabId: string) => session.tabs.add(tabId);
  const opened = await session.host.driver.openTab({ url, space, activate, context, onCreated }, deadline);
  call.newTabId = opened.tabId;
  return withTab(call, opened.tabId, 'hold', async (tab) => {
    const arrival = opened.isBlank
      ? await navigate(call, tab, url, load, true)
      : await waitForNavigation(tab, {}, load);
    return { openedIn: opened.openedIn, restoredUserTab: opened.restoredUserTab, ...(await work(tab, arrival)) };
  });
}
