import { Deadline } from '../../../core/deadline.ts';
import { ToolError } from '../../../core/errors.ts';
import { Session } from '../../../session/session.ts';
import { callTool } from '../../../tools/pipeline.ts';
import { Registry } from '../../../tools/registry.ts';
import type { Runtime } from '../../runtime.ts';
import { type Check, type Finding, runCheck } from '../finding.ts';
import type { Site } from './site.ts';

const CONFIRMATION_MS = 5_000;
const TIMED_RUNS = 15;

/** One run of the live checks: a session of its own, held to the guardrails like any other. */
export class LiveCheckRun {
  readonly checks: Check[] = [];
  readonly session: Session;
  readonly #registry: Registry;

  constructor(
    { host }: Runtime,
    readonly site: Site,
  ) {
    this.session = new Session(host);
    this.#registry = new Registry({ ...host.settings, toolsets: ['browser'] });
  }

  /** Gives false for a failure. */
  async check(name: string, probe: () => Promise<Finding>): Promise<boolean> {
    const check = await runCheck(name, probe);
    this.checks.push(check);
    return check.status !== 'fail';
  }

  async checkEach<Subject>(subject: Subject, probes: Record<string, (subject: Subject) => Promise<Finding>>) {
    for (const [name, probe] of Object.entries(probes)) await this.check(name, () => probe(subject));
  }

  /** Throws a failure. */
  async call(name: string, args: object = {}): Promise<Record<string, unknown>> {
    const { result } = await callTool(this.#registry, this.session, name, args);
    if (!result.ok) throw new ToolError(result.code, `${name} gave ${result.code}: ${result.error}`);
    return result;
  }

  /** Always by id, since a read with none could fall back on the person's tab. */
  callOnTab(name: string, args: object = {}) {
    return this.call(name, { ...args, tab_id: this.tabId });
  }

  get tabId(): string {
    const [id] = this.session.tabs.ids;
    if (id === undefined) throw new ToolError('tab_not_found', "The test's tab has been closed.");
    return id;
  }
}

export function eventually(holds: () => unknown): Promise<boolean> {
  return new Deadline(CONFIRMATION_MS).until(holds);
}

export async function medianTime(work: () => Promise<unknown>, runs = TIMED_RUNS): Promise<string> {
  const times: number[] = [];
  while (times.length < runs) {
    const startedAt = performance.now();
    await work();
    times.push(performance.now() - startedAt);
  }
  return `${times.sort((one, other) => one - other)[Math.floor(runs / 2)]?.toFixed(1)} ms`;
}
