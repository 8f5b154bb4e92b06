import { z } from 'zod/v3';
import type { Failure } from '../../core/errors.ts';
import type { InvalidFile } from '../json-store.ts';
import type { Evidence } from '../runner/evidence.ts';
import type { FailedFlow, FlowFailure, StepResult } from '../runner/outcome.ts';
import { hasPageErrors, type PageErrors } from '../runner/page-errors.ts';

export const RUN_VERSION = 1;
const MAX_IN_SUMMARY = 3;

/** A failure with a summary of its evidence. The full evidence is in files beside the run. */
export interface StoredFailure extends FlowFailure, Pick<Evidence, 'url' | 'consoleErrors' | 'failedRequests'> {
  /** The media type of its screenshot, if one could be taken. */
  screenshotType?: string;
  /** Those files could not be written. */
  lacksEvidence?: true;
}

export function toStoredFailure({ failure, evidence }: FailedFlow): StoredFailure {
  return {
    ...failure,
    url: evidence.url,
    consoleErrors: evidence.consoleErrors.slice(-MAX_IN_SUMMARY).map(({ text }) => ({ text })),
    failedRequests: evidence.failedRequests.slice(-MAX_IN_SUMMARY),
    screenshotType: evidence.screenshot?.mimeType,
  };
}

export interface FlowResult {
  /** The flow's position in its run, from 0. The evidence files are named after it. */
  index: number;
  name: string;
  suite?: string;
  /** Only for a flow that was given as a file. */
  file?: string;
  status: 'passed' | 'flaky' | 'failed' | 'cancelled';
  attempts: number;
  durationMs: number;
  /** The steps of the last attempt. */
  steps: StepResult[];
  /** The latest failure. A flaky flow has one too. */
  failure?: StoredFailure;
  /** The failures before that one, from the first attempt on. */
  earlierFailures?: StoredFailure[];
  /** What the last attempt met. */
  pageErrors?: Partial<PageErrors>;
  /** Such as `GET /api/orders/7`: what the last attempt and its setups requested, for `impact`. */
  requested?: string[];
  /** Why the flow could not be judged: the browser could not be used. Its status is then `cancelled`. */
  error?: Pick<Failure, 'code' | 'error'>;
}

export const earlierFailureId = (index: number, attempt: number) => `${index}-${attempt}`;

/** Each failure of a flow, oldest first, with the name that its files and resources have. */
export function failuresOf({ index, failure, earlierFailures = [] }: FlowResult) {
  const earlier = earlierFailures.map((each, at) => ({ id: earlierFailureId(index, at + 1), failure: each }));
  return failure ? [...earlier, { id: String(index), failure }] : [];
}

/** Only this program writes runs, so the schema checks just enough to recognise one. */
export const RUN = z.object({
  version: z.literal(RUN_VERSION),
  runId: z.string(),
  status: z.enum(['running', 'passed', 'failed', 'cancelled']),
  /** The process that runs it, so that other processes can tell if it has died. */
  owner: z.object({ pid: z.number(), startedAt: z.number() }),
  results: z.array(z.object({ name: z.string(), status: z.string(), steps: z.array(z.unknown()) })),
});

export interface Run extends z.output<typeof RUN> {
  startedAt: string;
  durationMs: number;
  browser: string;
  environment?: string;
  baseUrl?: string;
  idempotencyKey?: string;
  /** How many flows it has, finished or not. */
  total: number;
  results: FlowResult[];
  invalid?: InvalidFile[];
  /** What could not be run or saved, and why. */
  problem?: string;
}

export function isHealed({ steps }: FlowResult): boolean {
  return steps.some((step) => step.healed);
}

/** Counts other than `passed` and `failed` are left out when they are zero. */
export function tallyOf(results: FlowResult[]) {
  const count = (status: FlowResult['status']) => results.filter((result) => result.status === status).length;
  return {
    passed: count('passed'),
    failed: count('failed'),
    flaky: count('flaky') || undefined,
    cancelled: count('cancelled') || undefined,
    healed: results.filter(isHealed).length || undefined,
    withPageErrors: results.filter(({ pageErrors }) => hasPageErrors(pageErrors)).length || undefined,
  };
}
