import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, ToolError } from '../core/errors.ts';
import { readSettings, type Settings } from '../core/settings.ts';
import { wholeNumberIn } from '../core/text.ts';
import { htmlReport } from '../flows/reports/html.ts';
import { junitReport } from '../flows/reports/junit.ts';
import { printable } from '../flows/reports/markup.ts';
import { progressLines, summaryLine } from '../flows/reports/text.ts';
import { PictureUpdates } from '../flows/runner/picture-updates.ts';
import type { ToolRunner } from '../flows/runner/tool-runner.ts';
import { startRun } from '../flows/runs/execution.ts';
import { checkBaseUrl, planFlows } from '../flows/runs/plan.ts';
import type { FlowResult, Run } from '../flows/runs/record.ts';
import type { Selection } from '../flows/runs/selection.ts';
import { RunStore } from '../flows/runs/store.ts';
import { presentRun } from '../flows/runs/summary.ts';
import { baseUrlFrom, toolRunnerFor } from '../tools/flows/tool-runner.ts';
import { printFailure } from './report.ts';
import { type Runtime, withRuntime } from './runtime.ts';

const MAX_WORKERS = 64;
const MAX_RETRIES = 5;
const NO_SERVER = /ERR_(?:CONNECTION_REFUSED|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE)/;
/** CI systems kill a process some ten seconds after they have asked it to stop. */
const REPORT_AFTER_SIGNAL_MS = 5_000;

export interface RunFlags {
  suite?: string;
  env?: string;
  baseUrl?: string;
  failed?: boolean;
  workers?: string;
  retries?: string;
  shard?: string;
  heal?: boolean;
  failOnPageErrors?: boolean;
  updateScreenshots?: boolean;
  junit?: string;
  html?: string;
  bugs?: string;
  json?: boolean;
}

function wholeNumber(flag: string, text: string | undefined, min: number, max: number): number | undefined {
  if (text === undefined) return undefined;
  const number = wholeNumberIn(text, min, max);
  if (number !== undefined) return number;
  throw new ToolError('invalid_arguments', `${flag}: "${text}" is not a whole number from ${min} to ${max}.`);
}

function shardFrom(text: string | undefined): Selection['shard'] {
  if (text === undefined) return undefined;
  const [index = 0, total = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= total) return { index, total };
  throw new ToolError(
    'invalid_arguments',
    `--shard: "${text}" is not a shard. Write it like 1/4, with the first number from 1 to the second.`,
  );
}

const isPath = (target: string) => /[\\/]|\.json$/i.test(target);

/** The files beside a flow that the person names may be uploaded by it. */
export function settingsFor(targets: string[]): Settings {
  const folders = targets.filter(isPath).map((file) => dirname(resolve(file)));
  return readSettings(process.env, folders);
}

export function selectionOf(targets: string[], { suite, env, baseUrl, failed, shard }: RunFlags): Selection {
  const sourceOf = (name: string) => ({ name, file: isPath(name) ? name : undefined });
  return {
    sources: targets.length > 0 ? [...new Set(targets)].map(sourceOf) : undefined,
    suite,
    failedOnly: failed,
    environment: env,
    baseUrl: baseUrlFrom(baseUrl),
    shard: shardFrom(shard),
  };
}

/** With `--json`, stdout holds only the result. */
const printerFor = ({ json }: RunFlags) => (json ? console.error : console.log);

async function writeReport(path: string, content: string, flags: RunFlags): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  } catch (error) {
    throw new ToolError('invalid_arguments', `The report ${path} cannot be written: ${messageOf(error)}.`);
  }
  printerFor(flags)(printable(`Wrote ${path}.`));
}

/** Gives the paths of the bug files. */
async function writeReports(finished: Run, flags: RunFlags, { stateDir }: Settings): Promise<string[] | undefined> {
  const print = printerFor(flags);
  print(summaryLine(finished));
  if (flags.junit) await writeReport(flags.junit, junitReport(finished), flags);
  if (flags.html) await writeReport(flags.html, await htmlReport(finished, new RunStore(stateDir)), flags);
  if (!flags.bugs) return undefined;
  const { captureRun } = await import('../bugs/runs.ts');
  const { paths, note } = await captureRun(finished, stateDir, flags.bugs);
  if (paths.length > 0) print(printable([...paths.map((path) => `Wrote ${path}.`), note].join('\n')));
  return paths;
}

/** The settings forbade a step, or no server was there for the first one. Neither says anything of the application. */
function failedForSetUp({ failure }: FlowResult): boolean {
  const hasNoServer = failure?.code === 'navigation_failed' && NO_SERVER.test(failure.cause?.text ?? '');
  return failure?.code === 'blocked' || (hasNoServer && failure.failedIndex === 0);
}

function exitCodeOf({ status, results, invalid }: Run): number {
  const failed = results.filter((result) => result.status === 'failed');
  if (failed.length > 0) return failed.every(failedForSetUp) ? 2 : 1;
  if (invalid || results.some(({ error }) => error)) return 2;
  return status === 'passed' ? 0 : 1;
}

/** If the process is stopped meanwhile, `signal` is aborted and the plan is still given, for the reports. */
async function planUnlessStopped(tools: ToolRunner, selection: Selection) {
  const stop = new AbortController();
  const { signal } = stop;
  const planning = planFlows(tools, selection).then(async (plan) => {
    await checkBaseUrl(tools, plan, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    return plan;
  });
  tools.host.backgroundTasks.add(() => {
    stop.abort();
    return planning;
  });
  return { plan: await planning, signal };
}

async function perform(targets: string[], flags: RunFlags): Promise<number> {
  const settings = settingsFor(targets);
  settings.runsOnlyFlows = true;
  // With this toolset, sessions record the bodies that a bug file needs.
  if (flags.bugs) settings.toolsets.push('testing');
  const selection = selectionOf(targets, flags);
  const workers = wholeNumber('--workers', flags.workers, 1, MAX_WORKERS);
  const retries = wholeNumber('--retries', flags.retries, 0, MAX_RETRIES);
  const print = printerFor(flags);
  const onResult = (result: FlowResult, soFar: Run) => print(progressLines(result, soFar));

  const runAndReport = async ({ host, registry }: Runtime) => {
    const tools = toolRunnerFor(host, registry);
    const { plan, signal } = await planUnlessStopped(tools, selection);
    for (const { error } of plan.invalid) console.error(printable(error));
    const { heal, failOnPageErrors } = flags;
    const pictureUpdates = flags.updateScreenshots ? new PictureUpdates() : undefined;
    const options = { workers, retries, heal, failOnPageErrors, pictureUpdates, onResult, signal };
    const { run, ended } = await startRun(tools, plan, options);
    const finished = await (ended ?? run);
    if (pictureUpdates) print(printable(pictureUpdates.summary));
    const bugs = await writeReports(finished, flags, settings);
    const pictures = pictureUpdates?.written;
    if (flags.json) console.log(JSON.stringify({ ok: true, ...presentRun(finished), bugs, pictures }));
    return exitCodeOf(finished);
  };
  return withRuntime(runAndReport, settings, { finishMs: REPORT_AFTER_SIGNAL_MS });
}

/** Exits 0, 1 for a flow that failed, or 2 for whatever kept one from running: bad input, or a broken set-up. */
export function run(targets: string[], flags: RunFlags): Promise<number> {
  return perform(targets, flags).catch((error: unknown) => printFailure(error, flags.json));
}
