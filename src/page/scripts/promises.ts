import { messageOf } from '../../core/errors.ts';

/** A script sent by Apple Events cannot await a promise, so the page keeps its state here and the host polls. */
export type PromiseState<Value> = { isPending: true } | { value: Value } | { error: string };

const MAX_PROMISES = 20;
const states = new Map<string, PromiseState<unknown>>();

export function trackPromise<Value>(promiseId: string, work: Value | Promise<Value>): PromiseState<Value> {
  if (!(work instanceof Promise)) return { value: work };
  states.set(promiseId, { isPending: true });
  for (const oldest of [...states.keys()].slice(0, -MAX_PROMISES)) states.delete(oldest);
  work.then(
    (value) => states.set(promiseId, { value }),
    (error) => states.set(promiseId, { error: messageOf(error) }),
  );
  return { isPending: true };
}

/** Returns null for a promise of another document. */
export function readPromiseState({ promiseId }: { promiseId: string }): PromiseState<unknown> | null {
  return states.get(promiseId) ?? null;
}
