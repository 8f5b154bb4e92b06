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
  'page_error',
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

/** An expected failure. Any other exception is a bug of ours, unless it is the file system's. */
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

const NEEDS_SPACE = 'Free some space there';
const NEEDS_ACCESS = 'Make it readable and writable';
const NEEDS_CLEARING = 'Move that out of the way';

/** By the system's error code: what is wrong with a folder, and what mends it. */
const STORAGE_FAULTS = new Map<unknown, [fault: string, remedy: string]>([
  ['ENOSPC', ['its disk is full', NEEDS_SPACE]],
  ['EDQUOT', ['its disk quota is used up', NEEDS_SPACE]],
  ['EFBIG', ['a file is over the size that the system allows', 'Raise that limit']],
  ['EROFS', ['its disk is read-only', NEEDS_ACCESS]],
  ['EACCES', ['permission is denied', NEEDS_ACCESS]],
  ['EPERM', ['permission is denied', NEEDS_ACCESS]],
  ['EIO', ['its disk reports an error', 'Check the disk']],
  ['ENOTDIR', ['a file is where a folder should be', NEEDS_CLEARING]],
  ['EEXIST', ['a file is where a folder should be', NEEDS_CLEARING]],
  ['EISDIR', ['a folder is where a file should be', NEEDS_CLEARING]],
  ['ENAMETOOLONG', ['a name is too long for its disk', 'Use a shorter name']],
  ['ELOOP', ['its links form a loop', 'Mend the links']],
  ['ENOTEMPTY', ['a lock has files in it', NEEDS_CLEARING]],
  ['ELOCKED', ['another process does not release its lock', 'Try again']],
]);

/** A folder that the product keeps files in, and the setting that chooses it. */
export interface Storage {
  folder: string;
  variable: string;
}

/** Gives nothing for an error that is not the file system's. */
export function storageError(error: unknown, storage?: Storage): ToolError | undefined {
  const { code, path } = (error ?? {}) as { code?: unknown; path?: unknown };
  const [fault, remedy] = STORAGE_FAULTS.get(code) ?? [];
  if (!fault || typeof path !== 'string') return undefined;
  const folder = storage?.folder ?? path.replace(/(?<=.)[\\/][^\\/]*$/, '');
  const otherwise = storage ? `, or set ${storage.variable} to another folder` : '';
  const message = `The folder ${folder} cannot be used: ${fault} (${code} at ${path}). ${remedy}${otherwise}.`;
  return new ToolError('invalid_file', message);
}

/** For `.catch`: rethrows an error of the file system with the folder and the remedy, and any other as it is. */
export function blameStorage(storage: Storage): (error: unknown) => never {
  return (error) => {
    throw storageError(error, storage) ?? error;
  };
}

export function toFailure(error: unknown): Failure {
  const expected = error instanceof ToolError ? error : storageError(error);
  if (expected) return { code: expected.code, error: expected.message, ...expected.details };
  return { code: 'internal', error: `This is a bug in arc-control-mcp; please report it. ${messageOf(error)}` };
}

/** The remedy for every `unsupported` that DevTools would cure. */
export const ADD_DEVTOOLS =
  'DevTools can do it, in any browser but Safari: turn on chrome://inspect/#remote-debugging and set ' +
  'ARC_MCP_DEVTOOLS=1, give a debugging port as ARC_MCP_CDP_URL, or use ARC_MCP_BROWSER=chromium.';
