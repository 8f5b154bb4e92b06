import { messageOf } from '../../core/errors.ts';

/** Arc does not await promises, so their outcomes wait here until the host asks. */
export type Parked<Value> = { isPending: true } | { value: Value } | { error: string };

const MAX_PARKED = 20;
const parked = new Map<string, Parked<unknown>>();

export function park<Value>(ticket: string, work: Value | Promise<Value>): Parked<Value> {
  if (!(work instanceof Promise)) return { value: work };
  parked.set(ticket, { isPending: true });
  for (const oldest of [...parked.keys()].slice(0, -MAX_PARKED)) parked.delete(oldest);
  work.then(
    (value) => parked.set(ticket, { value }),
    (error) => parked.set(ticket, { error: messageOf(error) }),
  );
  return { isPending: true };
}

/** Gives null for a ticket of another document. */
export function takeParked({ ticket }: { ticket: string }): Parked<unknown> | null {
  return parked.get(ticket) ?? null;
}
