import { ADD_DEVTOOLS, hasCode, ToolError } from '../core/errors.ts';
import type { Departure } from '../page/actions/leaving.ts';
import { valueIn } from './frame.ts';
import { interceptorPayload } from './interceptor.ts';
import type { LoadState } from './navigation.ts';
import type { Tab } from './tab.ts';

/** A sleeping tab would take seconds not to answer. */
const SLEEPER_MS = 800;

export function pageStayed(): ToolError {
  const message =
    'The tab has not moved: its page asks whether to leave, so it may hold unsaved work. ' +
    'To leave all the same, repeat the call with dialog: "accept".';
  return new ToolError('dialog_open', message, { dialog: { type: 'beforeunload', message: '', answer: 'dismissed' } });
}

/**
 * Throws if the page would hold the departure with a dialog. Otherwise it gives the page's state, or nothing if the
 * page does not answer.
 */
export async function askToLeave(
  tab: Tab,
  departure: Departure,
  mayBeSilent = tab.link.mayBeAsleep,
): Promise<(LoadState & { mayBeHeld: boolean }) | undefined> {
  const asked = mayBeSilent ? tab.within(SLEEPER_MS) : tab;
  const payload = departure.accept ? await interceptorPayload(tab.link) : undefined;
  const options = { failIfLoading: true, ignoresRules: true, payload };
  const envelope = await asked.mainFrame.request('prepareToLeave', departure, options).catch((error: unknown) => {
    tab.deadline.throwIfCancelled();
    if (mayBeSilent || hasCode(error, 'tab_loading', 'tab_unresponsive', 'outcome_unknown', 'unsupported'))
      return undefined;
    throw error;
  });
  if (!envelope) return undefined;
  if (asked !== tab) tab.noteReply(envelope, tab.mainFrame);
  const state = { ...valueIn(envelope), ...envelope.page };
  if (!state.isHeld) return state;
  if (!departure.accept) throw pageStayed();
  throw new ToolError(
    'unsupported',
    'The page asks whether to leave, and its Content Security Policy keeps that from being answered, so the tab has ' +
      `not moved. Ask the person to leave it. ${ADD_DEVTOOLS}`,
  );
}
