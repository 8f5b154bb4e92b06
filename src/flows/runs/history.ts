import { groupBy } from '../../core/group.ts';
import { fingerprintOf } from '../fingerprint.ts';
import { failuresOf, type Run } from './record.ts';

const MAX_RECENT = 20;

/** One trend for each flow, the least reliable first. `runs` are newest first. */
export function trendsOf(runs: Run[]) {
  const finished = runs.flatMap((run) => run.results).filter(({ status }) => status !== 'cancelled');
  const trends = [...groupBy(finished, ({ name }) => name).values()].map((results) => {
    const statuses = results.map(({ status }) => status);
    const share = (count: number) => Math.round((count / results.length) * 1_000) / 1_000;
    const durations = results.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
    return {
      name: results[0].name,
      runs: results.length,
      passRate: share(statuses.filter((status) => status !== 'failed').length),
      flakiness: share(statuses.filter((status) => status === 'flaky').length),
      medianMs: durations[Math.floor(durations.length / 2)] ?? 0,
      recent: statuses.slice(0, MAX_RECENT).reverse(),
    };
  });
  return trends.sort((a, b) => a.passRate - b.passRate || b.flakiness - a.flakiness || a.name.localeCompare(b.name));
}

/** Failures by fingerprint, the commonest first, each with its latest case. `runs` are newest first. */
export function failureGroupsOf(runs: Run[]) {
  const cases = runs.flatMap((run) =>
    run.results.flatMap((result) =>
      failuresOf(result)
        .map((each) => ({ run, result, ...each }))
        .reverse(),
    ),
  );
  const byFingerprint = groupBy(cases, ({ failure }) => fingerprintOf(failure.step, failure));
  const groups = [...byFingerprint.values()].map((group) => ({
    fingerprint: group[0].failure.fingerprint,
    fingerprints: group.map(({ failure }) => failure.fingerprint),
    count: group.length,
    flaky: group.filter(({ result }) => result.status === 'flaky').length || undefined,
    flows: [...new Set(group.map(({ result }) => result.name))].sort(),
    firstSeen: group.at(-1)?.run.startedAt,
    lastSeen: group[0].run.startedAt,
    latest: group[0],
  }));
  return groups.sort((a, b) => b.count - a.count);
}
