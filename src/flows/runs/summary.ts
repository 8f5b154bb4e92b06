import { pageOf } from '../../core/paging.ts';
import { type FlowResult, failuresOf, type Run, type StoredFailure, tallyOf } from './record.ts';

export function presentFailure(runId: string, id: string, stored: StoredFailure) {
  const { cause, screenshotType, lacksEvidence, consoleErrors, failedRequests, ...failure } = stored;
  const base = `arc-control://run/${runId}`;
  const links = { evidence: `${base}/failure/${id}`, screenshot: screenshotType && `${base}/screenshot/${id}` };
  return {
    ...failure,
    consoleErrors: consoleErrors.length > 0 ? consoleErrors.map(({ text }) => text) : undefined,
    failedRequests: failedRequests.length > 0 ? failedRequests : undefined,
    ...(lacksEvidence ? {} : links),
  };
}

function presentResult(runId: string, result: FlowResult) {
  const { name, file, status, attempts, durationMs, steps, pageErrors, error } = result;
  const failures = failuresOf(result).map(({ id, failure }) => presentFailure(runId, id, failure));
  const healed = steps.flatMap((step, stepIndex) => step.healed?.map((healing) => ({ stepIndex, ...healing })) ?? []);
  const notes = steps.flatMap(({ note }, stepIndex) => (note ? { stepIndex, note } : []));
  return {
    name,
    file,
    status,
    attempts: attempts > 1 ? attempts : undefined,
    durationMs,
    healed: healed.length > 0 ? healed : undefined,
    notes: notes.length > 0 ? notes : undefined,
    failure: failures.at(-1),
    earlierFailures: failures.length > 1 ? failures.slice(0, -1) : undefined,
    pageErrors,
    error: error?.error,
  };
}

export function overviewOf(run: Run) {
  const { runId, status, startedAt, durationMs, browser, environment, baseUrl, total, results } = run;
  return { runId, status, startedAt, durationMs, browser, environment, baseUrl, total, ...tallyOf(results) };
}

/** Formats a run for a reply. If its results take more than one page, the failures come first. */
export function presentRun(run: Run, range = { limit: Number.POSITIVE_INFINITY, offset: 0 }, results = run.results) {
  const rankOf = ({ status }: FlowResult) => Number(results.length > range.limit && status !== 'failed');
  const sorted = results.toSorted((a, b) => rankOf(a) - rankOf(b));
  const { items, nextOffset } = pageOf(sorted, range);
  return {
    ...overviewOf(run),
    results: items.map((result) => presentResult(run.runId, result)),
    nextOffset,
    invalid: run.invalid,
    problem: run.problem,
  };
}
