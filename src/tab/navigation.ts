import { errorNameIn } from '../core/cause.ts';
import type { Deadline } from '../core/deadline.ts';
import type { Dialog } from '../core/dialogs.ts';
import { hasCode, ToolError, tolerate } from '../core/errors.ts';
import type { DownloadReport, TabActivity } from '../drivers/capabilities.ts';
import { outcomeUnknown } from '../drivers/errors.ts';
import type { PageState } from '../page/protocol.ts';
import type { Readiness } from '../page/reading/readiness.ts';
import { isStillLoading } from './early-shims.ts';
import { type CallOptions, valueIn } from './frame.ts';
import { loadLibrary } from './library.ts';
import type { Tab } from './tab.ts';

/** A tab can read as not loading just after it was told to load, and may never answer a script sent in that moment. */
const LOAD_STARTS_MS = 120;
/** Where there are no events, a tab that has not been loading for this long is taken not to be navigating. */
const NO_NAVIGATION_AFTER_MS = 1_200;
const DOWNLOAD_STARTS_MS = 1_000;
/** A page's clock is coarser than ours. */
const CLOCK_SLACK_MS = 5;

const MAY_BE_HELD =
  'The new page has not been seen. The old one may be asking whether to leave, which only the person can answer.';

export type LoadState = Readiness & PageState;

export interface LoadWait {
  untilLoaded: boolean;
  timeoutMs: number;
  /** An address that gives a file in place of a page is no failure. */
  allowsDownload?: boolean;
}

export interface NavigationResult {
  /** `stayed` is certain; `pending` means that the time ran out before the new page could be seen. */
  outcome: 'arrived' | 'stayed' | 'pending' | 'download';
  /** Missing from a download that could only be inferred. */
  download?: DownloadReport;
  now?: LoadState;
  dialog?: Dialog;
  /** Why a tab that is not loading did not answer. */
  noReply?: string;
}

interface PendingNavigation {
  /** A new tab has none, and whatever it shows is its destination. */
  from?: NavigationStart;
  url?: string;
  isInHistory?: boolean;
}

/** Where a tab was just before a navigation. Comparing with it later proves that the tab has moved. */
export class NavigationStart {
  readonly activity: TabActivity | undefined;
  readonly #time = Date.now();

  /** `state` is missing where the page could not answer: it was loading, asleep, stuck or had crashed. */
  constructor(
    tab: Tab,
    readonly state?: LoadState & { mayBeHeld?: boolean },
  ) {
    this.activity = tab.link.events?.watch();
  }

  isNewDocument(now: LoadState): boolean {
    if (this.state) return now.documentId !== this.state.documentId;
    return this.activity?.hasCommitted ?? now.navigationStartedAt > this.#time - CLOCK_SLACK_MS;
  }

  isNewHistoryEntry(now: LoadState): boolean {
    if (this.state) return now.entry !== this.state.entry;
    return this.isNewDocument(now) || Boolean(this.activity?.hasMovedInDocument);
  }
}

async function requestLoadState(tab: Tab, options: CallOptions): Promise<LoadState> {
  const envelope = await tab.mainFrame.request('readiness', undefined, { failIfLoading: true, ...options });
  return { ...valueIn(envelope), ...envelope.page };
}

/** Gives nothing if the page cannot answer just now. */
export function readLoadState(tab: Tab, options: CallOptions = {}): Promise<LoadState | undefined> {
  return requestLoadState(tab, options).catch(tolerate('tab_loading', 'tab_unresponsive'));
}

export async function waitForLoadStart(tab: Tab, wait: Deadline): Promise<void> {
  await wait.within(LOAD_STARTS_MS).until(() => tab.isLoading(), tab.nextEvent);
}

/** A page can add history entries by itself, so a new entry is no proof where a new document is expected. */
function hasArrived({ from, url, isInHistory }: PendingNavigation, now: LoadState | undefined): boolean {
  if (!now) return false;
  // A new tab can answer from the blank document that it starts with.
  const mayStayBlank = url === undefined || url.startsWith('about:');
  if (!from) return now.failure !== undefined || now.url !== 'about:blank' || mayStayBlank;
  // A page can take over a navigation that a script began, and show the address in the same document.
  const mayKeepDocument = isInHistory || (url === now.url && (url.includes('#') || url !== from.state?.url));
  return mayKeepDocument ? from.isNewHistoryEntry(now) : from.isNewDocument(now);
}

