import { ADD_DEVTOOLS, ignore, tolerate } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { requireCapability } from '../../drivers/capabilities.ts';
import { askToLeave, pageStayed } from '../../tab/leaving.ts';
import {
  type LoadWait,
  type NavigationResult,
  NavigationStart,
  navigate,
  readLoadState,
  waitForAddress,
} from '../../tab/navigation.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { withTab } from '../targeting.ts';
import type { DialogArgs } from './dialog-answer.ts';

export const DIALOG_NOTE = 'A dialog is holding the page. Call handle_dialog.';
const STILL_LOADING_NOTE = 'The page is still loading. Call wait_for_load, or stop_loading to use it as it is.';
export const UNSEEN_DOWNLOAD_NOTE =
  'The address gave no page, so it is most likely a download, or else an empty response. Do not repeat the call: the ' +
  `file would be in the browser's downloads, which cannot be followed. ${ADD_DEVTOOLS}`;
const EMPTY_TAB_NOTE = 'The empty tab that was opened for it could not be closed.';

export function loadWaitOf(args: { wait_until_loaded: boolean; timeout_ms: number }): LoadWait {
  return { untilLoaded: args.wait_until_loaded, timeoutMs: args.timeout_ms };
}

/** The keys that every navigation ends with. */
export function loadReport({ outcome, now, dialog, noReply, download }: NavigationResult, load: LoadWait) {
  if (outcome === 'download') {
    return download ? { loaded: false, download } : { loaded: false, verified: false, note: UNSEEN_DOWNLOAD_NOTE };
  }
  // Until the tab has moved, what answers is the old page.
  const page = outcome === 'pending' ? undefined : now;
  const loaded = page?.ready === 'complete';
  const whyNoPage = dialog ? DIALOG_NOTE : noReply;
  const note = whyNoPage ?? (load.untilLoaded && !loaded ? STILL_LOADING_NOTE : undefined);
  const verified = outcome === 'pending' ? false : undefined;
  return { loaded, ready: page?.ready ?? 'loading', status: page?.status, dialog, verified, note };
}

/**
 * Notes where the tab is, and has `go` send it elsewhere. A tab of ours may leave a page that the rules refuse.
 * `dialog` answers the page's question whether to leave.
 */
export async function leavePage(
  { session }: Call,
  tab: Tab,
  { dialog, url, delta }: DialogArgs & { url?: string; delta?: number },
  go: (start: NavigationStart) => Promise<NavigationResult>,
): Promise<NavigationResult> {
  const isOurs = session.tabs.has(tab.id);
  if (!isOurs && (tab.rules.origins || tab.page?.url.startsWith('file:'))) await tab.checkAddress();
  const { dialogs } = tab.link;
  const accept = dialog === 'accept';
  if (!dialogs) return go(new NavigationStart(tab, await askToLeave(tab, { url, delta, accept })));

  const state = await readLoadState(tab, { ignoresRules: true }).catch(tolerate('outcome_unknown', 'unsupported'));
  const stopAnswering = tab.notices.answerDialogs(dialogs, dialog && { accept }, 'beforeunload');
  return go(new NavigationStart(tab, state)).finally(() => {
    stopAnswering?.();
    if (tab.notices.dialogs.some(({ answer }) => answer === 'dismissed')) throw pageStayed();
  });
}

interface NewTabRequest {
  url: string;
  space?: string;
  activate?: boolean;
  /** The tab is for this call alone, and does not become the session's current one. */
  isPrivate?: boolean;
  load: LoadWait;
}

async function closeEmptyTab(call: Call, id: string): Promise<boolean> {
  const { session, deadline } = call;
  if (!(await session.host.driver.closeTab(id, deadline).then(() => true, ignore))) return false;
  await session.forgetTabs([id]);
  call.newTabId = undefined;
  return true;
}

/** Opens a tab of the session's own and runs `work` in it once it has arrived. A download leaves no tab. */
export async function openTab<Value extends object>(
  call: Call,
  { url, space, activate = false, isPrivate, load }: NewTabRequest,
  work: (tab: Tab, arrival: NavigationResult) => Promise<Value>,
) {
  const { session, deadline } = call;
  if (space !== undefined) requireCapability(session.host.driver, 'spaces');
  const context = session.isIsolated ? session.id : undefined;
  const onCreated = (tabId: string) => session.tabs.add(tabId, isPrivate);
  const opened = await session.host.driver.openTab({ url, space, activate, context, onCreated }, deadline);
  call.newTabId = opened.tabId;
  call.raised = opened.raised;
  let isDownload = false;
  const result = await withTab(call, opened.tabId, 'hold', async (tab) => {
    const arrival = opened.isBlank ? await navigate(tab, url, load) : await waitForAddress(tab, { url }, load);
    isDownload = arrival.outcome === 'download';
    return { openedIn: opened.openedIn, restoredUserTab: opened.restoredUserTab, ...(await work(tab, arrival)) };
  });
  if (!isDownload) return result;
  if (await closeEmptyTab(call, opened.tabId)) return { ...result, tab: null };
  return { ...result, note: joinNotes((result as { note?: string }).note, EMPTY_TAB_NOTE) };
}
