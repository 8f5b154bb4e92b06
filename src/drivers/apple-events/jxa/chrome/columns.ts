import { untilSteady } from '../steady.ts';

/** Values that are read in bulk belong to the ids in the same places only if the ids are the same before and after. */
export function readBetweenIds<Ids, Values>(readIds: () => Ids, readValues: () => Values) {
  const ids = readIds();
  const values = readValues();
  return JSON.stringify(readIds()) === JSON.stringify(ids) ? { ids, values } : undefined;
}

/** Pairs each id with its value. */
export function readColumn<Id, Value>(readIds: () => Id[], readValues: () => Value[]): Map<string, Value> {
  const { ids, values } = untilSteady(() => readBetweenIds(readIds, readValues));
  return new Map(ids.map((id, index) => [String(id), values[index] as Value]));
}
