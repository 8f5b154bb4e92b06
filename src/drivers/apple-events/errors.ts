import { type ErrorCode, ToolError } from '../../core/errors.ts';
import { withNotes } from '../../core/text.ts';
import { outcomeUnknown } from '../errors.ts';
import type { Dialect } from './dialect.ts';
import {
  APP_IS_DOWN,
  APP_NOT_RUNNING,
  EVENT_TIMED_OUT,
  INVALID_INDEX,
  NO_SUCH_OBJECT,
  NOT_PERMITTED,
  OBJECT_IS_GONE,
} from './error-numbers.ts';
import type { WorkerError } from './jxa/protocol.ts';

type Reason = WorkerError['reason'];

const APP_IS_GONE: Reason[] = ['not-running', ...APP_IS_DOWN];
/** After any other error, but for the dialect's own refusals, the event may still have been carried out. */
const PROVES_NOTHING_DONE: Reason[] = [APP_NOT_RUNNING, INVALID_INDEX, NO_SUCH_OBJECT, NOT_PERMITTED];

const AUTOMATION_SETTING = 'System Settings > Privacy & Security > Automation';

function promptAdvice(app: string): string {
  return `macOS may be showing a prompt that asks whether this app may control ${app}: ask the person to allow it`;
}

function noReplyMessage(app: string): string {
  return `${app} does not answer. It may be busy, or ${promptAdvice(app)}. Then try again.`;
}

export function keptChangingMessage(app: string): string {
  return `${app}'s tabs or windows kept moving while they were read. Try again.`;
}

function explain({ appName: app, scriptsOff, newTab }: Dialect, { reason, message }: WorkerError): [ErrorCode, string] {
  if (APP_IS_GONE.includes(reason)) {
    const remedy = `Call open_url, which starts it, or ask the person to open ${app}.`;
    return ['browser_unavailable', `${app} is not running. ${remedy}`];
  }
  switch (reason) {
    case 'not-installed':
      return ['browser_unavailable', `${app} is not installed. Install it, or set ARC_MCP_BROWSER=chromium.`];
    case 'kept-changing':
      return ['browser_unavailable', keptChangingMessage(app)];
    case 'missing-verb':
      return ['unsupported', `${app} has no Apple Event for that, so nothing was done.`];
    case NOT_PERMITTED:
      return [
        'permission_denied',
        `macOS refused the permission to control ${app}. In ${AUTOMATION_SETTING}, turn on ${app} under the app that ` +
          'runs this server (the terminal, editor or MCP client), then restart that app.',
      ];
    case scriptsOff.errorNumber:
      return ['permission_denied', `${app} refuses to run scripts. ${scriptsOff.remedy}`];
    case newTab.refusedErrorNumber:
      return ['navigation_failed', `${app} refused to open that URL. Give an http, https or file URL.`];
    case 'expired':
    case EVENT_TIMED_OUT:
      return ['browser_unavailable', noReplyMessage(app)];
    case 'bug':
      return ['internal', `This is a bug in arc-control-mcp; please report it. In osascript: ${message}`];
    default:
      return [
        'browser_unavailable',
        `${app} answered with error ${reason}: ${message} Call arc_status, then try again.`,
      ];
  }
}

/** An error that the worker replied with. */
export class AppleEventError extends ToolError {
  readonly reason: Reason;
  readonly mayHaveHappened: boolean;

  constructor(dialect: Dialect, error: WorkerError, wasSent: boolean) {
    super(...explain(dialect, error));
    const refusals = [...PROVES_NOTHING_DONE, dialect.scriptsOff.errorNumber, dialect.newTab.refusedErrorNumber];
    this.reason = error.reason;
    this.mayHaveHappened = wasSent && !refusals.includes(error.reason);
  }
}

/** The worker did not reply. If `mayHaveHappened`, the browser may have the request and may still act on it. */
export class WorkerNoReply extends ToolError {
  constructor(
    { appName }: Dialect,
    readonly mayHaveHappened: boolean,
    /** Set only if osascript ended by itself. */
    readonly stderr?: string,
  ) {
    const ended = `osascript ended without an answer. ${stderr || 'Try again.'}`;
    super('browser_unavailable', stderr === undefined ? noReplyMessage(appName) : ended);
  }
}

export function mayHaveHappened(error: unknown): error is AppleEventError | WorkerNoReply {
  return (error instanceof AppleEventError || error instanceof WorkerNoReply) && error.mayHaveHappened;
}

/** The browser does not say which it could not find, the window or the tab. */
export function isGone(error: unknown): error is AppleEventError {
  return error instanceof AppleEventError && OBJECT_IS_GONE.some((number) => number === error.reason);
}

/** For `.catch`: gives nothing if the window or the tab has gone. */
export function ifGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}

export function hasAppQuit(error: unknown): boolean {
  return error instanceof AppleEventError && APP_IS_GONE.includes(error.reason);
}

/** For `.catch`: gives nothing if the browser is not running. */
export function ifAppQuit(error: unknown): undefined {
  if (!hasAppQuit(error)) throw error;
}

export function awaitingPermission({ appName }: Dialect): ToolError {
  const remedy = `${promptAdvice(appName)}, then try again. The permission is in ${AUTOMATION_SETTING}.`;
  return new ToolError('permission_denied', `${appName} has not answered yet. ${remedy}`);
}

export function noWindow({ appName }: Dialect): ToolError {
  const remedy = 'Ask the person to open one (Command+N) or bring back a minimized one, then try again.';
  return new ToolError('browser_unavailable', `${appName} has no window open. ${remedy}`);
}

export function newTabNotIdentified({ appName }: Dialect): ToolError {
  const remedy = 'Call list_tabs to look for it.';
  return outcomeUnknown(`${appName} was asked for a new tab, but the server cannot tell which tab that is. ${remedy}`);
}

export function selectionNotConfirmed({ appName }: Dialect): ToolError {
  return outcomeUnknown(`${appName} was asked to select the tab, but it shows another.`);
}

/** `remedy` is for a close that may have reached another tab. */
export function closeNotConfirmed({ appName, spaces }: Dialect, remedy?: string): ToolError {
  const cause = spaces
    ? 'It may be pinned, or asking the person to confirm.'
    : 'It may be asking the person to confirm.';
  return outcomeUnknown(
    withNotes(`${appName} was asked to close the tab, but it still seems to be open.`, cause, remedy),
  );
}
