const caches: Map<unknown, unknown>[] = [];

/** Caches a computation on the DOM until `clearDomCaches`, which is called whenever the page may have changed. */
export function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = domCache<Key, Value>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as Value;
  };
}

export function domCache<Key, Value>(): Map<Key, Value> {
  const cache = new Map<Key, Value>();
  caches.push(cache);
  return cache;
}

export function clearDomCaches(): void {
  for (const cache of caches) cache.clear();
}