function resultWithDialog(dialog: Dialog, { from }: PendingNavigation): NavigationResult {
  if (from?.activity?.hasCommitted) return { outcome: 'arrived', dialog };
  if (dialog.type !== 'beforeunload') return { outcome: 'pending', dialog };
  const message =
    'The tab has not moved: its page asks whether to leave. Call handle_dialog: accept leaves it, and dismiss stays.';
  throw new ToolError('dialog_open', message, { dialog });
}

/** All that can be known of a tab that runs no scripts is the address that the browser gives for it. */
async function resultByAddress(tab: Tab, { from, url }: PendingNavigation, noReply: string): Promise<NavigationResult> {
  if (!from || (await tab.info()).url === url) return { outcome: 'pending', noReply };
  throw new ToolError('outcome_unknown', `The request was sent, but what came of it could not be seen. ${noReply}`);
}

/** Waits for a navigation that the browser has been asked for, until the tab is seen to have made it. */
async function waitForNavigation(tab: Tab, pending: PendingNavigation, load: LoadWait): Promise<NavigationResult> {
  const { events, dialogs } = tab.link;
  const wait = tab.deadline.within(load.timeoutMs);
  tab.invalidatePage();
  if (!events) await waitForLoadStart(tab, wait);

  let lastLoadingMs = wait.elapsedMs;
  let now: LoadState | undefined;
  let noReply: string | undefined;
  let addressReadMs = wait.elapsedMs;
  /** A new tab that has no page cannot answer, but the browser drops its address when the load comes to nothing. */
  const hasLostAddress = async () => {
    if (pending.from || wait.elapsedMs - addressReadMs < NO_NAVIGATION_AFTER_MS) return false;
    addressReadMs = wait.elapsedMs;
    return (await tab.info()).url === '';
  };
  const hasMoved = () => hasArrived(pending, now);
  const look = async (): Promise<NavigationResult | undefined> => {
    if (events?.state.hasCrashed && !events.state.isLoading) throw events.blockingError();
    const dialog = dialogs?.current();
    if (dialog) return resultWithDialog(dialog, pending);
    const isLoading = await isStillLoading(tab);
    if (isLoading) lastLoadingMs = wait.elapsedMs;
    const acceptsUnloaded = !load.untilLoaded || wait.expired;
    if (isLoading && !events && (await hasLostAddress())) return { outcome: 'stayed' };
    if (isLoading && !events) return acceptsUnloaded ? { outcome: 'pending' } : undefined;
    if (isLoading && !(acceptsUnloaded && pending.from?.activity?.hasCommitted)) return undefined;

    noReply = undefined;
    try {
      now = await requestLoadState(tab, { isNewDocument: !hasMoved() });
    } catch (error) {
      now = tolerate('tab_loading', 'tab_unresponsive', 'dialog_open')(error);
      if (hasCode(error, 'tab_unresponsive') && !(await tab.isLoading())) noReply = error.message;
    }
    // Events would have told of a dialog or a crash, so with them a silent page is only busy, and worth waiting for.
    if (noReply && !events) return resultByAddress(tab, pending, noReply);
    if (hasMoved()) return now?.ready === 'complete' || acceptsUnloaded ? { outcome: 'arrived', now } : undefined;
    const isIdle = events ? !events.state.isLoading : wait.elapsedMs - lastLoadingMs > NO_NAVIGATION_AFTER_MS;
    return now && isIdle && !isLoading ? { outcome: 'stayed', now } : undefined;
  };
  const seen = await wait.poll(look, tab.nextEvent);
  const result = seen ?? { outcome: hasMoved() ? 'arrived' : 'pending', now, noReply };
  await throwIfFailed(tab, pending, load, result);
  return result;
}

/** A navigation fails if the origin rules refused it, if the old page may be holding it, or if it loaded nothing. */
async function throwIfFailed(tab: Tab, { from }: PendingNavigation, load: LoadWait, result: NavigationResult) {
  const refusal = from?.activity?.refusal;
  if (refusal) throw new ToolError('blocked', `The tab was kept from going there: ${refusal}`);
  if (result.outcome === 'pending') {
    tab.invalidatePage();
    await tab.checkAddress();
    if (load.untilLoaded && from?.state?.mayBeHeld) throw outcomeUnknown(MAY_BE_HELD);
  }
  const failure = result.outcome === 'arrived' ? result.now?.failure : undefined;
  if (failure) throw navigationFailure(failure.url, tab.link.events?.state.failure ?? failure.reason);
}

