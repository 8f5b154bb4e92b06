import { resolve } from 'node:path';
import type { Command } from 'commander';
import { writeCapture } from '../bugs/capture.ts';
import { bugFromFlow } from '../bugs/collect.ts';
import { diff as diffBugs } from '../bugs/diff.ts';
import { verifyBugFile, writeOutput } from '../bugs/file.ts';
import type { Bug } from '../bugs/format.ts';
import { bugAsHtml } from '../bugs/html.ts';
import { inspect as inspectBug, type maskedSummary } from '../bugs/inspect.ts';
import { replay as replayBug } from '../bugs/replay.ts';
import { generateKeys, readSigningKey } from '../bugs/signing.ts';
import { readSettings } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { pageErrorLines } from '../flows/reports/text.ts';
import type { FailedFlow, Inheritance } from '../flows/runner/outcome.ts';
import { runFlow } from '../flows/runner.ts';
import { chainOf, planRun } from '../flows/runs/plan.ts';
import { baseUrlFrom, toolRunnerFor } from '../tools/flows/tool-runner.ts';
import { type ShareFlags, share } from './bug/share.ts';
import { bugAt, keyAt, packedAt, type SignatureFlags } from './bug/source.ts';
import { type ToFlowFlags, toFlow } from './bug/to-flow.ts';
import { type Lines, printReport, type Report, section } from './report.ts';
import { selectionOf, settingsFor } from './run.ts';
import { withRuntime } from './runtime.ts';

const NOTHING_CAPTURED = 'The flow passed, so no file was written.';
const NO_DIFFERENCE = 'The files do not differ in steps, failure, requests, console or versions.';

type CaptureFlags = { output: string; sign?: boolean; env?: string; baseUrl?: string };
type ReplayFlags = SignatureFlags & { live?: boolean; baseUrl?: string; secret?: string[] };
type Failure = { failedIndex: number; step: string; code: string; error: string; fingerprint: string };

function failureLines(title: string, failure: Failure | undefined): Lines {
  if (!failure) return [];
  const { failedIndex, step, code, error, fingerprint } = failure;
  return section(`${title} at step ${failedIndex} (fingerprint ${fingerprint})`, [step, `${code}: ${error}`]);
}

function maskedLines(masked: ReturnType<typeof maskedSummary>): Lines {
  const lines = masked.map(({ kind, name, count }) => `${kind} ${name}, in ${plural(count, 'place')}`);
  return lines.length > 0 ? section('Masked', lines) : ['Nothing was masked.'];
}

/** Runs the flow once, and writes the file only if it fails. */
async function capture(flags: CaptureFlags, target: string): Promise<Report> {
  const settings = settingsFor([target]);
  const signingKey = flags.sign ? await readSigningKey(settings.stateDir) : undefined;
  let bug: Bug | undefined;
  const onFailure = async (failed: FailedFlow) => {
    bug = await bugFromFlow(failed);
  };
  await withRuntime(async ({ host, registry }) => {
    const tools = toolRunnerFor(host, registry);
    const { flows, emulate } = await planRun(tools, selectionOf([target], flags));
    host.recordsTraffic = true;
    const chain = flows.flatMap(chainOf);
    let inherited: Inheritance | undefined;
    for (const planned of chain) {
      const options = { onFailure, emulate, inherited, isSetup: planned !== chain.at(-1) };
      inherited = (await runFlow(planned.flow, tools, options)).inheritance;
      if (bug) return;
    }
  }, settings);
  if (!bug) return { result: { captured: false }, lines: [NOTHING_CAPTURED], isNegative: true };

  const result = await writeCapture(resolve(flags.output), bug, signingKey);
  const { path, bytes, steps, requests, signed } = result;
  const facts = [plural(steps, 'step'), plural(requests, 'request'), `${Math.ceil(bytes / 1_000)} kB`];
  const lines = [
    `Wrote ${path}: ${[...facts, signed ? 'signed' : 'not signed'].join(', ')}.`,
    ...failureLines('Fails', result.failure),
    ...maskedLines(result.masked),
    ...section('Not recorded', result.missing),
    result.note,
  ];
  return { result: { captured: true, ...result }, lines };
}

