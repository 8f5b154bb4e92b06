import { existsSync } from 'node:fs';
import { hasCode, ToolError } from '../../core/errors.ts';
import { howToSet } from '../../privacy/secrets.ts';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import { type ComposedFlow, filesOf } from '../composition.ts';
import type { Environment } from '../environment.ts';
import { FIRST_STEP_RULE, type Flow, hasValidFirstStep } from '../format.ts';
import { environmentStore } from '../json-store.ts';
import type { ToolRunner } from '../runner/tool-runner.ts';
import { resolveFlow, secretsOf, withSampleValues } from '../variables.ts';
import { chooseFlows, type Selection } from './selection.ts';

const BASE_URL_TIMEOUT_MS = 10_000;
/** A proxy answers with these for an application that is not there. */
const GATEWAY_STATUSES = new Set<unknown>([502, 503, 504]);

export interface PlannedFlow {
  flow: Flow;
  path: string;
  /** Only for a flow that was given as a file. */
  file?: string;
  setup?: PlannedFlow;
}

export type Plan = Awaited<ReturnType<typeof planRun>>;

/** The flow's setups, the first to run first, and then the flow. */
export function chainOf(planned: PlannedFlow): PlannedFlow[] {
  return planned.setup ? [...chainOf(planned.setup), planned] : [planned];
}

function missingFileOf({ steps }: Flow): string | undefined {
  const missing = steps.flatMap(filesOf).find((path) => !path.includes('{{') && !existsSync(path));
  return missing && `There is no file at ${missing} for it to upload.`;
}

/** Resolves and checks flows. A setup that several of them name becomes one `PlannedFlow`. */
class Planner {
  readonly #planned = new Map<string, PlannedFlow>();

  constructor(
    private readonly tools: ToolRunner,
    private readonly environment: Partial<Environment>,
  ) {}

  async plan({ flow: written, path, setup: itsSetup, places }: ComposedFlow): Promise<PlannedFlow> {
    const known = this.#planned.get(path);
    if (known) return known;
    const setup = itsSetup && (await this.plan(itsSetup));
    const earlierSteps = setup ? chainOf(setup).flatMap(({ flow }) => flow.steps) : [];
    const inherited = earlierSteps.flatMap(({ saveAs = {} }) => Object.keys(saveAs));
    const flow = resolveFlow(written, this.environment, inherited);
    const problem = hasValidFirstStep(flow.steps)
      ? (this.tools.findInvalidStep(flow.steps.map(withSampleValues), places) ??
        missingFileOf(flow) ??
        (await this.tools.findInvalidSchema(flow.steps, places)))
      : `steps: ${FIRST_STEP_RULE}.`;
    if (problem) throw new ToolError('invalid_file', `${path} cannot be used. ${problem}`);
    const planned = { flow, path, setup };
    this.#planned.set(path, planned);
    return planned;
  }
}

async function readEnvironment(tools: ToolRunner, name: string): Promise<Environment> {
  const store = environmentStore(tools.host.settings.flowsDir);
  const environment = await store.get(name);
  try {
    tools.checkEmulation(environment.emulate);
  } catch (error) {
    if (!hasCode(error, 'invalid_arguments')) throw error;
    throw new ToolError('invalid_file', `${store.pathOf(name)} cannot be used. ${error.message}`);
  }
  return environment;
}

function requireSecrets({ secrets }: Host, flows: PlannedFlow[]): void {
  const steps = flows.flatMap(chainOf).flatMap(({ flow }) => flow.steps);
  const missing = secrets.unsetAmong(secretsOf(steps));
  if (missing.length === 0) return;
  throw new ToolError('not_found', `No flow was run. ${howToSet(missing)}`, { missingSecrets: missing });
}

/** Checks through the browser, so that the same proxy, certificates and guardrails apply as to the flows. */
async function requireReachable(tools: ToolRunner, url: string, signal?: AbortSignal): Promise<void> {
  const caller = tools.callerFor(new Session(tools.host, true), { signal });
  const { result } = await caller
    .call('open_url', { url, timeout_ms: BASE_URL_TIMEOUT_MS })
    .finally(() => caller.end());
  if (result.ok && GATEWAY_STATUSES.has(result.status)) {
    throw new ToolError('navigation_failed', `No flow was run: the base URL ${url} answers with ${result.status}.`);
  }
  if (result.ok && (result.status !== undefined || result.ready !== 'loading')) return;
  if (!result.ok && result.code !== 'navigation_failed') throw new ToolError(result.code, result.error);
  const reason = result.ok ? `Nothing came within ${BASE_URL_TIMEOUT_MS / 1_000} s.` : result.error;
  throw new ToolError('navigation_failed', `No flow was run: the base URL ${url} does not answer. ${reason}`);
}

/** Finds the flows, and checks all that can be checked before any of them runs. */
export async function planRun(tools: ToolRunner, selection: Selection, signal?: AbortSignal) {
  const { host } = tools;
  const { environment, shard = { index: 1, total: 1 } } = selection;
  if (host.settings.readOnly) throw new ToolError('blocked', 'A flow opens pages, and ARC_MCP_READ_ONLY is set.');
  const stored = environment === undefined ? undefined : await readEnvironment(tools, environment);
  const baseUrl = selection.baseUrl ?? stored?.baseUrl;
  const { flows: chosen, invalid } = await chooseFlows(host, selection);

  const planner = new Planner(tools, { baseUrl, variables: stored?.variables });
  const all: PlannedFlow[] = [];
  for (const { file, isOnlyIncluded, ...composed } of chosen) {
    try {
      all.push(Object.assign(await planner.plan(composed), { file }));
    } catch (error) {
      const lacksVariable = error instanceof ToolError && error.details.missingVariable;
      if (isOnlyIncluded && (lacksVariable || !hasValidFirstStep(composed.flow.steps))) continue;
      if (selection.sources || !hasCode(error, 'invalid_file')) throw error;
      invalid.push({ name: composed.flow.name, error: error.message });
    }
  }
  if (all.length === 0 && invalid[0]) throw new ToolError('invalid_file', invalid[0].error, { invalid });
  const flows = [...new Set(all)].filter((_, index) => index % shard.total === shard.index - 1);
  requireSecrets(host, flows);
  if (baseUrl !== undefined && flows.length > 0) await requireReachable(tools, baseUrl, signal);
  return { flows, invalid, environment, baseUrl, emulate: stored?.emulate };
}
