import { hasCode, ToolError } from '../../core/errors.ts';
import type { Steps } from '../../page/actions/action.ts';
import type { Actions } from '../../page/actions/runner.ts';
import { type ActionArgs, type ActionName, ActionRun } from '../../tab/action.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { reportAction } from './action-report.ts';
import { type DialogArgs, dialogAnswerOf } from './dialog-answer.ts';
import { hiddenFailureNote } from './hidden-note.ts';

/** These actions are meant to change the page, and no other part of their result shows that they did. */
const EXPECTS_CHANGE = new Set<ActionName>(['click', 'hover', 'drag', 'press']);
/** The actions whose match count is also released under the name `matches`. */
const GIVES_MATCHES = new Set<ActionName>(['click', 'fill']);

interface ActionOptions extends DialogArgs {
  timeout_ms: number;
  settle_ms?: number;
}

/** The keys that the page gives for one kind of action. */
type OwnKeys<Name extends ActionName> = (ReturnType<Actions[Name]> extends Steps<infer Keys> ? Keys : never) &
  (Name extends 'click' | 'fill' ? Matches : unknown);

interface Matches {
  /** It is a second name for `matched`. */
  matches?: number;
}

/** For `.catch` on what follows an action, where a plain failure would invite the caller to do it again. */
function rethrowAsOutcomeUnknown(error: unknown): never {
  if (!(error instanceof ToolError) || ['blocked', 'cancelled'].includes(error.code)) throw error;
  const message = `The action was carried out, so do not repeat it, but what came of it is not known. ${error.message}`;
  throw new ToolError('outcome_unknown', message, error.details);
}

function explainFailure(error: ToolError, tab: Tab, run: ActionRun): ToolError {
  if (error.code === 'blocked' && run.hasSentInput) {
    return new ToolError('blocked', `The action was carried out, and led to a refused page. ${error.message}`);
  }
  const mayNeedFrames = hasCode(error, 'no_match', 'not_actionable') && tab.page?.hidden;
  return mayNeedFrames ? error.with({ hidden: true, note: hiddenFailureNote(tab) }) : error;
}

/** Performs one action on a tab, and reports what it caused. A caller passes `run` to look at it afterwards. */
export async function act<Name extends ActionName>(
  call: Call,
  tab: Tab,
  name: Name,
  args: ActionArgs<Name>,
  options: ActionOptions,
  run = new ActionRun(tab),
) {
  const matchesIn = ({ matched }: Record<string, unknown>) => (GIVES_MATCHES.has(name) ? { matches: matched } : {});
  const perform = async () => {
    const timing = { timeoutMs: options.timeout_ms, settleMs: options.settle_ms };
    const outcome = await run.perform(name, args, { ...timing, dialog: dialogAnswerOf(call, options) });
    const report = await reportAction(call, tab, run, outcome, EXPECTS_CHANGE.has(name)).catch(rethrowAsOutcomeUnknown);
    run.effects.throwIfRefused();
    // A flow that is saved from this call then goes the same way with DevTools, where the dialog would stay open.
    if (tab.notices.dialogs.length > 0) call.given.dialog ??= 'dismiss';
    return { ...report, ...matchesIn(report) } as typeof report & OwnKeys<Name>;
  };
  try {
    return await (tab.link.input?.withFocus(perform) ?? perform());
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const explained = explainFailure(error, tab, run);
    throw explained.with(matchesIn(explained.details));
  } finally {
    call.urlBefore ??= run.before?.url;
  }
}
