import { type ErrorCode, ToolError } from '../../core/errors.ts';
import type { Refusal } from './jxa/protocol.ts';

type Reason = Refusal['reason'];

const JAVASCRIPT_OFF = 12;
const APP_GONE = -600;
const CONNECTION_LOST = -609;
const URL_REFUSED = -1701;
const EVENT_TIMED_OUT = -1712;
const INVALID_INDEX = -1719;
const NO_SUCH_OBJECT = -1728;
const NOT_UNDERSTOOD = -1708;
const HANDLER_FAILED = -10000;
export const NOT_PERMITTED = -1743;

const AUTOMATION_SETTING = 'System Settings > Privacy & Security > Automation';
const PROMPT = 'macOS may be showing a prompt that asks whether this app may control Arc: ask the person to allow it';

export const ARC_IS_GONE: Reason[] = ['not-running', APP_GONE, CONNECTION_LOST];
const OBJECT_IS_GONE: Reason[] = [NO_SUCH_OBJECT, INVALID_INDEX, HANDLER_FAILED, NOT_UNDERSTOOD];
/** After any other error, an event may yet have been carried out. */
const PROVES_NOTHING_DONE: Reason[] = [
  JAVASCRIPT_OFF,
  APP_GONE,
  URL_REFUSED,
  INVALID_INDEX,
  NO_SUCH_OBJECT,
  NOT_PERMITTED,
];

/** By number, since macOS translates the messages. */
function explain({ reason, message }: Refusal): [ErrorCode, string] {
  if (ARC_IS_GONE.includes(reason)) {
    return [
      'browser_unavailable',
      'Arc is not running. Call open_url, which starts it, or ask the person to open Arc.',
    ];
  }
  switch (reason) {
    case 'not-installed':
      return ['browser_unavailable', 'Arc is not installed. Install it, or set ARC_MCP_BROWSER=chromium.'];
    case NOT_PERMITTED:
      return [
        'permission_denied',
        `macOS refused the permission to control Arc. In ${AUTOMATION_SETTING}, turn on Arc under the app that runs ` +
          'this server (the terminal, editor or MCP client), then restart that app.',
      ];
    case JAVASCRIPT_OFF:
      return [
        'permission_denied',
        'Arc refuses to run scripts. Turn on "Allow JavaScript from Apple Events" in Arc, under View > Developer or ' +
          'Settings > Advanced.',
      ];
    case URL_REFUSED:
      return ['navigation_failed', 'Arc refused to open that URL. Give an http, https or file URL.'];
    case 'expired':
    case EVENT_TIMED_OUT:
      return ['browser_unavailable', arcIsSilent().message];
    case 'bug':
      return ['internal', `This is a bug in arc-control-mcp; please report it. In osascript: ${message}`];
    default:
      return ['browser_unavailable', `Arc answered with error ${reason}: ${message} Check arc_status and try again.`];
  }
}

/** An error that came back from the worker. */
export class AppleEventError extends ToolError {
  readonly reason: Reason;

  constructor(
    refusal: Refusal,
    readonly wasSent: boolean,
  ) {
    super(...explain(refusal));
    this.reason = refusal.reason;
  }

  get mayHaveHappened(): boolean {
    return this.wasSent && !PROVES_NOTHING_DONE.includes(this.reason);
  }
}

/** No answer came. If `mayHaveHappened`, Arc may have the request and may act on it still. */
export class WorkerNoReply extends ToolError {
  constructor(
    readonly mayHaveHappened: boolean,
    /** What osascript said, if it died by itself. */
    readonly stderr?: string,
  ) {
    const death = `osascript ended without an answer. ${stderr || 'Try again.'}`;
    super('browser_unavailable', stderr === undefined ? arcIsSilent().message : death);
  }
}

export function mayHaveHappened(error: unknown): error is AppleEventError | WorkerNoReply {
  return (error instanceof AppleEventError || error instanceof WorkerNoReply) && error.mayHaveHappened;
}

/** Arc does not say which it could not find, the window or the tab. */
export function isGone(error: unknown): error is AppleEventError {
  return error instanceof AppleEventError && OBJECT_IS_GONE.includes(error.reason);
}

function arcIsSilent(): ToolError {
  return new ToolError('browser_unavailable', `Arc does not answer. It may be busy, or ${PROMPT}. Then try again.`);
}

export function awaitingPermission(): ToolError {
  const message = `Arc has not answered yet. ${PROMPT}, then try again. The permission is in ${AUTOMATION_SETTING}.`;
  return new ToolError('permission_denied', message);
}

export function noWindow(): ToolError {
  return new ToolError(
    'browser_unavailable',
    'Arc has no window open. Ask the person to open one (Command+N) or bring back a minimized one, then try again.',
  );
}

export function tabNotFound(tabId: string): ToolError {
  return new ToolError('tab_not_found', `No tab has the id ${tabId}; it may have been closed. Call list_tabs.`);
}

export function tabLoading(): ToolError {
  return new ToolError('tab_loading', 'Arc runs no script while a tab is loading. Wait, or call stop_loading.');
}

export function tabUnresponsive(suggestsDedicated: boolean): ToolError {
  const dedicated = ' If tabs in the background never answer on this Mac, set ARC_MCP_WINDOW=dedicated.';
  return new ToolError(
    'tab_unresponsive',
    'The tab does not answer. It may be asleep, busy or showing a dialog, which the person must close. ' +
      `Call switch_to_tab to wake it, then try again.${suggestsDedicated ? dedicated : ''}`,
  );
}

export function arcPage(url: string): ToolError {
  return new ToolError('unsupported', `${url} is a page of Arc's own, which runs no scripts. Call open_url first.`);
}

export function outcomeUnknown(what: string): ToolError {
  return new ToolError('outcome_unknown', `${what} It was not sent again. Check what happened before you repeat it.`);
}
