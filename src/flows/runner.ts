import type { Cause } from '../core/cause.ts';
import { type ErrorCode, type Failure, ToolError } from '../core/errors.ts';
import { MASK } from '../core/text.ts';
import type { Host } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { type CallInTab, type Evidence, gatherEvidence, suggestSelector } from './evidence.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Flow, Step } from './format.ts';
import { type Healing, performStep } from './healing.ts';
import { seemsToBePassword } from './passwords.ts';
import { describeStep, targetsOf } from './steps.ts';
import { FlowTabs } from './tabs.ts';
import { rewriteStep } from './variables.ts';

/** A report has no candidates and its reader takes no snapshots, so these sentences are dropped from it. */
const ADVICE_FOR_AGENTS = / (?:The nearest are in candidates|Take a snapshot to see what is there)\./;

/** What flows need from the tools, which are a layer above them. */
export interface ToolRunner {
  host: Host;
  callTool(session: Session, name: string, args: object, signal?: AbortSignal): ReturnType<CallInTab>;
  /** Describes the first step whose arguments its tool would refuse. */
  findInvalidStep(steps: Step[]): string | undefined;
  storeBug(failed: FailedFlow, runId: string, index: number): Promise<void>;
}

export interface StepResult {
  /** One line that says what the step is. */
  step: string;
  status: 'passed' | 'healed' | 'failed';
  durationMs: number;
  healed?: Healing[];
}

export interface FlowFailure {
  /** The step's index, from 0. */
  failedIndex: number;
  step: Pick<Step, 'tool' | 'args'>;
  code: ErrorCode;
  error: string;
  /** Missing from the runs that version 0.5.0 stored. */
  cause?: Cause;
  expected?: unknown;
  actual?: unknown;
  /** A working selector for the most similar control. */
  suggestion?: string;
  fingerprint: string;
}

export interface Outcome {
  status: 'passed' | 'failed' | 'cancelled';
  /** The steps that ran. */
  steps: StepResult[];
  failure?: FlowFailure;
}

/** A flow that has just failed. Its tab is still as the failure left it. */
export interface FailedFlow {
  flow: Flow;
  failure: FlowFailure;
  evidence: Evidence;
  session: Session;
  call: CallInTab;
}

interface RunnerOptions {
  /** The session ends with the flow, and its tabs are closed. By default it is a new one with cookies of its own. */
  session?: Session;
  signal?: AbortSignal;
  /** Called before the first navigation, with the flow's tab open and blank. */
  beforeStart?(tabId: string): Promise<void>;
  onFailure?(failed: FailedFlow): Promise<void>;
}

/** A flow that was written by hand may hold a password in clear, which must not reach a report. */
function maskedStep({ tool, args }: Step, session: Session): Step {
  const step = { tool, args: structuredClone(args) };
  for (const { holder, selector, valueKey = '' } of targetsOf(step)) {
    const value = String(holder[valueKey] ?? '');
    if (!value.startsWith('{{') && seemsToBePassword(selector, value)) holder[valueKey] = MASK;
  }
  return rewriteStep(step, (text) => session.passwords.maskAnywhere(session.mask(text)));
}

/** Runs a flow that has been through `resolveFlow`, once. A failed step is returned as the outcome, not thrown. */
export async function runFlow(flow: Flow, tools: ToolRunner, options: RunnerOptions): Promise<Outcome> {
  const { session = new Session(tools.host, true), signal, beforeStart, onFailure } = options;
  const tabs = new FlowTabs();
  const steps: StepResult[] = [];
  const call: CallInTab = async (tool, args) => {
    const reply = await tools.callTool(session, tool, tabs.argsFor(tool, args), signal);
    tabs.update(tool, reply.result);
    return reply;
  };

  const attempt = async (step: Step): Promise<{ problem?: Failure; healed: Healing[] }> => {
    if (step.tab !== undefined && !tabs.switchTo(step.tab)) {
      return { problem: { code: 'tab_not_found', error: `The flow has not opened a tab ${step.tab}.` }, healed: [] };
    }
    const { result, healed } = await performStep(call, step);
    if (!result.ok) return { problem: result, healed };
    if (step.opensTab && !result.newTab) {
      return { problem: { code: 'expectation_failed', error: 'The action did not open a new tab.' }, healed };
    }
    // Without DevTools, a page's console is recorded only from the first time that it is read.
    const isNewPage = step.tool === 'open_url' || result.newTab;
    if (isNewPage && !tools.host.driver.logsFromStart) await call('console_messages', { limit: 1 });
    return { healed };
  };

  const fail = async (step: Step, problem: Failure): Promise<Outcome> => {
    const { code, error, cause = {}, expected, actual, candidates } = problem;
    const tabId = tabs.currentId;
    const evidence = tabId ? await gatherEvidence(call) : { consoleErrors: [], failedRequests: [], missing: [] };
    const failure = {
      failedIndex: steps.length - 1,
      step: maskedStep(step, session),
      code,
      error: error.replace(ADVICE_FOR_AGENTS, ''),
      cause,
      expected,
      actual,
      suggestion: await suggestSelector(call, candidates),
      fingerprint: fingerprintOf(step, { code, error, cause }),
    };
    // With no tab id at all, a read would fall back to the person's active tab.
    const callInTab: CallInTab = (tool, args) => tools.callTool(session, tool, { ...args, tab_id: tabId ?? 'none' });
    await onFailure?.({ flow, failure, evidence, session, call: callInTab });
    return { status: 'failed', steps, failure };
  };

  try {
    if (beforeStart) {
      const { result } = await call('open_url', { url: 'about:blank' });
      if (!result.ok) throw ToolError.from(result);
      await beforeStart(tabs.currentId as string);
    }
    for (const [index, step] of flow.steps.entries()) {
      // The first step must load its page in the tab that `beforeStart` prepared.
      const args = beforeStart && index === 0 ? { ...step.args, new_tab: false } : step.args;
      const startedAt = performance.now();
      const { problem, healed } = await attempt({ ...step, args });
      if (problem && signal?.aborted) return { status: 'cancelled', steps };
      steps.push({
        step: describeStep(maskedStep(step, session)),
        status: problem ? 'failed' : healed.length > 0 ? 'healed' : 'passed',
        durationMs: Math.round(performance.now() - startedAt),
        healed: healed.length > 0 ? healed : undefined,
      });
      if (problem) return await fail(step, problem);
    }
    return { status: 'passed', steps };
  } finally {
    await tools.callTool(session, 'close_own_tabs', {});
    await session.end();
  }
}
