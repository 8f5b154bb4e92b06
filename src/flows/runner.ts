import type { Cause } from '../core/cause.ts';
import { type ErrorCode, type Failure, ToolError } from '../core/errors.ts';
import type { Attachment, Result } from '../core/result.ts';
import { MASK } from '../core/text.ts';
import { type Evidence, gatherEvidence, suggestSelector } from './evidence.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Flow, Step } from './format.ts';
import { type Healing, performStep } from './healing.ts';
import { seemsToBePassword } from './passwords.ts';
import { describeStep, targetsOf } from './steps.ts';
import { FlowTabs } from './tabs.ts';

/** Calls a tool in a session that is the flow's alone: all its tabs are closed at the end. */
export type CallTool = (
  name: string,
  args: object,
  signal?: AbortSignal,
) => Promise<{ result: Result; attachments: Attachment[] }>;

export interface StepResult {
  /** One line that says what the step is. */
  step: string;
  status: 'passed' | 'healed' | 'failed';
  durationMs: number;
  healed?: Healing[];
}

export interface FlowFailure {
  /** Of the step, from 0. */
  failedIndex: number;
  step: Pick<Step, 'tool' | 'args'>;
  code: ErrorCode;
  error: string;
  /** Missing from the runs that version 0.5.0 stored. */
  cause?: Cause;
  expected?: unknown;
  actual?: unknown;
  /** The nearest selector that does match. */
  suggestion?: string;
  fingerprint: string;
}

export interface Outcome {
  status: 'passed' | 'failed' | 'cancelled';
  /** Those that ran. */
  steps: StepResult[];
  failure?: FlowFailure;
  evidence?: Evidence;
}

interface RunnerHooks {
  /** Called before the first navigation, with the flow's tab open and blank. */
  beforeStart?(tabId: string): Promise<void>;
  /** Called while the tab is still as the failure left it. There is no tab if none could be opened. */
  onFailure?(failed: Required<Outcome>, tabId: string | undefined): Promise<void>;
}

export interface RunnerOptions extends RunnerHooks {
  callTool: CallTool;
  signal?: AbortSignal;
  /** Without DevTools, a page's console is recorded only from the first time that it is asked for. */
  needsRecorder?: boolean;
}

function shownStep({ tool, args }: Step): FlowFailure['step'] {
  const step = { tool, args: structuredClone(args) };
  for (const { holder, selector, entryKey = '' } of targetsOf(step)) {
    const value = String(holder[entryKey] ?? '');
    if (!value.startsWith('{{') && seemsToBePassword(selector, value)) holder[entryKey] = MASK;
  }
  return step;
}

/** Runs a flow once, as it is: `resolveFlow` comes first. A failed step is an outcome, and never thrown. */
export async function runFlow(flow: Flow, options: RunnerOptions): Promise<Outcome> {
  const { callTool, signal, beforeStart, onFailure, needsRecorder } = options;
  const tabs = new FlowTabs();
  const steps: StepResult[] = [];
  const look = (tool: string, args: object) => callTool(tool, tabs.argsFor(tool, args), signal);
  const ask = async (tool: string, args: object) => {
    const { result } = await look(tool, args);
    tabs.take(tool, result);
    return result;
  };

  const attempt = async (step: Step): Promise<{ problem?: Failure; healed: Healing[] }> => {
    if (step.tab !== undefined && !tabs.turnTo(step.tab)) {
      return { problem: { code: 'tab_not_found', error: `The flow has not opened a tab ${step.tab}.` }, healed: [] };
    }
    const { result, healed } = await performStep(ask, step);
    if (!result.ok) return { problem: result, healed };
    if (step.opensTab && !result.newTab) {
      return { problem: { code: 'expectation_failed', error: 'The action did not open a new tab.' }, healed };
    }
    if (needsRecorder && (step.tool === 'open_url' || result.newTab)) await look('console_messages', { limit: 1 });
    return { healed };
  };

  const fail = async (step: Step, problem: Failure): Promise<Outcome> => {
    const { code, error, cause = {}, expected, actual, candidates } = problem;
    const tabId = tabs.currentId;
    const evidence = tabId ? await gatherEvidence(look) : { consoleErrors: [], failedRequests: [], missing: [] };
    const failure = {
      failedIndex: steps.length - 1,
      step: shownStep(step),
      code,
      error: error.replace(/ (?:The nearest are in candidates|Take a snapshot to see what is there)\./, ''),
      cause,
      expected,
      actual,
      suggestion: await suggestSelector(look, candidates),
      fingerprint: fingerprintOf(step, { code, error, cause }),
    };
    const outcome = { status: 'failed' as const, steps, failure, evidence };
    await onFailure?.(outcome, tabId);
    return outcome;
  };

  try {
    if (beforeStart) {
      const opened = await ask('open_url', { url: 'about:blank' });
      if (!opened.ok) throw ToolError.from(opened);
      tabs.isBlank = true;
      await beforeStart(tabs.currentId as string);
    }
    for (const step of flow.steps) {
      const startedAt = performance.now();
      const { problem, healed } = await attempt(step);
      if (problem && signal?.aborted) return { status: 'cancelled', steps };
      steps.push({
        step: describeStep(step),
        status: problem ? 'failed' : healed.length > 0 ? 'healed' : 'passed',
        durationMs: Math.round(performance.now() - startedAt),
        healed: healed.length > 0 ? healed : undefined,
      });
      if (problem) return await fail(step, problem);
    }
    return { status: 'passed', steps };
  } finally {
    await callTool('close_own_tabs', {});
  }
}
