import { isUtf8 } from 'node:buffer';
import { abbreviate } from '../core/text.ts';
import type { Exchange, Header } from '../drivers/log.ts';
import { Markup, markup } from '../flows/reports/markup.ts';
import { STYLE } from '../flows/reports/style.ts';
import { describeStep } from '../flows/steps.ts';
import type { ReadBug } from './file.ts';
import { hasFailed, LIVE_ONLY, maskedSummary, outcomeOf, versionsOf } from './inspect.ts';

/** The page has no script and asks for nothing, whatever the file holds. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const MAX_BODY_CHARS = 20_000;

function section(title: string, lines: (string | undefined)[]) {
  const text = lines.filter((line) => line !== undefined).join('\n');
  return text !== '' && markup`<section><h3>${title}</h3><pre>${text}</pre></section>`;
}

function messageLines(headers: Header[], body: Buffer | undefined): string[] {
  const lines = headers.map(({ name, value }) => `${name}: ${value}`);
  if (!body?.length) return lines;
  return [
    ...lines,
    '',
    isUtf8(body) ? abbreviate(body.toString(), MAX_BODY_CHARS) : `(${body.length} bytes, not text)`,
  ];
}

function requestOf(exchange: Exchange) {
  const { method, url, type, waitMs } = exchange;
  const isFailed = hasFailed(exchange);
  return markup`
<details class="${isFailed ? 'failed' : 'passed'}"${isFailed && markup` open`}>
<summary><span class="status">${outcomeOf(exchange)}</span> <code>${method} ${abbreviate(url, 300)}</code>
<span class="time">${type} · ${waitMs} ms</span></summary>
<div class="page">${section('Request', messageLines(exchange.requestHeaders, exchange.requestBody))}
${section('Response', messageLines(exchange.responseHeaders, exchange.body))}</div>
</details>`;
}

function stepsOf({ flow, failure }: ReadBug) {
  const rows = flow.steps.map((step, index) => {
    const status = index === failure.failedIndex ? 'failed' : 'passed';
    return markup`
<tr class="${status}"><td class="number quiet">${index}</td><td><code>${describeStep(step)}</code></td>
<td class="quiet"><code>${abbreviate(JSON.stringify(step.args), 2_000)}</code></td>
<td class="number status">${status}</td></tr>`;
  });
  return markup`<table>${rows}</table>`;
}

/** A bug file as one HTML file that needs no other. */
export function pageOfBug(bug: ReadBug): string {
  const { about, flow, failure, screenshot, state, keyId } = bug;
  const shown = (name: string, value: unknown) =>
    value === undefined ? undefined : `${name}: ${JSON.stringify(value)}`;
  const findings = [failure.error, shown('expected', failure.expected), shown('actual', failure.actual)];
  const facts = [about.createdAt, ...Object.values(versionsOf(about)), keyId ? `signed by ${keyId}` : 'not signed'];
  const picture = screenshot && `data:image/${screenshot.type};base64,${screenshot.content.toString('base64')}`;
  const messages = bug.console.map(({ level, text, stack }) => [`${level}: ${text}`, stack].filter(Boolean).join('\n'));
  const cookies = state.cookies.map(({ name, value, domain, path }) => `${domain}${path} ${name}=${value}`);
  const storage = state.storage.flatMap(({ origin, ...areas }) =>
    Object.entries(areas).flatMap(([area, items]) =>
      Object.entries(items).map(([key, value]) => `${origin} ${area} ${key}=${abbreviate(value, 500)}`),
    ),
  );
  const masked = maskedSummary(about).map(({ kind, name, count }) => `${kind} ${name} (${count})`);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Bug: ${flow.name}</title>
<style>${new Markup(STYLE)}</style>
<h1 class="failed">${flow.name} fails at step ${failure.failedIndex}</h1>
<p class="quiet">${facts.filter(Boolean).join(' · ')}</p>
${about.replay === 'live' && markup`<p>${LIVE_ONLY}</p>`}
${section(`${failure.code} · ${failure.fingerprint}`, findings)}
<h2>Steps</h2>${stepsOf(bug)}
<h2>Page</h2>
<div class="page">
${picture && markup`<section><h3>Screenshot</h3><img alt="The page when the step failed" src="${picture}"></section>`}
${section('Outline', [failure.url, bug.outline])}
</div>
${section('Console', messages)}
<h2>Requests</h2>${bug.exchanges.map(requestOf)}
<h2>About this file</h2>
${section('Starting cookies', cookies)}
${section('Starting storage', storage)}
${section('Masked', masked)}
${section('Not recorded', about.missing)}
</html>
`.source;
}
