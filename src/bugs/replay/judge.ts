import { fingerprintOf } from '../../flows/fingerprint.ts';
import type { Step } from '../../flows/format.ts';
import type { Outcome } from '../../flows/runner/outcome.ts';
import { summaryOf } from '../../flows/runner/page-errors.ts';
import { describeStep } from '../../flows/steps.ts';
import { type Bug, type BugMetadata, thisSystem } from '../format.ts';
import { failureSummary, versionsOf } from '../inspect.ts';
import { differencesBetween, type Observation, observationOf } from '../verdict.ts';

export function judge(
  bug: Bug,
  { failure, pageErrors }: Outcome,
  seen: Pick<Observation, 'url' | 'outline' | 'base'>,
  unrecorded: { url: string }[],
) {
  if (!failure) return { verdict: 'passed' as const, pageErrors: pageErrors && summaryOf(pageErrors) };
  const { failedIndex, code, error, expected, actual } = failure;
  // The step that ran may have another base URL, so the file's own step is used.
  const step = bug.flow.steps[failedIndex] as Step;
  const fingerprint = fingerprintOf(step, failure);
  const shown = { failedIndex, step: describeStep(step), code, error, expected, actual, fingerprint };
  const exceptions = pageErrors?.exceptions.map(({ text }) => text) ?? [];
  // A request that the file cannot answer fails through no fault of the page.
  const isUnrecorded = (url: string) => unrecorded.some((other) => other.url.startsWith(url.replace(/…$/, '')));
  const failedRequests = pageErrors?.failedRequests.filter(({ url, status }) => status || !isUnrecorded(url)) ?? [];
  const now = { ...seen, step, failure, exceptions, failedRequests };
  const failureDifferences = differencesBetween(observationOf(bug), now);
  if (failureDifferences.length === 0) {
    return { verdict: 'reproduced' as const, failure: { ...shown, fingerprint: bug.failure.fingerprint } };
  }
  return {
    verdict: 'different_failure' as const,
    failureDifferences,
    failure: shown,
    recordedFailure: failureSummary(bug),
  };
}

export function differencesFrom(about: BugMetadata, version: string) {
  const recorded = versionsOf(about);
  const now = versionsOf({ ...about, browser: { name: 'chromium', version }, os: thisSystem() });
  const pairs = (['browser', 'os'] as const).map((what) => ({ what, recorded: recorded[what], now: now[what] }));
  return pairs.filter((pair) => pair.recorded !== pair.now);
}
