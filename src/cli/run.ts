import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasCode, messageOf, ToolError, toFailure } from '../core/errors.ts';
import { readSettings } from '../core/settings.ts';
import { htmlReport } from '../flows/reports/html.ts';
import { junitReport } from '../flows/reports/junit.ts';
import { printable } from '../flows/reports/markup.ts';
import { progressLines, summaryLine } from '../flows/reports/text.ts';
import { startRun } from '../flows/runs/execution.ts';
import { planRun, type Selection } from '../flows/runs/plan.ts';
import { RunStore } from '../flows/runs/store.ts';
import { presentRun } from '../flows/runs/summary.ts';
import { failureAsJson } from '../privacy/output.ts';
import { baseUrlFrom, toolRunnerFor } from '../tools/flows/tool-runner.ts';
import { withRuntime } from './runtime.ts';

const MAX_WORKERS = 64;
const MAX_RETRIES = 5;

export interface RunFlags {
  suite?: string;
  env?: string;
  baseUrl?: string;
  failed?: boolean;
  workers?: string;
  retries?: string;
  junit?: string;
  html?: string;
  bugs?: string;
  json?: boolean;
}

function wholeNumber(flag: string, text: string | undefined, min: number, max: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new ToolError('invalid_arguments', `${flag}: "${text}" is not a whole number from ${min} to ${max}.`);
}

export function selectionOf(targets: string[], { suite, env, baseUrl, failed }: RunFlags): Selection {
  const isPath = (target: string) => /[\\/]|\.json$/i.test(target);
  const sourceOf = (name: string) => ({ name, file: isPath(name) ? name : undefined });
  return {
    sources: targets.length > 0 ? [...new Set(targets)].map(sourceOf) : undefined,
    suite,
    failedOnly: failed,
    environment: env,
    baseUrl: baseUrlFrom(baseUrl),
  };
}

async function writeReport(path: string, content: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  } catch (error) {
    throw new ToolError('invalid_arguments', `The report ${path} cannot be written: ${messageOf(error)}.`);
  }
}

async function perform(targets: string[], flags: RunFlags) {
  const settings = readSettings();
  settings.runsOnlyFlows = true;
  // With this toolset, sessions record the bodies that a bug file needs.
  if (flags.bugs) settings.toolsets.push('testing');
  const selection = selectionOf(targets, flags);
  const workers = wholeNumber('--workers', flags.workers, 1, MAX_WORKERS);
  const retries = wholeNumber('--retries', flags.retries, 0, MAX_RETRIES);
  const print = flags.json ? console.error : console.log;

  const finished = await withRuntime(async ({ host, registry }) => {
    const tools = toolRunnerFor(host, registry);
    const plan = await planRun(tools, selection);
    for (const { error } of plan.invalid) console.error(printable(error));
    const { run, ended } = await startRun(tools, plan, {
      workers,
      retries,
      onResult: (result, soFar) => print(progressLines(result, soFar)),
    });
    return ended ?? run;
  }, settings);

  print(summaryLine(finished));
  if (flags.junit) await writeReport(flags.junit, junitReport(finished));
  if (flags.html) await writeReport(flags.html, await htmlReport(finished, new RunStore(settings.stateDir)));
  if (!flags.bugs) return { finished };
  const { captureRun } = await import('../bugs/runs.ts');
  const { paths, note } = await captureRun(finished, settings.stateDir, flags.bugs);
  if (paths.length > 0) print(printable([...paths.map((path) => `Wrote ${path}.`), note].join('\n')));
  return { finished, bugs: paths };
}

/** Exits 0, 1 for a failure, or 2 for bad input: a file that was not run, or whatever kept the run from starting. */
export async function run(targets: string[], flags: RunFlags): Promise<number> {
  try {
    const { finished, bugs } = await perform(targets, flags);
    if (flags.json) console.log(JSON.stringify({ ok: true, ...presentRun(finished), bugs }));
    if (finished.status !== 'passed') return 1;
    return finished.invalid ? 2 : 0;
  } catch (error) {
    if (flags.json) console.log(failureAsJson(error));
    console.error(printable(toFailure(error).error));
    return error instanceof ToolError && !hasCode(error, 'browser_unavailable', 'permission_denied') ? 2 : 1;
  }
}
