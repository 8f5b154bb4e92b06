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
  /** Where each step is written, for an error. */
  places: string[];
  /** Only for a flow that was given as a file. */
  file?: string;
  setup?: PlannedFlow;
}

type StoredEnvironment = Environment & { path: string };

export type Plan = Awaited<ReturnType<typeof planFlows>>;

/** The flow's setups, the first to run first, and then the flow. */
export function chainOf(planned: PlannedFlow): PlannedFlow[] {
  return planned.setup ? [...chainOf(planned.setup), planned] : [planned];
}

/** Checks that the flow begins as one that runs by itself must, and checks every step as its tool would. */
export function findStepProblem(tools: ToolRunner, { flow, places }: Pick<ComposedFlow, 'flow' | 'places'>) {
  if (!hasValidFirstStep(flow.steps)) return `${places[0]}: ${FIRST_STEP_RULE}, unless another flow includes this one.`;
  return tools.findInvalidStep(flow.steps.map(withSampleValues), places);
}

function findMissingFile({ flow, places }: PlannedFlow): string | undefined {
  for (const [index, step] of flow.steps.entries()) {
    const missing = filesOf(step).find((path) => !path.includes('{{') && !existsSync(path));
    if (missing) return `${places[index]}: There is no file at ${missing} for it to upload.`;
  }
  return undefined;
}

/** Resolves and checks flows. A setup that several of them name becomes one `PlannedFlow`. */
class Planner {
  readonly #planned = new Map<string, PlannedFlow>();

  constructor(
    private readonly tools: ToolRunner,
    private readonly environment: Partial<StoredEnvironment>,
  ) {}

  #resolve({ flow, path, places }: ComposedFlow, setup: PlannedFlow | undefined): Flow {
    const { environment } = this;
    const earlierSteps = setup ? chainOf(setup).flatMap((each) => each.flow.steps) : [];
    const inherited = earlierSteps.flatMap(({ saveAs = {} }) => Object.keys(saveAs));
    const remedy = environment.path ? `Set it in ${environment.path}` : 'Run the flow in an environment that sets it';
    const missing = (name: string, index: number) => {
      const problem = `It needs the variable ${name}. ${remedy}, or have an earlier step save it with saveAs.`;
      return new ToolError('not_found', `${path} cannot be run. ${places[index]}: ${problem}`, {
        missingVariable: name,
      });
    };
    return resolveFlow(flow, { ...environment, inherited, missing });
  }

  async #findProblem(planned: PlannedFlow): Promise<string | undefined> {
    const { tools } = this;
    const { flow, places } = planned;
    return findStepProblem(tools, planned) ?? findMissingFile(planned) ?? tools.findInvalidSchema(flow.steps, places);
  }

  async plan(composed: ComposedFlow): Promise<PlannedFlow> {
    const { path, places } = composed;
    const known = this.#planned.get(path);
    if (known) return known;
    const setup = composed.setup && (await this.plan(composed.setup));
    const planned = { flow: this.#resolve(composed, setup), path, places, setup };
    const problem = await this.#findProblem(planned);
    if (problem) throw new ToolError('invalid_file', `${path} cannot be used. ${problem}`);
    this.#planned.set(path, planned);
    return planned;
  }
}

async function readEnvironment(tools: ToolRunner, name: string): Promise<StoredEnvironment> {
  const store = environmentStore(tools.host.settings.flowsDir);
  const environment = await store.get(name);
  const path = store.pathOf(name);
  try {
    await tools.checkEmulation(environment.emulate);
  } catch (error) {
    if (!hasCode(error, 'invalid_arguments')) throw error;
    throw new ToolError('invalid_file', `${path} cannot be used. ${error.message}`);
  }
  return { ...environment, path };
}

function requireSecrets({ secrets }: Host, flows: PlannedFlow[]): void {
  const uses = [...new Set(flows.flatMap(chainOf))].flatMap(({ flow, path, places }) =>
    flow.steps.flatMap((step, index) => secretsOf([step]).map((name) => ({ name, path, place: places[index] }))),
  );
  const missing = secrets.unsetAmong([...new Set(uses.map(({ name }) => name))]);
  const first = uses.find(({ name }) => missing.includes(name));
  if (!first) return;
  const problem = `${first.path} cannot be run. ${first.place}: It needs the secret ${first.name}.`;
  throw new ToolError('not_found', `No flow was run. ${problem} ${howToSet(missing)}`, { missingSecrets: missing });
}

/** Checks through the browser, so that the same proxy, certificates and guardrails apply as to the flows. */
export async function checkBaseUrl(tools: ToolRunner, { baseUrl: url, flows }: Plan, signal?: AbortSignal) {
  if (url === undefined || flows.length === 0) return;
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

/** Finds the flows, and checks all that can be checked without a browser. */
export async function planFlows(tools: ToolRunner, selection: Selection) {
  const { host } = tools;
  const { environment, shard = { index: 1, total: 1 } } = selection;
  if (host.settings.readOnly) throw new ToolError('blocked', 'A flow opens pages, and ARC_MCP_READ_ONLY is set.');
  const stored = environment === undefined ? undefined : await readEnvironment(tools, environment);
  const baseUrl = selection.baseUrl ?? stored?.baseUrl;
  const { flows: chosen, invalid } = await chooseFlows(host, selection);

  const planner = new Planner(tools, { ...stored, baseUrl });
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
  return { flows, invalid, environment, baseUrl, emulate: stored?.emulate };
}

/** Finds the flows, and checks all that can be checked before any of them runs. */
export async function planRun(tools: ToolRunner, selection: Selection, signal?: AbortSignal): Promise<Plan> {
  const plan = await planFlows(tools, selection);
  await checkBaseUrl(tools, plan, signal);
  return plan;
}
