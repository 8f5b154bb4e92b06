import { ToolError } from '../../core/errors.ts';
import type { Call } from '../call.ts';

/** Asks the person if the client can. Only if it cannot does the agent's `confirm` argument count. */
export function confirmationFor({ caller, deadline }: Call, isConfirmed: boolean | undefined) {
  return async (question: string): Promise<void> => {
    const answer = caller.confirm ? await caller.confirm(question, deadline) : isConfirmed;
    deadline.throwIfCancelled();
    if (answer) return;
    const refusal = answer === undefined ? 'No answer came from the person.' : 'The person did not agree.';
    const next = caller.confirm ? refusal : 'Pass confirm: true if so.';
    throw new ToolError('confirmation_required', `${question} ${next} Nothing was changed.`);
  };
}
