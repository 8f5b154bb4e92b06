import { hasCode, toFailure } from '../../core/errors.ts';

export interface Finding {
  /** A `note` is worth knowing and breaks nothing. */
  status: 'ok' | 'fail' | 'note' | 'untried';
  detail: string;
  fix?: string;
}

export type Check = Finding & { name: string };

const REPORT_IT = 'Paste this report into a bug report.';
const ALLOW = 'Allow that, and run doctor again.';

export const pass = (detail: string): Finding => ({ status: 'ok', detail });
export const fail = (detail: string, fix = REPORT_IT): Finding => ({ status: 'fail', detail, fix });
export const note = (detail: string): Finding => ({ status: 'note', detail });
export const untried = (reason: string): Finding => ({ status: 'untried', detail: reason });

/** A check that throws becomes a failure, so that the others still run. */
export async function runCheck(name: string, look: () => Finding | Promise<Finding>, fix?: string): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    return { name, ...fail(toFailure(error).error, hasCode(error, 'permission_denied') ? ALLOW : fix) };
  }
}
