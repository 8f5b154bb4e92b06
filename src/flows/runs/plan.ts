import { resolve } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import { readDocument } from '../documents.ts';
import { FLOW, type Flow } from '../format.ts';
import { environmentStore, flowStore, type InvalidFile } from '../json-store.ts';
import type { ToolRunner } from '../runner.ts';
import { resolveFlow, secretsOf } from '../variables.ts';
import type { FlowResult } from './record.ts';
import { RunStore } from './store.ts';

const BASE_URL_TIMEOUT_MS = 10_000;

/** A saved flow, or one in a file of its own. A file is named by its path until it has been read. */
type Source = { name: string; file?: string };

export interface Selection {
  /** The default is every saved flow. */
  sources?: Source[];
  suite?: string;
  failedOnly?: boolean;
  environment?: string;
  /** Overrides the environment's base URL. */
  baseUrl?: string;
}

export type PlannedFlow = { flow: Flow; file?: string };
export type Plan = Awaited<ReturnType<typeof planRun>>;

/** The flows whose latest finished run failed. */
async function lastFailed(stateDir: string): Promise<FlowResult[]> {
  const results = (await new RunStore(stateDir).all()).flatMap((run) => run.results);
  const oldestFirst = results.filter(({ status }) => status !== 'cancelled').reverse();
  const latest = new Map(oldestFirst.map((result) => [result.file ?? result.name, result]));
  return [...latest.values()].filter(({ status }) => status === 'failed');
}

async function loadFlows({ settings }: Host, { sources, suite, failedOnly }: Selection) {
  const store = flowStore(settings.flowsDir);
  const failed = failedOnly ? await lastFailed(settings.stateDir) : undefined;
  const hasFailed = (key: string) => failed?.some(({ name, file }) => (file ?? name) === key) ?? true;

  const loaded: PlannedFlow[] = [];
  const invalid: InvalidFile[] = [];
  const wanted: Source[] = sources ?? failed ?? (await store.names()).map((name) => ({ name }));
  for (const { name, file } of wanted) {
    try {
      if (file === undefined) loaded.push({ flow: await store.get(name) });
      else loaded.push({ flow: await readDocument(FLOW, file), file: resolve(file) });
    } catch (error) {
      // A flow that was asked for must load. One that failed earlier may have been deleted since.
      if (sources || !(error instanceof ToolError)) throw error;
      if (!failed || error.code !== 'not_found') invalid.push({ name, error: error.message });
    }
  }

  const suites = [...new Set(loaded.flatMap(({ flow }) => flow.suite ?? []))];
  const flows = loaded.filter(({ flow, file }) => (suite ?? flow.suite) === flow.suite && hasFailed(file ?? flow.name));
  if (flows.length > 0 || failedOnly || invalid.length > 0) return { flows, invalid };
  if (suite === undefined) throw new ToolError('not_found', `There is no flow in ${settings.flowsDir}.`);
  throw new ToolError('not_found', `No flow is in the suite ${suite}. The suites are: ${suites.join(', ') || 'none'}.`);
}

function requireSecrets({ secrets }: Host, flows: PlannedFlow[]): void {
  const missing = secretsOf(flows.flatMap(({ flow }) => flow.steps)).filter((name) => !secrets.byName.has(name));
  if (missing.length === 0) return;
  const error = `No flow was run: the file named by ARC_MCP_SECRETS must set ${missing.join(', ')}.`;
  throw new ToolError('not_found', error, { missingSecrets: missing });
}

/** Checks through the browser, so that the same proxy, certificates and guardrails apply as to the flows. */
async function requireReachable({ host, callTool }: ToolRunner, url: string, signal?: AbortSignal): Promise<void> {
  const session = new Session(host, true);
  const { result } = await callTool(session, 'open_url', { url, timeout_ms: BASE_URL_TIMEOUT_MS }, signal);
  await callTool(session, 'close_own_tabs', {});
  await session.end();
  if (result.ok && (result.status !== undefined || result.ready !== 'loading')) return;
  if (!result.ok && result.code !== 'navigation_failed') throw new ToolError(result.code, result.error);
  const reason = result.ok ? `Nothing came within ${BASE_URL_TIMEOUT_MS / 1_000} s.` : result.error;
  throw new ToolError('navigation_failed', `No flow was run: the base URL ${url} does not answer. ${reason}`);
}

/** Finds the flows, and checks all that can be checked before any of them runs. */
export async function planRun(tools: ToolRunner, selection: Selection, signal?: AbortSignal) {
  const { host } = tools;
  const { flowsDir } = host.settings;
  const { environment } = selection;
  const stored = environment === undefined ? undefined : await environmentStore(flowsDir).get(environment);
  const baseUrl = selection.baseUrl ?? stored?.baseUrl;
  const { flows: chosen, invalid } = await loadFlows(host, selection);

  const flows: PlannedFlow[] = [];
  for (const { flow: written, file } of chosen) {
    const flow = resolveFlow(written, { baseUrl, variables: stored?.variables });
    const problem = tools.findInvalidStep(flow.steps);
    if (problem === undefined) {
      flows.push({ flow, file });
      continue;
    }
    const error = `${file ?? flowStore(flowsDir).pathOf(flow.name)} cannot be used. ${problem}`;
    if (selection.sources) throw new ToolError('invalid_file', error);
    invalid.push({ name: flow.name, error });
  }
  if (flows.length === 0 && invalid[0]) throw new ToolError('invalid_file', invalid[0].error, { invalid });
  requireSecrets(host, flows);
  if (baseUrl !== undefined && flows.length > 0) await requireReachable(tools, baseUrl, signal);
  return { flows, invalid, environment, baseUrl };
}
