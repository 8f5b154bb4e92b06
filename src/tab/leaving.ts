import { ADD_DEVTOOLS, ignore, ToolError, tolerate } from '../core/errors.ts';
import type { Departure } from '../page/actions/leaving.ts';
import { valueIn } from './frame.ts';
import type { LoadState } from './navigation.ts';
import type { Tab } from './tab.ts';

/** A sleeping tab never answers, and the usual time-out would take seconds to show that. */
const PROBE_TIMEOUT_MS = 1_000;

export function pageStayed(): ToolError {
  const message =
    'The tab has not moved: its page asks whether to leave, so it may hold unsaved work. ' +
    'To leave anyway, repeat the call with dialog: "accept".';
  return new ToolError('dialog_open', message, { dialog: { type: 'beforeunload', message: '', answer: 'dismissed' } });
}

/** The script is empty, because a tab that wakes later may still run it. */
async function answersSoon(tab: Tab): Promise<boolean> {
  const probe = { source: () => '""', changesPage: false };
  const hasAnswered = await tab.link.evaluate(probe, tab.within(PROBE_TIMEOUT_MS).deadline).then(() => true, ignore);
  tab.deadline.throwIfCancelled();
  return hasAnswered === true;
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
  if (mayBeSilent && !(await answersSoon(tab))) return undefined;
  const request = { ...departure, isInPageWorld: tab.link.isInPageWorld };
  const envelope = await tab.mainFrame
    .request('prepareToLeave', request, { failIfLoading: true, ignoresRules: true })
    .catch(tolerate('tab_loading', 'tab_unresponsive', 'outcome_unknown', 'unsupported'));
  if (!envelope) return undefined;
  const state = { ...valueIn(envelope), ...envelope.page };
  if (!state.isHeld) return state;
  if (!departure.accept) throw pageStayed();
  throw new ToolError(
    'unsupported',
    'The page asks whether to leave, and its Content Security Policy keeps that from being answered, so the tab has ' +
      `not moved. Ask the person to leave it. ${ADD_DEVTOOLS}`,
  );
}
