import { type FlowResult, type Run, tallyOf } from '../runs/record.ts';
import { markup } from './markup.ts';
import { findingsOf } from './text.ts';

const seconds = (ms: number) => (ms / 1_000).toFixed(3);

function verdictOf(result: FlowResult) {
  const { status, failure, error } = result;
  const findings = findingsOf(result).join('\n');
  if (error) return markup`<error type="${error.code}" message="${error.error}"/>`;
  if (status === 'cancelled') return markup`<skipped message="The run was cancelled."/>`;
  if (status === 'failed') {
    return markup`<failure type="${failure?.code}" message="${failure?.error}">${findings}</failure>`;
  }
  const remark = status === 'flaky' && 'Flaky: it passed on a retry.\n';
  return findings && markup`<system-out>${remark}${findings}</system-out>`;
}

function caseOf(result: FlowResult) {
  const { name, suite = 'flows', durationMs } = result;
  return markup`
    <testcase name="${name}" classname="${suite}" time="${seconds(durationMs)}">${verdictOf(result)}</testcase>`;
}

export function junitReport({ runId, results, invalid = [], durationMs, startedAt }: Run): string {
  const { failed, cancelled = 0 } = tallyOf(results);
  const notRun = results.filter(({ error }) => error).length;
  const cases = results.map(caseOf);
  const errors = invalid.map(
    ({ name, error }) => markup`
    <testcase name="${name}" classname="flows"><error type="invalid_file" message="${error}"/></testcase>`,
  );
  const counts = markup`tests="${cases.length + errors.length}" failures="${failed}" errors="${errors.length + notRun}"`;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${counts} time="${seconds(durationMs)}">
  <testsuite name="flows" id="${runId}" ${counts} skipped="${cancelled - notRun}"
    time="${seconds(durationMs)}" timestamp="${startedAt}">${cases}${errors}
  </testsuite>
</testsuites>
`.source;
}
