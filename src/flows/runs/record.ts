import { z } from 'zod/v3';
import type { Evidence } from '../evidence.ts';
import type { FlowFailure, StepResult } from '../runner.ts';
import type { Invalid } from '../shelf.ts';

export const RUN_VERSION = 1;

/** A failure with the gist of its evidence. The whole is stored beside the run. */
export interface KeptFailure extends FlowFailure, Pick<Evidence, 'url' | 'consoleErrors' | 'failedRequests'> {
  /** The media type of its screenshot, if one could be taken. */
  screenshotType?: string;
}

export interface FlowResult {
  /** The flow's place in its run, from 0. It names the files of the evidence. */
  index: number;
  name: string;
  suite?: string;
  /** Only for a flow that was given as a file. */
  file?: string;
  status: 'passed' | 'flaky' | 'failed' | 'cancelled';
  attempts: number;
  durationMs: number;
  /** Of the last attempt. */
  steps: StepResult[];
  /** The last one; a flaky flow has one too. */
  failure?: KeptFailure;
}

export interface Run {
  version: typeof RUN_VERSION;
  runId: string;
  status: 'running' | 'passed' | 'failed' | 'cancelled';
  startedAt: string;
  durationMs: number;
  browser: string;
  environment?: string;
  baseUrl?: string;
  idempotencyKey?: string;
  /** The process that runs it, so that others can tell when that has died. */
  owner: { pid: number; startedAt: number };
  /** How many flows it has, finished or not. */
  total: number;
  results: FlowResult[];
  invalid?: Invalid[];
}

/** Enough of the shape to be sure that a file is a run. Only this program writes them. */
export const RUN = z
  .object({
    version: z.literal(RUN_VERSION),
    runId: z.string(),
    status: z.enum(['running', 'passed', 'failed', 'cancelled']),
    owner: z.object({ pid: z.number(), startedAt: z.number() }),
    results: z.array(z.object({ name: z.string(), status: z.string(), steps: z.array(z.unknown()) }).passthrough()),
  })
  .passthrough();

export function isHealed({ steps }: FlowResult): boolean {
  return steps.some((step) => step.healed);
}

/** What did not happen is left out. */
export function tallyOf(results: FlowResult[]) {
  const count = (status: FlowResult['status']) => results.filter((result) => result.status === status).length;
  return {
    passed: count('passed'),
    failed: count('failed'),
    flaky: count('flaky') || undefined,
    cancelled: count('cancelled') || undefined,
    healed: results.filter(isHealed).length || undefined,
  };
}
