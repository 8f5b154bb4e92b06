import { resolve } from 'node:path';
import { hasCode, ToolError } from '../../core/errors.ts';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import { environmentShelf } from '../environment.ts';
import { type Flow, readFlowFile, type Step } from '../format.ts';
import type { CallTool, Outcome } from '../runner.ts';
import { flowShelf, type Invalid } from '../shelf.ts';
import { resolveFlow, secretsOf } from '../variables.ts';
import type { FlowResult } from './record.ts';
import { RunStore } from './store.ts';

const ANSWER_MS = 10_000;

/** A flow that has just failed, with its tab still as the failure left it. */
export interface FailedAttempt {
  runId: string;
  index: number;
  flow: Flow;
  outcome: Required<Outcome>;
  session: Session;
  callTool: CallTool;
  tabId: string | undefined;
}

/** What flows need of the tools, which are a layer above them. */
export interface Toolbox {
  host: Host;
  callToolIn(session: Session): CallTool;
  /** Throws for a step whose tool would refuse its arguments. */
  checkStep(step: Step): void;
  onFailure(attempt: FailedAttempt): Promise<void>;
}

/** A saved flow, or one in a file of its own. */
export type Source = { name: string; file?: undefined } | { name?: string; file: string };

export interface Selection {
  /** Without them, every saved flow. */
  sources?: Source[];
  suite?: string;
  failedOnly?: boolean;
  environment?: string;
  /** Wins over the environment's. */
  baseUrl?: string;
}

export interface Plan {
  /** Resolved, and ready to run. */
  flows: { flow: Flow; file?: string }[];
  invalid: Invalid[];
  environment?: string;
  baseUrl?: string;
}

/** The flows that failed the last time that they ran to an end. */
async function lastFailed(stateDir: string): Promise<FlowResult[]> {
  const results = (await new RunStore(stateDir).all()).flatMap((run) => run.results);
  const oldestFirst = results.filter(({ status }) => status !== 'cancelled').reverse();
  const latest = new Map(oldestFirst.map((result) => [result.file ?? result.name, result]));
  return [...latest.values()].filter(({ status }) => status === 'failed');
}

async function choose({ settings }: Host, { sources, suite, failedOnly }: Selection) {
  const shelf = flowShelf(settings.flowsDir);
  const load = async ({ name, file }: Source) =>
    file === undefined ? { flow: await shelf.get(name) } : { flow: await readFlowFile(file), file: resolve(file) };
  const failed = failedOnly ? await lastFailed(settings.stateDir) : undefined;
  const hasFailed = (key: string) => failed?.some(({ name, file }) => (file ?? name) === key) ?? true;

  let flows: Plan['flows'] = [];
  let invalid: Invalid[] = [];
  if (sources) {
    for (const source of sources) flows.push(await load(source));
  } else if (failed) {
    for (const source of failed) {
      try {
        flows.push(await load(source as Source));
      } catch (error) {
        if (!hasCode(error, 'not_found', 'invalid_file')) throw error;
        if (error.code === 'invalid_file') invalid.push({ name: source.name, error: error.message });
      }
    }
  } else {
    const all = await shelf.all();
    flows = all.items.map((flow) => ({ flow }));
    invalid = all.invalid;
  }

  const suites = [...new Set(flows.flatMap(({ flow }) => flow.suite ?? []))];
  flows = flows.filter(({ flow, file }) => (suite ?? flow.suite) === flow.suite && hasFailed(file ?? flow.name));
  if (flows.length > 0 || failedOnly || invalid.length > 0) return { flows, invalid };
  if (suite === undefined) throw new ToolError('not_found', `There is no flow in ${settings.flowsDir}.`);
  throw new ToolError('not_found', `No flow is in the suite ${suite}. The suites are: ${suites.join(', ') || 'none'}.`);
}

/** The first step whose arguments its tool would refuse, and why. */
export function faultIn(steps: Step[], checkStep: Toolbox['checkStep']): string | undefined {
  for (const [index, step] of steps.entries()) {
    try {
      checkStep(step);
    } catch (error) {
      if (!hasCode(error, 'invalid_arguments', 'invalid_selector')) throw error;
      return `steps[${index}]: ${error.message}`;
    }
  }
  return undefined;
}

function requireSecrets({ secrets }: Host, flows: Plan['flows']): void {
  const missing = secretsOf(flows.flatMap(({ flow }) => flow.steps)).filter((name) => !secrets.byName.has(name));
  if (missing.length === 0) return;
  const error = `No flow was run: the file named by ARC_MCP_SECRETS must set ${missing.join(', ')}.`;
  throw new ToolError('not_found', error, { missingSecrets: missing });
}

/** Asks through the browser, whose proxy, certificates and guardrails are the ones that the flows will meet. */
async function requireAnswer({ host, callToolIn }: Toolbox, url: string, signal?: AbortSignal): Promise<void> {
  const callTool = callToolIn(new Session(host, true));
  const { result } = await callTool('open_url', { url, timeout_ms: ANSWER_MS }, signal);
  await callTool('close_own_tabs', {});
  if (result.ok && (result.status !== undefined || result.ready !== 'loading')) return;
  if (!result.ok && result.code !== 'navigation_failed') throw new ToolError(result.code, result.error);
  const reason = result.ok ? `Nothing came within ${ANSWER_MS / 1_000} s.` : result.error;
  throw new ToolError('navigation_failed', `No flow was run: the base URL ${url} does not answer. ${reason}`);
}

/** Finds the flows, and checks all that can be checked before any of them runs. */
export async function planRun(toolbox: Toolbox, selection: Selection, signal?: AbortSignal): Promise<Plan> {
  const { host, checkStep } = toolbox;
  const { flowsDir } = host.settings;
  const { environment } = selection;
  const stored = environment === undefined ? undefined : await environmentShelf(flowsDir).get(environment);
  const baseUrl = selection.baseUrl ?? stored?.baseUrl;
  const { flows: chosen, invalid } = await choose(host, selection);

  const flows: Plan['flows'] = [];
  for (const { flow: written, file } of chosen) {
    const flow = resolveFlow(written, { baseUrl, variables: stored?.variables });
    const fault = faultIn(flow.steps, checkStep);
    if (fault === undefined) {
      flows.push({ flow, file });
      continue;
    }
    const error = `${file ?? flowShelf(flowsDir).pathOf(flow.name)} cannot be used. ${fault}`;
    if (selection.sources) throw new ToolError('invalid_file', error);
    invalid.push({ name: flow.name, error });
  }
  if (flows.length === 0 && invalid[0]) throw new ToolError('invalid_file', invalid[0].error, { invalid });
  requireSecrets(host, flows);
  if (baseUrl !== undefined && flows.length > 0) await requireAnswer(toolbox, baseUrl, signal);
  return { flows, invalid, environment, baseUrl };
}
