const UNKNOWN = Symbol();

/** All that is known of a key, with a slot for each cached function. A map for each would be slow on a large page. */
const records = new Map<unknown, unknown[]>();
const blankRecord: unknown[] = [];
let lastKey: unknown = UNKNOWN;
let lastRecord = blankRecord;
let generation = 0;

function recordOf(key: unknown): unknown[] {
  if (key === lastKey) return lastRecord;
  let record = records.get(key);
  if (!record) {
    record = blankRecord.slice();
    records.set(key, record);
  }
  lastKey = key;
  lastRecord = record;
  return record;
}

/** Caches a computation on the DOM until `clearDomCaches`, which is called whenever the page may have changed. */
export function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const slot = blankRecord.push(UNKNOWN) - 1;
  return (key) => {
    const record = recordOf(key);
    if (record[slot] === UNKNOWN) record[slot] = compute(key);
    return record[slot] as Value;
  };
}

/** Like `memoized`, for a value that follows from the parent's. It does not recurse, as pages can nest too deep. */
export function inherited<Key, Value>(
  parentOf: (key: Key) => Key | undefined,
  compute: (key: Key, outer: Value | undefined) => Value,
): (key: Key) => Value {
  const slot = blankRecord.push(UNKNOWN) - 1;
  return (key) => {
    const own = recordOf(key)[slot];
    if (own !== UNKNOWN) return own as Value;
    const unknown: Key[] = [];
    let known: Key | undefined = key;
    for (; known && recordOf(known)[slot] === UNKNOWN; known = parentOf(known)) unknown.push(known);
    let value = known && (recordOf(known)[slot] as Value);
    for (let current = unknown.pop(); current; current = unknown.pop()) {
      value = compute(current, value);
      recordOf(current)[slot] = value;
    }
    return value as Value;
  };
}

/** Like `memoized`, for a fact of the whole page. */
export function cached<Value>(compute: () => Value): () => Value {
  let value: Value;
  let computedIn = -1;
  return () => {
    if (computedIn !== generation) value = compute();
    computedIn = generation;
    return value;
  };
}

export function clearDomCaches(): void {
  generation++;
  records.clear();
  lastKey = UNKNOWN;
  lastRecord = blankRecord;
}
