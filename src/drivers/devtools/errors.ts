import { messageOf, ToolError } from '../../core/errors.ts';

/** How long a page may take to answer before it counts as stuck. */
export const REPLY_TIMEOUT_MS = 3_500;

const WAS_NOT_RUN = /uniqueContextId not found|Cannot find context/;
const WAS_CUT_OFF = /context was destroyed|navigated or closed|Not attached to an active page/;
const REMEDIES =
  'If a script is stuck, stop_loading ends it. If the tab is asleep, switch_to_tab wakes it. ' +
  'If it shows a print dialog, the person must close that.';

/** The browser's own process refused a command. */
export class ProtocolError extends ToolError {}

/** For `.catch`: gives nothing for a refusal, which is mostly how the browser says that a target has gone. */
export function ifRefused(error: unknown): undefined {
  if (!(error instanceof ProtocolError)) throw error;
}

export const tabLoading = () =>
  new ToolError('tab_loading', 'The tab is loading a page. Call wait_for_load or stop_loading.');

export const wasNotRun = (error: unknown) => WAS_NOT_RUN.test(messageOf(error));

/** The person's browser, which has a name, may only have dropped the connection, and is not ours to start. */
export function browserGone(appName?: string): ToolError {
  const message = appName
    ? `${appName} has quit, or has ended remote debugging. Call arc_status to connect again.`
    : 'The browser has quit, and its tabs with it. Call open_url to start again.';
  return new ToolError('browser_unavailable', message);
}

export function noReplyError(changesPage: boolean): ToolError {
  return changesPage
    ? new ToolError('outcome_unknown', `The tab did not answer, so it is not known what happened. ${REMEDIES}`)
    : new ToolError('tab_unresponsive', `The tab does not answer. ${REMEDIES}`);
}

/** An error that arose after a change was sent must not read as if nothing had been done. */
export function interruptedChange({ code, message, details }: ToolError): ToolError {
  const warning = 'The call was already under way: do not repeat it before you have looked at what it did.';
  return new ToolError(code === 'dialog_open' ? code : 'outcome_unknown', `${message} ${warning}`, details);
}

/** What a caller is told when the browser answers a command for the page with an error. */
export function toToolError(error: unknown, changesPage: boolean): unknown {
  if (error instanceof ToolError || !/^Protocol error/.test(messageOf(error))) return error;
  const wasCutOff = WAS_CUT_OFF.test(messageOf(error));
  if (wasNotRun(error) || (wasCutOff && !changesPage)) return tabLoading();
  const cause = wasCutOff
    ? 'The page navigated in the middle of the call.'
    : `The browser reported an error: ${messageOf(error)}.`;
  return changesPage
    ? new ToolError('outcome_unknown', `${cause} Look at the page before you repeat anything.`)
    : new ToolError('tab_unresponsive', `${cause} Try again, or call reload_tab.`);
}
