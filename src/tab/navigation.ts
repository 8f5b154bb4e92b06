import { errorNameIn } from '../core/cause.ts';
import type { Deadline } from '../core/deadline.ts';
import { hasCode, ToolError, tolerate } from '../core/errors.ts';
import type { Dialog } from '../drivers/devtools/lifecycle.ts';
import type { PageState } from '../page/protocol.ts';
import type { Readiness } from '../page/reading/identity.ts';
import { NavigationStart } from './departure.ts';
import { type CallOptions, valueIn } from './frame.ts';
import type { Tab } from './tab.ts';

/** Arc can read as not loading just after it was told to, and a script sent in that moment may never be answered. */
const ARC_START_MS = 120;
/** With no events to go by, a tab that has stood still for this long is not going to move. */
const ARC_STILL_MS = 1_200;

export type LoadState = Readiness & PageState;

export interface LoadWait {
  untilLoaded: boolean;
  timeoutMs: number;
}

export interface NavigationResult {
  /** `stayed` is certain; `pending` means that the time ran out before the new page could be seen. */
  outcome: 'arrived' | 'stayed' | 'pending';
  now?: LoadState;
  dialog?: Dialog;
  /** Why a tab that is not loading could not be seen. */
  silence?: string;
}

export interface PendingNavigation {
  /** A new tab has none, and whatever it shows is its destination. */
  from?: NavigationStart;
  url?: string;
  isInHistory?: boolean;
}

async function ask(tab: Tab, options: CallOptions): Promise<LoadState> {
  const envelope = await tab.mainFrame.exchange('readiness', undefined, { failIfLoading: true, ...options });
  return { ...valueIn(envelope), ...envelope.page };
}

/** Where the tab is, or nothing if it cannot say just now. */
export function readLoadState(tab: Tab, options: CallOptions = {}): Promise<LoadState | undefined> {
  return ask(tab, options).catch(tolerate('tab_loading', 'tab_unresponsive'));
}

/** Gives Arc the moment that it needs to show a navigation as loading. */
export async function waitForLoadStart(tab: Tab, wait: Deadline): Promise<void> {
  const hasStarted = async () => (await tab.isLoading()) || undefined;
  await wait.within(ARC_START_MS).poll(hasStarted, tab.nextEvent);
}

/** A page adds history entries of its own, which prove nothing where a new document is due. */
function hasReached({ from, url, isInHistory }: PendingNavigation, now: LoadState | undefined): boolean {
  if (!now || !from) return now !== undefined;
  return isInHistory || (url === now.url && url.includes('#')) ? from.isNewEntry(now) : from.isNewDocument(now);
}

function heldBy(dialog: Dialog, { from }: PendingNavigation): NavigationResult {
  if (from?.hasCommitted) return { outcome: 'arrived', dialog };
  if (dialog.type !== 'beforeunload') return { outcome: 'pending', dialog };
  const message = 'The tab has not moved: its page asks whether to leave. Call handle_dialog, where accept goes on.';
  throw new ToolError('dialog_open', message, { dialog });
}

/** All that can be known of a tab that runs no scripts is the address that the browser gives for it. */
async function unseen(tab: Tab, { from, url }: PendingNavigation, silence: string): Promise<NavigationResult> {
  if (!from || (await tab.info()).url === url) return { outcome: 'pending', silence };
  throw new ToolError('outcome_unknown', `The request was sent, but what came of it could not be seen. ${silence}`);
}

/** Follows a navigation that has been asked for, until the tab is seen to have made it. */
export async function waitForNavigation(
  tab: Tab,
  navigation: PendingNavigation,
  load: LoadWait,
): Promise<NavigationResult> {
  const { devtools } = tab.link;
  const wait = tab.deadline.within(load.timeoutMs);
  tab.invalidatePage();
  if (!devtools) await waitForLoadStart(tab, wait);

  let stillSinceMs = wait.elapsedMs;
  let now: LoadState | undefined;
  let silence: string | undefined;
  const hasMoved = () => hasReached(navigation, now);
  const look = async (): Promise<NavigationResult | undefined> => {
    if (devtools?.state.hasCrashed && !devtools.state.isLoading) throw devtools.blockingError();
    const dialog = devtools?.state.dialog;
    if (dialog) return heldBy(dialog, navigation);
    const isLoading = await tab.isLoading();
    if (isLoading) stillSinceMs = wait.elapsedMs;
    const settlesForLess = !load.untilLoaded || wait.expired;
    if (isLoading && !devtools) return settlesForLess ? { outcome: 'pending' } : undefined;
    if (isLoading && !(settlesForLess && navigation.from?.hasCommitted)) return undefined;

    silence = undefined;
    try {
      now = await ask(tab, { installs: !hasMoved() });
    } catch (error) {
      now = tolerate('tab_loading', 'tab_unresponsive', 'dialog_open')(error);
      if (hasCode(error, 'tab_unresponsive') && !(await tab.isLoading())) silence = error.message;
    }
    // With DevTools a silent page is only busy, and worth waiting for.
    if (silence && !devtools) return unseen(tab, navigation, silence);
    if (hasMoved()) return now?.ready === 'complete' || settlesForLess ? { outcome: 'arrived', now } : undefined;
    const isStill = devtools ? !devtools.state.isLoading : wait.elapsedMs - stillSinceMs > ARC_STILL_MS;
    return now && isStill && !isLoading ? { outcome: 'stayed', now } : undefined;
  };
  const arrival = (await wait.poll(look, tab.nextEvent)) ?? {
    outcome: hasMoved() ? 'arrived' : 'pending',
    now,
    silence,
  };
  if (arrival.outcome === 'pending') {
    tab.invalidatePage();
    await tab.checkAddress();
  }
  const failure = arrival.outcome === 'arrived' ? arrival.now?.failure : undefined;
  if (failure) throw navigationFailure(failure.url, devtools?.state.failure ?? failure.reason);
  return arrival;
}

export function navigationFailure(url: string, reason: string): ToolError {
  const advice = /CONNECTION_REFUSED/.test(reason) ? 'Nothing is listening there.' : 'Check the address.';
  const message = `${url || 'The page'} could not be loaded: ${reason}. ${advice}`;
  return new ToolError('navigation_failed', message).because({ code: 'load_failed', url, text: errorNameIn(reason) });
}

/** Moves through the history. */
export async function traverse(
  tab: Tab,
  from: NavigationStart,
  delta: number,
  load: LoadWait,
): Promise<NavigationResult> {
  const { devtools } = tab.link;
  if (devtools) {
    const hasEntry = await devtools.traverse(delta, tab.deadline);
    return hasEntry ? waitForNavigation(tab, { from, isInHistory: true }, load) : { outcome: 'stayed' };
  }
  // Arc's own "go back" does nothing in a background tab.
  const envelope = await tab.mainFrame.exchange('traverse', { delta }, { changesPage: true });
  const before = { ...valueIn(envelope), ...envelope.page };
  if (before.historyLength === 1) return { outcome: 'stayed', now: before };
  // A wait too short to tell a tab that stands still from one that is slow to start would have to guess.
  const timeoutMs = Math.max(load.timeoutMs, ARC_STILL_MS + 500);
  return waitForNavigation(tab, { from: new NavigationStart(tab, before), isInHistory: true }, { ...load, timeoutMs });
}