function navigationFailure(url: string, reason: string): ToolError {
  const advice = /CONNECTION_REFUSED/.test(reason) ? 'Nothing is listening there.' : 'Check the address.';
  const message = `${url || 'The page'} could not be loaded: ${reason}. ${advice}`;
  return new ToolError('navigation_failed', message).because({ code: 'load_failed', url, text: errorNameIn(reason) });
}

/** Sends the tab to an address. `from` is left out for a tab that was opened blank. */
export async function navigate(
  tab: Tab,
  url: string,
  load: LoadWait,
  from?: NavigationStart,
): Promise<NavigationResult> {
  const isBlank = from === undefined;
  if (isBlank) await tab.link.prepareForFirstPage?.((await loadLibrary()).preload, tab.deadline);
  const pending = { from: from ?? new NavigationStart(tab), url };
  await tab.link.navigate(url, tab.deadline);
  return waitForAddress(tab, pending, load, isBlank);
}

/** Without events, a tab that is just as it was is all that shows of a download. */
async function downloadIn(
  tab: Tab,
  { from }: PendingNavigation,
  now?: LoadState,
): Promise<NavigationResult | undefined> {
  if (!from?.activity) {
    const isUnchanged = !from || (now && from.state?.entry === now.entry);
    return isUnchanged ? { outcome: 'download' } : undefined;
  }
  const download = await from.activity.download(DOWNLOAD_STARTS_MS, tab.deadline);
  return download && { outcome: 'download', download };
}

/** Waits for the tab to show the address that it was sent to, and fails if it stays where it was. */
export async function waitForAddress(
  tab: Tab,
  pending: PendingNavigation & { url: string },
  load: LoadWait,
  isBlank = true,
): Promise<NavigationResult> {
  const { url } = pending;
  const result = await waitForNavigation(tab, pending, load);
  const isAlreadyThere = result.now?.url === url && (url.includes('#') || isBlank);
  if (result.outcome !== 'stayed' || isAlreadyThere) return result;
  const reason = tab.link.events?.state.failure ?? 'the tab did not move';
  const download =
    load.allowsDownload && (await downloadIn(tab, isBlank && !tab.link.events ? {} : pending, result.now));
  if (download) return download;
  const hint = /ABORTED|not move/.test(reason) ? ' (it may be a download, or an empty response)' : '';
  throw navigationFailure(url, reason + hint);
}

export async function reload(tab: Tab, from: NavigationStart, load: LoadWait): Promise<NavigationResult> {
  await tab.link.reload(tab.deadline);
  return waitForNavigation(tab, { from }, load);
}

/** Moves through the history. */
export async function traverse(
  tab: Tab,
  from: NavigationStart,
  delta: number,
  load: LoadWait,
): Promise<NavigationResult> {
  if (tab.link.traverse) {
    const hasEntry = await tab.link.traverse(delta, tab.deadline);
    return hasEntry ? waitForNavigation(tab, { from, isInHistory: true }, load) : { outcome: 'stayed' };
  }
  // A shorter wait could not tell a tab that stays from one that is slow to start.
  const timeoutMs = Math.max(load.timeoutMs, NO_NAVIGATION_AFTER_MS + 500);
  const follow = (start: NavigationStart) =>
    waitForNavigation(tab, { from: start, isInHistory: true }, { ...load, timeoutMs });
  let before: LoadState;
  try {
    // The Apple Event for going back does nothing in a background tab, so a script does it.
    const envelope = await tab.mainFrame.request('traverse', { delta }, { changesPage: true });
    before = { ...valueIn(envelope), ...envelope.page };
  } catch (error) {
    // The reply can be lost with the old document, and then only a new page proves that the tab moved.
    const result = hasCode(error, 'outcome_unknown') && from.state ? await follow(from) : undefined;
    if (result?.outcome === 'arrived') return result;
    throw error;
  }
  if (before.historyLength === 1) return { outcome: 'stayed', now: before };
  return follow(new NavigationStart(tab, { ...from.state, ...before }));
}
