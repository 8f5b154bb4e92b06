import type { Deadline } from '../core/deadline.ts';
import { ToolError, tolerate } from '../core/errors.ts';
import type { PromiseState } from '../page/scripts/promises.ts';
import type { Frame } from './frame.ts';

export function newPromiseId(): string {
  return `arc-control-${crypto.randomUUID()}`;
}

/** Polls for the outcome of a promise that the page has parked. Gives nothing if the time runs out. */
export async function collect<Value>(frame: Frame, promiseId: string, first: PromiseState<Value>, wait: Deadline) {
  let known: PromiseState<Value> | undefined = 'isPending' in first ? undefined : first;
  known ??= await wait.poll(async () => {
    const parked = await frame
      .call('takePromiseState', { promiseId }, { failIfLoading: true })
      .catch(tolerate('tab_loading'));
    if (parked === null) {
      throw new ToolError(
        'outcome_unknown',
        'The page navigated before the script had finished, so its result is lost.',
      );
    }
    return parked && !('isPending' in parked) ? (parked as PromiseState<Value>) : undefined;
  });
  return known as Exclude<PromiseState<Value>, { isPending: true }> | undefined;
}
