import { hasCode, messageOf, ToolError } from '../../core/errors.ts';
import { pageOf } from '../../core/paging.ts';
import { includesIgnoringCase, joinNotes } from '../../core/text.ts';
import { startRun } from '../../flows/runs/execution.ts';
import { failureGroupsOf, trendsOf } from '../../flows/runs/history.ts';
import { planRun } from '../../flows/runs/plan.ts';
import type { Run } from '../../flows/runs/record.ts';
import { RunStore } from '../../flows/runs/store.ts';
import { overviewOf, presentFailure, presentRun } from '../../flows/runs/summary.ts';
import type { Call } from '../call.ts';
import type { RunFlowsArgs, RunsArgs } from './definitions.ts';
import { toolRunnerFor } from './tool-runner.ts';

const FIRST_PAGE = { limit: 50, offset: 0 };
const MAX_LINKED_FAILURES = 5;
const CANCEL_MS = 10_000;

const storeOf = ({ session }: Call) => new RunStore(session.host.settings.stateDir);

function nameFilter({ query = '' }: RunsArgs) {
  return ({ name }: { name: string }) => includesIgnoringCase(name, query);
}

/** Reads the stored run, so that it also works for a run in another process. */
async function watch(runId: string, timeoutMs: number, call: Call, ended?: Promise<unknown>): Promise<Run> {
  const store = storeOf(call);
  let reported = -1;
  const check = async () => {
    const run = await store.get(runId);
    const done = run.results.length;
    if (done > reported) call.caller.progress?.(done, run.total, `${done} of ${run.total} flows`);
    reported = done;
    return run.status === 'running' ? undefined : run;
  };
  return (await call.deadline.within(timeoutMs).poll(check, () => ended)) ?? store.get(runId);
}

function report(run: Run, call: Call, range = FIRST_PAGE, results = run.results) {
  const shown = presentRun(run, range, results);
  for (const { name, failure } of shown.results.filter((result) => result.failure).slice(0, MAX_LINKED_FAILURES)) {
    const link = (uri: string | undefined, what: string, mimeType?: string) =>
      uri && call.attachments.push({ type: 'resource_link', uri, name: `${name}: ${what}`, mimeType });
    link(failure?.evidence, 'outline, console errors and failed requests', 'application/json');
    link(failure?.screenshot, 'screenshot');
  }
  const note = joinNotes(
    run.status === 'running' &&
      'The run has not ended. To wait for it, call runs with action: get, this run_id and a timeout_ms.',
    run.total === 0 && 'No flow failed when it last ran, so none was run.',
    run.invalid && 'The flows that are listed under invalid were not run.',
  );
  return { ...shown, note };
}

export async function handleRunFlows(args: RunFlowsArgs, call: Call) {
  const { names, suite, environment, retries, idempotency_key: idempotencyKey, timeout_ms } = args;
  const { heal, fail_on_page_errors: failOnPageErrors } = args;
  const store = storeOf(call);
  const earlier = await store.withKey(idempotencyKey);
  if (earlier) return report(await watch(earlier.runId, timeout_ms, call), call);

  const tools = toolRunnerFor(call.session.host, call.registry);
  const sources = names && [...new Set(names)].map((name) => ({ name }));
  const selection = { sources, suite, environment, failedOnly: args.failed_only };
  const plan = await planRun(tools, selection, call.deadline.signal);
  const { run, ended } = await startRun(tools, plan, { retries, idempotencyKey, heal, failOnPageErrors });
  // The call may have returned by the time the run breaks, so the error goes to the server's log.
  const settled = ended?.catch((error: unknown) => console.error(`The run ${run.runId} broke: ${messageOf(error)}`));
  try {
    const watched = await watch(run.runId, timeout_ms, call, settled);
    const [first] = watched.results;
    const noneCouldRun = watched.results.every(({ error }) => error);
    if (first?.error && noneCouldRun) throw ToolError.from({ ...first.error, runId: run.runId });
    return report(watched, call);
  } catch (error) {
    if (ended && hasCode(error, 'cancelled')) await store.requestCancel(run.runId);
    throw error;
  }
}

async function cancel({ run_id: runId = '' }: RunsArgs, call: Call) {
  const store = storeOf(call);
  const before = await store.get(runId);
  if (before.status !== 'running') return { ...overviewOf(before), note: 'The run had already ended.' };
  await store.requestCancel(runId);
  const run = await watch(runId, CANCEL_MS, call);
  const note = run.status === 'running' ? 'The run was asked to stop, but has not stopped yet.' : undefined;
  return { ...overviewOf(run), note };
}

async function get(args: RunsArgs, call: Call) {
  const runId = args.run_id ?? (await storeOf(call).ids())[0];
  if (runId === undefined) throw new ToolError('not_found', 'No flow has been run yet. Call run_flows.');
  const run = await watch(runId, args.timeout_ms, call);
  return report(run, call, args, run.results.filter(nameFilter(args)));
}

/** The run that the call names, or else all of them. */
async function chosenRuns({ run_id }: RunsArgs, call: Call): Promise<Run[]> {
  const store = storeOf(call);
  return run_id === undefined ? store.all() : [await store.get(run_id)];
}

async function list(args: RunsArgs, call: Call) {
  const all = await chosenRuns(args, call);
  const matching = args.query ? all.filter((run) => run.results.some(nameFilter(args))) : all;
  const { items, ...counts } = pageOf(matching, args);
  return { runs: items.map(overviewOf), ...counts };
}

async function trend(args: RunsArgs, call: Call) {
  const { items, ...counts } = pageOf(trendsOf(await chosenRuns(args, call)).filter(nameFilter(args)), args);
  return { flows: items, ...counts };
}

async function triage(args: RunsArgs, call: Call) {
  const matching = failureGroupsOf(await chosenRuns(args, call)).filter(({ fingerprints, flows, latest }) =>
    [...fingerprints, latest.failure.error, ...flows].some((text) => includesIgnoringCase(text, args.query ?? '')),
  );
  const { items, ...counts } = pageOf(matching, args);
  const groups = items.map(({ latest: { run, result, id, failure }, fingerprints, ...group }) => ({
    ...group,
    latest: { runId: run.runId, name: result.name, ...presentFailure(run.runId, id, failure) },
  }));
  return { groups, ...counts };
}

async function impact({ old: oldPath = '', new: newPath = '' }: RunsArgs, { session }: Call) {
  const { settings, fileRoots } = session.host;
  const { impactOf } = await import('../../flows/openapi/impact.ts');
  return impactOf(oldPath, newPath, settings, (path) => fileRoots.admit(path));
}

export const ACTIONS = { list, get, cancel, trend, triage, impact };
