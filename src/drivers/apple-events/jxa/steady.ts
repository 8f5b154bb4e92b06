import { Aborted } from './errors.ts';

const MAX_TRIES = 8;

/** Repeats steps that the person can upset by moving a tab or a window, until they give something. */
export function untilSteady<T>(attempt: () => T | undefined): T {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const result = attempt();
    if (result !== undefined) return result;
  }
  throw new Aborted('kept-changing');
}

/** Values that are read in bulk belong to the ids in the same places only if the ids are the same before and after. */
export function readBetweenIds<Ids, Values>(collection: { id(): Ids }, readValues: () => Values) {
  const ids = collection.id();
  const values = readValues();
  return JSON.stringify(collection.id()) === JSON.stringify(ids) ? { ids, values } : undefined;
}

/** Pairs each id of a collection with its value. */
export function readById<Value>(collection: { id(): unknown[] }, readValues: () => Value[]): Map<string, Value> {
  const { ids, values } = untilSteady(() => readBetweenIds(collection, readValues));
  return new Map(ids.map((id, index) => [String(id), values[index] as Value]));
}
