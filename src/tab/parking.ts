import type { Deadline } from '../core/deadline.ts';
import { ToolError, tolerate } from '../core/errors.ts';
import type { Parked } from '../page/scripts/parking.ts';
import type { Frame } from './frame.ts';

export function newTicket(): string {
  return `arc-control-${crypto.randomUUID()}`;
}

/** Polls for the outcome of a promise that the page has parked. Gives nothing if the time runs out. */
export async function collect<Value>(frame: Frame, ticket: string, first: Parked<Value>, wait: Deadline) {
  let known: Parked<Value> | undefined = 'isPending' in first ? undefined : first;
  known ??= await wait.poll(async () => {
    const parked = await frame.call('takeParked', { ticket }, { isImpatient: true }).catch(tolerate('tab_loading'));
    if (parked === null) {
      throw new ToolError(
        'outcome_unknown',
        'The page navigated before the script had finished, so its result is lost.',
      );
    }
    return parked && !('isPending' in parked) ? (parked as Parked<Value>) : undefined;
  });
  return known as Exclude<Parked<Value>, { isPending: true }> | undefined;
}
