import { messageOf } from '../../core/errors.ts';

/** Arc does not await promises, so their outcomes wait here until the host asks. */
export type PromiseState<Value> = { isPending: true } | { value: Value } | { error: string };

const MAX_PROMISES = 20;
const parked = new Map<string, PromiseState<unknown>>();

export function park<Value>(promiseId: string, work: Value | Promise<Value>): PromiseState<Value> {
  if (!(work instanceof Promise)) return { value: work };
  parked.set(promiseId, { isPending: true });
  for (const oldest of [...parked.keys()].slice(0, -MAX_PROMISES)) parked.delete(oldest);
  work.then(
    (value) => parked.set(promiseId, { value }),
    (error) => parked.set(promiseId, { error: messageOf(error) }),
  );
  return { isPending: true };
}

/** Gives null for a promiseId of another document. */
export function takePromiseState({ promiseId }: { promiseId: string }): PromiseState<unknown> | null {
  return parked.get(promiseId) ?? null;
}
