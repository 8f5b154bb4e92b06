import type { diff } from '../bugs/diff.ts';
import type { verifyBugFile } from '../bugs/file.ts';
import type { inspect, maskedSummary } from '../bugs/inspect.ts';
import type { replay } from '../bugs/replay.ts';
import type { generateKeys } from '../bugs/signing.ts';
import { plural } from '../core/text.ts';
import type { captureFlow } from './bug-capture.ts';

export type Lines = (string | false | undefined)[];
type ResultOf<Work extends (...args: never[]) => unknown> = Awaited<ReturnType<Work>>;
type Failure = { failedIndex: number; step: string; code: string; error: string; fingerprint: string };

function section(title: string, lines: string[] = []): Lines {
  return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line.replaceAll('\n', '\n    ')}`)] : [];
}

function failureLines(title: string, failure: Failure | undefined): Lines {
  if (!failure) return [];
  const { failedIndex, step, code, error, fingerprint } = failure;
  return section(`${title} at step ${failedIndex} (${fingerprint})`, [step, `${code}: ${error}`]);
}

function maskedLines(masked: ResultOf<typeof maskedSummary>): Lines {
  const lines = masked.map(({ kind, name, count }) => `${kind} ${name}, in ${plural(count, 'place')}`);
  return lines.length > 0 ? section('Masked', lines) : ['Nothing was masked.'];
}

export function captured(result: ResultOf<typeof captureFlow>): Lines {
  if (!result.captured) return ['The flow passed, so no file was written.'];
  const { path, bytes, steps, requests, signed } = result;
  const facts = [plural(steps, 'step'), plural(requests, 'request'), `${Math.ceil(bytes / 1_000)} kB`];
  return [
    `Wrote ${path}: ${[...facts, signed ? 'signed' : 'not signed'].join(', ')}.`,
    ...failureLines('Fails', result.failure),
    ...maskedLines(result.masked),
    ...section('Not recorded', result.missing),
    result.note,
  ];
}

export function replayed(result: ResultOf<typeof replay>): Lines {
  const { verdict, mode, origin, answered = 0, unrecorded, differences } = result;
  const how =
    mode === 'live' ? `live, against ${origin}` : `offline, ${plural(answered, 'request')} answered from the file`;
  return [
    `${verdict} (${how})`,
    ...failureLines('Failed', result.failure),
    ...failureLines('The file fails', result.recordedFailure),
    ...section(
      'Requests with no recording',
      unrecorded.map(({ method, url }) => `${method} ${url}`),
    ),
    ...section(
      'Differences',
      differences.map(({ what, recorded, now }) => `${what}: ${recorded} then, ${now} now`),
    ),
    result.note,
  ];
}

export function inspected(result: ResultOf<typeof inspect> & { html?: string }): Lines {
  const { generator, browser, os, viewport, gitCommit, keyId, html } = result;
  const requests = result.failedRequests.map(({ method, url, status, error, body }) =>
    [method, url, error ?? status, body].filter(Boolean).join(' '),
  );
  return [
    `${result.name}, captured ${result.createdAt}, ${keyId ? `signed by ${keyId}` : 'not signed'}`,
    [generator, browser, os, viewport, gitCommit && `commit ${gitCommit}`].filter(Boolean).join(', '),
    ...section('Steps', result.steps),
    ...failureLines('Fails', result.failure),
    ...section(`Failed requests (of ${result.requests})`, requests),
    ...section('Console errors', result.consoleErrors),
    ...section('Secrets that the steps enter', result.secrets),
    ...maskedLines(result.masked),
    ...section('Not recorded', result.missing),
    result.note,
    html && `Wrote ${html}.`,
  ];
}

export function compared(result: ResultOf<typeof diff>): Lines {
  const marked = ({ removed = [], added = [], changed = [] }: Record<string, string[] | undefined> = {}) => [
    ...removed.map((line) => `- ${line}`),
    ...added.map((line) => `+ ${line}`),
    ...changed.map((line) => `~ ${line}`),
  ];
  if (result.same) return ['The files do not differ in steps, failure, requests, console or versions.'];
  return [
    result.sameFailure && 'The failure is the same.',
    ...failureLines('The first fails', result.failure?.a),
    ...failureLines('The second fails', result.failure?.b),
    ...section('Steps', marked(result.steps)),
    ...section('Requests', marked(result.requests)),
    ...section('Console', marked(result.console)),
    ...section(
      'Versions',
      result.versions?.map(({ what, a = 'none', b = 'none' }) => `${what}: ${a} -> ${b}`),
    ),
    result.truncated && 'Long lists are cut.',
  ];
}

export function generated({ privateKey, publicKey, keyId }: ResultOf<typeof generateKeys>): Lines {
  return [`Made the key ${keyId}.`, `Keep to yourself: ${privateKey}`, `Give to those who verify: ${publicKey}`];
}

export function verified({ valid, keyId, problems, note }: ResultOf<typeof verifyBugFile>): Lines {
  return valid ? [`Valid: signed by ${keyId}.`, note] : section('Not valid', problems);
}
