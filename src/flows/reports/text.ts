import { plural } from '../../core/text.ts';
import type { Violation } from '../../page/accessibility/audit.ts';
import type { Evidence } from '../runner/evidence.ts';
import type { FlowFailure } from '../runner/outcome.ts';
import { type FlowResult, failuresOf, type Run, tallyOf } from '../runs/record.ts';
import { printable } from './markup.ts';

export function formatDuration(ms: number): string {
  return ms < 1_000 ? `${ms} ms` : `${(ms / 1_000).toFixed(1)} s`;
}

export function describeRequest({ method, url, status, error }: Evidence['failedRequests'][number]): string {
  return [method, url, status ?? error].filter(Boolean).join(' ');
}

function violationLines({ id, impact, help, count, elements }: Violation): string[] {
  const more = count > elements.length ? [`  and ${count - elements.length} more`] : [];
  return [`${id} (${impact}): ${help}`, ...elements.map(({ selector, html }) => `  ${selector}  ${html}`), ...more];
}

export function failureLines(failure: FlowFailure): string[] {
  const { failedIndex, step, code, error, expected, actual, suggestion } = failure;
  const subject = code === 'page_error' ? 'The flow' : `Step ${failedIndex} (${step.tool})`;
  const heading = `${subject} failed with ${code}: ${error}`;
  const { violations }: { violations?: Violation[] } = failure.cause?.code === 'inaccessible' ? Object(actual) : {};
  if (violations) return [heading, ...violations.flatMap(violationLines)];
  const lines = [
    heading,
    expected !== undefined && `Expected: ${JSON.stringify(expected)}`,
    actual !== undefined && `Actual: ${JSON.stringify(actual)}`,
    suggestion && `Nearest selector: ${suggestion}`,
  ];
  return lines.filter((line) => typeof line === 'string');
}

export function healingLines({ steps }: FlowResult): string[] {
  return steps.flatMap(({ healed = [] }, index) =>
    healed.map(({ selector, fallback }) => `Step ${index} healed: ${selector} is gone, and ${fallback} was used.`),
  );
}

export function noteLines({ steps }: FlowResult): string[] {
  return steps.flatMap(({ note }, index) => (note ? `Step ${index}: ${note}` : []));
}

function problemLines(messages: Evidence['consoleErrors'] = [], requests: Evidence['failedRequests'] = []): string[] {
  return [
    ...messages.map(({ text }) => `Console: ${text}`),
    ...requests.map((each) => `Request: ${describeRequest(each)}`),
  ];
}

export function pageErrorLines({ pageErrors }: Pick<FlowResult, 'pageErrors'>): string[] {
  return problemLines(pageErrors?.exceptions, pageErrors?.failedRequests);
}

/** One line for each thing that was healed or went wrong in a flow. */
export function findingsOf(result: FlowResult): string[] {
  const ofFailures = failuresOf(result).flatMap(({ failure }, index) => [
    ...(result.attempts > 1 ? [`Attempt ${index + 1}:`] : []),
    ...failureLines(failure),
    ...problemLines(failure.consoleErrors, failure.failedRequests),
  ]);
  const unsaid = pageErrorLines(result).filter((line) => result.status !== 'failed' || !ofFailures.includes(line));
  const heading = result.status === 'flaky' && unsaid.length > 0 ? [`Attempt ${result.attempts}:`] : [];
  return [
    ...healingLines(result),
    ...noteLines(result),
    ...ofFailures,
    ...heading,
    ...unsaid,
    ...(result.error ? [result.error.error] : []),
  ];
}

export function progressLines(result: FlowResult, { results, total }: Run): string {
  const heading = `[${results.length}/${total}] ${result.status} ${result.name} (${formatDuration(result.durationMs)})`;
  return printable([heading, ...findingsOf(result)].join('\n').replaceAll('\n', '\n    '));
}

export function summaryLine({ results, total, durationMs, problem }: Run): string {
  const counts = Object.entries(tallyOf(results)).filter(([, count]) => count !== undefined);
  const tally = counts
    .map(([status, count]) => `${count} ${status.replace('withPageErrors', 'with page errors')}`)
    .join(', ');
  return `${plural(total, 'flow')} in ${formatDuration(durationMs)}: ${tally}${problem ? `. ${printable(problem)}` : ''}`;
}