async function replay(flags: ReplayFlags, file: string): Promise<Report> {
  const bug = await bugAt(file, flags);
  const options = { live: flags.live, baseUrl: baseUrlFrom(flags.baseUrl), secrets: flags.secret };
  const result = await withRuntime(({ host, registry }) => replayBug(bug, toolRunnerFor(host, registry), options));
  const { verdict, mode, origin, answered = 0 } = result;
  const how =
    mode === 'live' ? `live, against ${origin}` : `offline, ${plural(answered, 'request')} answered from the file`;
  const unrecorded = result.unrecorded.map(({ method, url }) => `${method} ${url}`);
  const thenAndNow = ({ what, recorded, now }: Record<'what' | 'recorded' | 'now', string>) =>
    `${what}: ${recorded} then, ${now} now`;
  const lines = [
    `${verdict} (${how})`,
    ...failureLines('Failed', result.failure),
    ...failureLines('The file fails', result.recordedFailure),
    ...section('What differs', result.failureDifferences?.map(thenAndNow)),
    ...section('Errors that it met', pageErrorLines(result)),
    ...section('Requests with no recording', unrecorded),
    ...section('Differences', result.differences.map(thenAndNow)),
    result.note,
  ];
  return { result, lines, isNegative: verdict !== 'reproduced' };
}

async function inspect({ html }: { html?: string }, file: string): Promise<Report> {
  const bug = await bugAt(file);
  if (html !== undefined) await writeOutput(html, bugAsHtml(bug));
  const result = { ...inspectBug(bug), html };
  const { generator, browser, os, viewport, gitCommit, keyId } = result;
  const requests = result.failedRequests.map(({ method, url, status, error, body }) =>
    [method, url, error ?? status, body].filter(Boolean).join(' '),
  );
  const lines = [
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
  return { result, lines };
}

async function diff(_flags: object, first: string, second: string): Promise<Report> {
  const result = diffBugs(await bugAt(first), await bugAt(second));
  if (result.same) return { result, lines: [NO_DIFFERENCE] };
  const marked = ({ removed = [], added = [], changed = [] }: Record<string, string[] | undefined> = {}) => [
    ...removed.map((line) => `- ${line}`),
    ...added.map((line) => `+ ${line}`),
    ...changed.map((line) => `~ ${line}`),
  ];
  const versions = result.versions?.map(({ what, a = 'none', b = 'none' }) => `${what}: ${a} -> ${b}`);
  const lines = [
    result.sameFailure && 'The failure is the same.',
    ...failureLines('The first fails', result.failure?.a),
    ...failureLines('The second fails', result.failure?.b),
    ...section('Steps', marked(result.steps)),
    ...section('Requests', marked(result.requests)),
    ...section('Console', marked(result.console)),
    ...section('Versions', versions),
    result.truncated && 'Long lists are cut.',
  ];
  return { result, lines };
}

async function keygen({ force = false }): Promise<Report> {
  const result = await generateKeys(readSettings().stateDir, force);
  const { privateKey, publicKey, keyId } = result;
  const lines = [`Made the key ${keyId}.`, `Keep to yourself: ${privateKey}`, `Give to those who verify: ${publicKey}`];
  return { result, lines };
}

async function verify({ key }: { key?: string }, file: string): Promise<Report> {
  const result = await verifyBugFile(await packedAt(file), await keyAt(key));
  if (!result.valid) return { result, lines: section('Not valid', result.problems), isNegative: true };
  return { result, lines: [`Valid: signed by ${result.keyId}.`, result.note] };
}

const COMMANDS = { capture, replay, inspect, diff, keygen, verify, share, 'to-flow': toFlow };

/** Runs one of the commands of `bug`, and prints its report. */
export function runBugCommand(command: Command): Promise<number> {
  const flags = command.opts<
    CaptureFlags & ReplayFlags & ShareFlags & ToFlowFlags & { html?: string; json?: boolean }
  >();
  const [first = '', second = ''] = command.args;
  return printReport(() => COMMANDS[command.name() as keyof typeof COMMANDS](flags, first, second), flags.json);
}
