import { toFailure } from '../../core/errors.ts';
import { keepRunHints } from '../hints.ts';
import type { FailedFlow, Inheritance, Outcome } from '../runner/outcome.ts';
import { summaryOf } from '../runner/page-errors.ts';
import type { ToolRunner } from '../runner/tool-runner.ts';
import { type RunnerOptions, runFlow } from '../runner.ts';
import type { PlannedFlow } from './plan.ts';
import { type FlowResult, type Run, type StoredFailure, toStoredFailure } from './record.ts';
import { hintsWithoutSetupState, maskSetupState } from './setup-masking.ts';
import type { RunStore } from './store.ts';

export interface AttemptOptions extends RunnerOptions {
  tools: ToolRunner;
  store: RunStore;
  run: Run;
  retries?: number;
}

/** Runs one flow, again after each failure while retries remain, and keeps the evidence of every failure. */
export async function runWithRetries(
  { flow, file, path }: PlannedFlow,
  index: number,
  { tools, store, run, retries = 0, ...options }: AttemptOptions,
): Promise<{ result: FlowResult; inheritance?: Inheritance }> {
  const startedAt = performance.now();
  const failures: StoredFailure[] = [];
  const onFailure = async (failed: FailedFlow) => {
    const failure = maskSetupState(toStoredFailure(failed), failed.statesToMask);
    const earlierCount = failures.length;
    failures.push(failure);
    try {
      if (earlierCount > 0) await store.keepAsEarlier(run.runId, index, earlierCount);
      await store.saveEvidence(run.runId, index, maskSetupState(failed.evidence, failed.statesToMask));
      if (failed.pictures) await store.savePictures(run.runId, index, failed.pictures);
      await tools.storeBug(failed, run.runId, index);
    } catch (error) {
      failure.lacksEvidence = true;
      run.problem = `The evidence of a failure was not saved. ${toFailure(error).error}`;
    }
  };
  const attempt = async (): Promise<Outcome & Pick<FlowResult, 'error'>> => {
    try {
      if (!options.signal?.aborted) return await runFlow(flow, tools, { ...options, onFailure });
    } catch (thrown) {
      const { code, error } = toFailure(thrown);
      if (!options.signal?.aborted) return { status: 'cancelled', steps: [], error: { code, error } };
    }
    return { status: 'cancelled', steps: [] };
  };

  let attempts = 1;
  let outcome = await attempt();
  while (attempts <= retries && (outcome.status === 'failed' || outcome.error)) {
    outcome = await attempt();
    attempts++;
  }
  const { status, inheritance, error, hints, statesToMask } = outcome;
  const seen = { steps: outcome.steps, pageErrors: outcome.pageErrors, requested: outcome.requested };
  const { steps, pageErrors, requested } = maskSetupState(seen, statesToMask);
  if (hints) await keepRunHints(tools.host.settings.stateDir, path, hintsWithoutSetupState(hints, statesToMask));
  const result: FlowResult = {
    index,
    name: flow.name,
    suite: flow.suite,
    file,
    status: status === 'passed' && failures.length > 0 ? 'flaky' : status,
    attempts,
    durationMs: Math.round(performance.now() - startedAt),
    steps,
    failure: failures.at(-1),
    earlierFailures: failures.length > 1 ? failures.slice(0, -1) : undefined,
    pageErrors: pageErrors && summaryOf(pageErrors),
    requested,
    error,
  };
  return { result, inheritance };
}

/** The result of a flow that was not run, because its setup did not pass. The setup's own result has the evidence. */
export function resultAfterFailedSetup({ flow, file }: PlannedFlow, index: number, setup: FlowResult): FlowResult {
  const { status, error, failure } = setup;
  const inherited = failure && { ...failure, error: `Its setup ${setup.name} failed. ${failure.error}` };
  const { name, suite } = flow;
  const result = { index, name, suite, file, status, attempts: 0, durationMs: 0, steps: [], error };
  return { ...result, failure: status === 'failed' && inherited ? { ...inherited, lacksEvidence: true } : undefined };
}
