import type { Evidence } from '../runner/evidence.ts';
import type { StepResult } from '../runner/outcome.ts';
import { hasPageErrors } from '../runner/page-errors.ts';
import { trendsOf } from '../runs/history.ts';
import { type FlowResult, failuresOf, isHealed, type Run } from '../runs/record.ts';
import type { RunStore } from '../runs/store.ts';
import { comparison, htmlDocument, pageAtFailure, section } from './layout.ts';
import { type Markup, markup } from './markup.ts';
import {
  describeRequest,
  failureLines,
  findingsOf,
  formatDuration,
  healingLines,
  noteLines,
  pageErrorLines,
  summaryLine,
} from './text.ts';

const ORDER = ['failed', 'flaky', 'cancelled', 'passed'];

const percent = (share: number) => `${Math.round(share * 100)}%`;

function stepsTable(steps: StepResult[]) {
  const longest = Math.max(1, ...steps.map(({ durationMs }) => durationMs));
  const rows = steps.map(
    ({ step, status, durationMs }, index) => markup`
<tr class="${status}"><td class="number quiet">${index}</td><td><code>${step}</code></td>
<td class="number status">${status}</td><td class="number">${formatDuration(durationMs)}</td>
<td class="timing"><span class="bar" style="width: ${percent(durationMs / longest)}"></span></td></tr>`,
  );
  return markup`<table>${rows}</table>`;
}

function evidenceOf({ url, outline, screenshot, consoleErrors, failedRequests, missing }: Evidence) {
  const errors = consoleErrors.map(({ text, stack }) => [text, stack].filter(Boolean).join('\n'));
  return markup`
${section('Console errors', errors)}
${section('Failed requests', failedRequests.map(describeRequest))}
${pageAtFailure(screenshot, outline === undefined ? [] : [url ?? '', '', outline])}
${section('Not seen', missing)}`;
}

async function failuresSections(runId: string, result: FlowResult, store: RunStore) {
  const sections: Markup[] = [];
  for (const [index, { id, failure }] of failuresOf(result).entries()) {
    const evidence = failure.lacksEvidence ? undefined : await store.evidence(runId, id, failure);
    const title = result.attempts > 1 ? `Attempt ${index + 1}` : 'What happened';
    const pictures = evidence && comparison(await store.pictures(runId, id));
    sections.push(markup`${section(title, failureLines(failure))}${pictures}${evidence && evidenceOf(evidence)}`);
  }
  return sections;
}

function flowOf(result: FlowResult, failures: Markup[]) {
  const { name, suite, status, attempts, durationMs, steps, failure, pageErrors, error } = result;
  const remarks = [
    suite,
    attempts > 1 && `${attempts} attempts`,
    isHealed(result) && 'healed',
    hasPageErrors(pageErrors) && 'page errors',
    failure?.fingerprint,
  ];
  return markup`
<details class="${status}"${findingsOf(result).length > 0 && markup` open`}>
<summary><span class="status">${status}</span> <b>${name}</b>
<span class="quiet">${remarks.filter(Boolean).join(' · ')}</span>
<span class="time">${formatDuration(durationMs)}</span></summary>
<div>${stepsTable(steps)}
${section('Why it was not run', [error?.error])}
${section('Healed', healingLines(result))}
${section('Notes', noteLines(result))}
${failures}
${status !== 'failed' && section('Errors that it met', pageErrorLines(result))}
${status !== 'failed' && section('Not seen', pageErrors?.missing ?? [])}</div>
</details>`;
}

function trendTable(trends: ReturnType<typeof trendsOf>) {
  const rows = trends.map(({ name, runs, passRate, flakiness, medianMs, recent }) => {
    const marks = recent.map((status) => markup`<span class="mark ${status}" role="img" title="${status}"></span>`);
    const figures = [runs, percent(passRate), percent(flakiness), formatDuration(medianMs)];
    return markup`
<tr><td>${name}</td><td>${marks}</td>${figures.map((figure) => markup`<td class="number">${figure}</td>`)}</tr>`;
  });
  const headings = ['Runs', 'Pass rate', 'Flaky', 'Median'].map((text) => markup`<th class="number">${text}</th>`);
  return markup`<table><tr><th>Flow</th><th>Recent runs, oldest first</th>${headings}</tr>${rows}</table>`;
}

/** Lists the failures first. */
export async function htmlReport(run: Run, store: RunStore): Promise<string> {
  const { runId, status, results, invalid = [] } = run;
  const flows: Markup[] = [];
  for (const result of results.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))) {
    flows.push(flowOf(result, await failuresSections(runId, result, store)));
  }
  const names = new Set(results.map(({ name }) => name));
  const trends = trendsOf(await store.all()).filter(({ name }) => names.has(name));
  const startedAt = `${run.startedAt.slice(0, 19).replace('T', ' ')} UTC`;
  const facts = [startedAt, run.browser, run.environment, run.baseUrl, runId].filter(Boolean);
  const unread = invalid.map(({ error }) => error);
  const body = markup`
<h1 class="${status}">Flows ${status}</h1>
<p>${summaryLine(run)}</p>
<p class="quiet">${facts.join(' · ')}</p>
${section('Files that were not run', unread)}
<h2>Results</h2>${flows}
<h2>Trend</h2>
${trendTable(trends)}`;
  return htmlDocument(`Flows ${status}, ${startedAt}`, body);
}
