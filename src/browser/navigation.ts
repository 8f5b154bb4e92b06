import type { Deadline } from '../core/deadline.ts';
import { ToolError, tolerate } from '../core/errors.ts';
import type { PageState } from '../page/protocol.ts';
import type { Readiness } from '../page/reading/identity.ts';
import type { Dialog } from './devtools/lifecycle.ts';
import { type CallOptions, valueIn } from './frame.ts';
import type { Tab } from './tab.ts';

/** Arc can read as not loading just after it was told to, and a script sent in that moment may never be answered. */
const ARC_START_MS = 120;
/** With no events to go by, a tab that has stood still for this long is not going to move. */
const ARC_STILL_MS = 1_200;

export type Glance = Readiness & PageState;

export interface LoadWait {
  untilLoaded: boolean;
  timeoutMs: number;
}

export interface Arrival {
  /** `stayed` is certain; `pending` means that the time ran out before the new page could be seen. */
  outcome: 'arrived' | 'stayed' | 'pending';
  now?: Glance;
  dialog?: Dialog;
}

/** Where the tab is, or nothing if it cannot say just now. */
export async function glance(tab: Tab, options: CallOptions = {}): Promise<Glance | undefined> {
  const envelope = await tab.top
    .exchange('readiness', undefined, { isImpatient: true, ...options })
    .catch(tolerate('tab_loading', 'tab_unresponsive'));
  return envelope && { ...valueIn(envelope), ...envelope.page };
}

/** Gives Arc the moment that it needs to show a navigation as loading. */
export async function awaitStart(tab: Tab, wait: Deadline): Promise<void> {
  const hasStarted = async () => (await tab.isLoading()) || undefined;
  await wait.within(ARC_START_MS).poll(hasStarted, tab.nextEvent);
}

/** Follows a navigation that has been asked for, until the tab is at another history entry than `before`. */
export async function awaitArrival(tab: Tab, before: Readiness | undefined, load: LoadWait): Promise<Arrival> {
  const { devtools } = tab.link;
  const wait = tab.deadline.within(load.timeoutMs);
  const commitsBefore = devtools?.state.commits ?? 0;
  tab.noteLeaving();
  if (!devtools) await awaitStart(tab, wait);

  let stillSinceMs = wait.elapsedMs;
  let now: Glance | undefined;
  const hasMoved = () => now !== undefined && now.entry !== before?.entry;
  const look = async (): Promise<Arrival | undefined> => {
    if (devtools?.state.hasCrashed && !devtools.state.isLoading) throw devtools.obstacle();
    const dialog = devtools?.state.dialog;
    if (dialog) return { outcome: devtools.state.commits > commitsBefore ? 'arrived' : 'pending', dialog };
    const isLoading = await tab.isLoading();
    if (isLoading) stillSinceMs = wait.elapsedMs;
    const settlesForLess = !load.untilLoaded || wait.expired;
    if (isLoading && !devtools) return settlesForLess ? { outcome: 'pending' } : undefined;
    if (isLoading && !(settlesForLess && devtools && devtools.state.commits > commitsBefore)) return undefined;

    now = await glance(tab, { installs: !hasMoved() }).catch(tolerate('dialog_open'));
    if (hasMoved()) return now?.ready === 'complete' || settlesForLess ? { outcome: 'arrived', now } : undefined;
    const isStill = devtools ? !devtools.state.isLoading : wait.elapsedMs - stillSinceMs > ARC_STILL_MS;
    return now && isStill && !isLoading ? { outcome: 'stayed', now } : undefined;
  };
  const arrival = (await wait.poll(look, tab.nextEvent)) ?? { outcome: hasMoved() ? 'arrived' : 'pending', now };
  if (arrival.outcome === 'pending') {
    tab.noteLeaving();
    await tab.checkAddress();
  }
  const failure = arrival.outcome === 'arrived' ? arrival.now?.failure : undefined;
  if (failure) throw navigationFailure(failure.url, devtools?.state.failure ?? failure.reason);
  return arrival;
}

export function navigationFailure(url: string, reason: string): ToolError {
  const advice = /CONNECTION_REFUSED/.test(reason) ? 'Nothing is listening there.' : 'Check the address.';
  return new ToolError('navigation_failed', `${url || 'The page'} could not be loaded: ${reason}. ${advice}`);
}

/** Moves through the history. */
export async function traverse(tab: Tab, known: Glance | undefined, delta: number, load: LoadWait): Promise<Arrival> {
  const { devtools } = tab.link;
  if (devtools) return (await devtools.traverse(delta)) ? awaitArrival(tab, known, load) : { outcome: 'stayed' };
  // Arc's own "go back" does nothing in a background tab.
  const before = await tab.top.call('traverse', { delta }, { changesPage: true });
  if (before.historyLength === 1) return { outcome: 'stayed' };
  // A wait too short to tell a tab that stands still from one that is slow to start would have to guess.
  return awaitArrival(tab, before, { ...load, timeoutMs: Math.max(load.timeoutMs, ARC_STILL_MS + 500) });
}
