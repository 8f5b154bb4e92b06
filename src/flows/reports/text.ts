import { plural } from '../../core/text.ts';
import type { Evidence } from '../evidence.ts';
import { type FlowResult, type Run, tallyOf } from '../runs/record.ts';
import { printable } from './markup.ts';

export function formatDuration(ms: number): string {
  return ms < 1_000 ? `${ms} ms` : `${(ms / 1_000).toFixed(1)} s`;
}

export function describeRequest({ method, url, status, error }: Evidence['failedRequests'][number]): string {
  return [method, url, status ?? error].filter(Boolean).join(' ');
}

/** One line for each thing that was healed or went wrong in a flow. */
export function findingsOf({ steps, failure }: FlowResult): string[] {
  const healings = steps.flatMap(({ healed = [] }, index) =>
    healed.map(({ selector, fallback }) => `Step ${index} healed: ${selector} is gone, and ${fallback} was used.`),
  );
  if (!failure) return healings;
  const { failedIndex, step, code, error, expected, actual, suggestion } = failure;
  const lines = [
    `Step ${failedIndex} (${step.tool}) failed with ${code}: ${error}`,
    expected !== undefined && `Expected: ${JSON.stringify(expected)}`,
    actual !== undefined && `Actual: ${JSON.stringify(actual)}`,
    suggestion && `Nearest selector: ${suggestion}`,
    ...failure.consoleErrors.map(({ text }) => `Console: ${text}`),
    ...failure.failedRequests.map((request) => `Request: ${describeRequest(request)}`),
  ];
  return [...healings, ...lines.filter((line) => typeof line === 'string')];
}

export function progressLines(result: FlowResult, { results, total }: Run): string {
  const heading = `[${results.length}/${total}] ${result.status} ${result.name} (${formatDuration(result.durationMs)})`;
  return printable([heading, ...findingsOf(result)].join('\n').replaceAll('\n', '\n    '));
}

export function summaryLine({ results, total, durationMs, problem }: Run): string {
  const counts = Object.entries(tallyOf(results)).filter(([, count]) => count !== undefined);
  const tally = counts.map(([status, count]) => `${count} ${status}`).join(', ');
  return `${plural(total, 'flow')} in ${formatDuration(durationMs)}: ${tally}${problem ? `. ${printable(problem)}` : ''}`;
}
