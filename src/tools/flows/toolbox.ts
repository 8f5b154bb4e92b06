import { ToolError } from '../../core/errors.ts';
import { parseSelector } from '../../core/selectors.ts';
import { problemsIn } from '../../flows/documents.ts';
import { BASE_URL } from '../../flows/environment.ts';
import type { Step } from '../../flows/format.ts';
import type { Toolbox } from '../../flows/runs/plan.ts';
import { selectorsOf } from '../../flows/steps.ts';
import type { Host } from '../../session/host.ts';
import { parseArguments } from '../arguments.ts';
import { parseAddress } from '../browser/address.ts';
import type { Call } from '../call.ts';
import { callTool } from '../pipeline.ts';
import type { Registry } from '../registry.ts';

export function baseUrlFrom(typed: string): string {
  const parsed = BASE_URL.safeParse(parseAddress(typed));
  if (!parsed.success) throw new ToolError('invalid_arguments', `The base URL: ${problemsIn(parsed.error)}.`);
  return parsed.data.replace(/\/$/, '');
}

/** Every step goes through the pipeline, so guardrails, masking and the audit log hold for flows too. */
export function toolboxFor(host: Host, registry: Registry): Toolbox {
  return {
    host,
    callToolIn: (session) => (name, args, signal) => callTool(registry, session, name, args, { signal }),
    onFailure: async (attempt) => (await import('../../bugs/runs.ts')).keepFailure(attempt),
    checkStep(step: Step) {
      parseArguments(registry.require(step.tool), step.args);
      selectorsOf(step).forEach(parseSelector);
    },
  };
}

/** The person is asked wherever that is possible: `confirm` is the agent's word, and stands in only where it is not. */
export function confirmer({ caller, deadline }: Call, isConfirmed: boolean | undefined) {
  return async (question: string): Promise<void> => {
    const answer = caller.confirm ? await caller.confirm(question, deadline) : isConfirmed;
    deadline.throwIfCancelled();
    if (answer) return;
    const refusal = answer === undefined ? 'No answer came from the person.' : 'The person did not agree.';
    const next = caller.confirm ? refusal : 'Pass confirm: true if so.';
    throw new ToolError('confirmation_required', `${question} ${next} Nothing was changed.`);
  };
}
