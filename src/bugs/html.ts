import { isUtf8 } from 'node:buffer';
import { abbreviate } from '../core/text.ts';
import { type Exchange, type Header, hasFailed } from '../drivers/log.ts';
import { htmlDocument, pageAtFailure, section } from '../flows/reports/layout.ts';
import { markup } from '../flows/reports/markup.ts';
import { describeStep } from '../flows/steps.ts';
import type { Bug, State } from './format.ts';
import { LIVE_ONLY_NOTE, maskedSummary, unmaskedNote, versionsOf } from './inspect.ts';

const MAX_BODY_CHARS = 20_000;

function shownBody(body: Buffer): string {
  return isUtf8(body) ? abbreviate(body.toString(), MAX_BODY_CHARS) : `(${body.length} bytes, not text)`;
}

function messageLines(headers: Header[], body: Buffer | undefined): string[] {
  const lines = headers.map(({ name, value }) => `${name}: ${value}`);
  return body?.length ? [...lines, '', shownBody(body)] : lines;
}

function socketLines({ socket }: Exchange): string[] {
  const lines = socket?.messages.map(({ isSent, data }) => `${isSent ? 'sent' : 'received'}: ${shownBody(data)}`);
  return lines ?? [];
}

function requestOf(exchange: Exchange) {
  const { method, url, type, status, error, waitMs } = exchange;
  const isFailed = hasFailed(exchange);
  return markup`
<details class="${isFailed ? 'failed' : 'passed'}"${isFailed && markup` open`}>
<summary><span class="status">${error ?? status ?? 'no answer'}</span> <code>${method} ${abbreviate(url, 300)}</code>
<span class="time">${type} · ${waitMs} ms</span></summary>
<div class="page">${section('Request', messageLines(exchange.requestHeaders, exchange.requestBody))}
${section('Response', messageLines(exchange.responseHeaders, exchange.body))}
${section('Messages', socketLines(exchange))}</div>
</details>`;
}

function stepsOf({ flow, failure }: Bug) {
  const rows = flow.steps.map((step, index) => {
    const status = index === failure.failedIndex ? 'failed' : 'passed';
    return markup`
<tr class="${status}"><td class="number quiet">${index}</td><td><code>${describeStep(step)}</code></td>
<td class="quiet"><code>${abbreviate(JSON.stringify(step.args), 2_000)}</code></td>
<td class="number status">${status}</td></tr>`;
  });
  return markup`<table>${rows}</table>`;
}

function startingStateOf({ cookies, storage }: State) {
  const cookieLines = cookies.map(({ name, value, domain, path }) => `${domain}${path} ${name}=${value}`);
  const itemLines = storage.flatMap(({ origin, indexedDB, ...areas }) =>
    Object.entries(areas).flatMap(([area, items]) =>
      Object.entries(items).map(([key, value]) => `${origin} ${area} ${key}=${abbreviate(value, 500)}`),
    ),
  );
  const shown = (records: unknown) => abbreviate(JSON.stringify(records), MAX_BODY_CHARS);
  const recordLines = storage.flatMap(({ origin, indexedDB = [] }) =>
    indexedDB.flatMap(({ name, stores }) =>
      stores.map((store) => `${origin} ${name} ${store.name} ${shown(store.records)}`),
    ),
  );
  return markup`${section('Starting cookies', cookieLines)}
${section('Starting storage', itemLines)}
${section('Starting IndexedDB', recordLines)}`;
}

export function bugAsHtml(bug: Bug): string {
  const { about, flow, failure, screenshot, state, keyId } = bug;
  const shown = (name: string, value: unknown) =>
    value === undefined ? undefined : `${name}: ${JSON.stringify(value)}`;
  const findings = [failure.error, shown('expected', failure.expected), shown('actual', failure.actual)];
  const facts = [about.createdAt, ...Object.values(versionsOf(about)), keyId ? `signed by ${keyId}` : 'not signed'];
  const messages = bug.console.map(({ level, text, stack }) => [`${level}: ${text}`, stack].filter(Boolean).join('\n'));
  const setupSteps = bug.setups?.flatMap(({ name, steps }) =>
    steps.map(({ tool, args }) => `${name}: ${tool} ${JSON.stringify(args)}`),
  );
  const uploads = bug.uploads?.map(({ content }, index) => `uploads/${index}: ${shownBody(content)}`);
  const masked = maskedSummary(about).map(({ kind, name, count }) => `${kind} ${name} (${count})`);
  const body = markup`
<h1 class="failed">${flow.name} fails at step ${failure.failedIndex}</h1>
<p class="quiet">${facts.filter(Boolean).join(' · ')}</p>
${about.replay === 'live' && markup`<p>${LIVE_ONLY_NOTE}</p>`}
${section(`${failure.code} · ${failure.fingerprint}`, findings)}
<h2>Steps</h2>${stepsOf(bug)}
<h2>Page</h2>
${pageAtFailure(screenshot, [failure.url, bug.outline])}
${section('Console', messages)}
<h2>Requests</h2>${bug.exchanges.map(requestOf)}
<h2>About this file</h2>
${startingStateOf(state)}
${section('Steps of the setup', setupSteps ?? [])}
${section('Uploads', uploads ?? [])}
${section('Masked', [...masked, unmaskedNote(about)])}
${section('Not recorded', about.missing)}`;
  return htmlDocument(`Bug: ${flow.name}`, body);
}
