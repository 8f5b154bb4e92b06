import type { Cause } from './cause.ts';

export const ERROR_CODES = [
  'invalid_arguments',
  'no_target_tab',
  'tab_not_found',
  'space_not_found',
  'browser_unavailable',
  'permission_denied',
  'tab_loading',
  'tab_unresponsive',
  'dialog_open',
  'invalid_selector',
  'no_match',
  'stale_ref',
  'not_actionable',
  'value_rejected',
  'script_error',
  'navigation_failed',
  'timed_out',
  'expectation_failed',
  'cancelled',
  'outcome_unknown',
  'unsupported',
  'blocked',
  'not_found',
  'confirmation_required',
  'invalid_file',
  'internal',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure as a caller reads it. `error` says what happened and what to do next. */
export interface Failure {
  code: ErrorCode;
  error: string;
  cause?: Cause;
  [detail: string]: unknown;
}

/** An expected failure. Any other exception is a bug of ours. */
export class ToolError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  static from({ code, error, ...details }: Failure): ToolError {
    return new ToolError(code, error, details);
  }

  with(details: Record<string, unknown>): ToolError {
    return new ToolError(this.code, this.message, { ...this.details, ...details });
  }

  because(cause: Cause): ToolError {
    return this.with({ cause });
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is ToolError {
  return error instanceof ToolError && codes.includes(error.code);
}

/** For `.catch`: turns the named failures into `undefined` and rethrows the rest. */
export function tolerate(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  };
}

/** For `.catch`, where a failure needs no handling: mostly because its target has gone, which the next call reports. */
export function ignore(): undefined {
  return undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  if (error instanceof ToolError) return { code: error.code, error: error.message, ...error.details };
  return { code: 'internal', error: `This is a bug in arc-control-mcp; please report it. ${messageOf(error)}` };
}

/** The remedy for every `unsupported` that DevTools would cure. */
export const ADD_DEVTOOLS =
  'Start the browser with a debugging port and set ARC_MCP_CDP_URL, or use ARC_MCP_BROWSER=chromium.';
