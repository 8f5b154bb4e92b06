const caches: Map<unknown, unknown>[] = [];

/** Remembers answers about the page until `forgetPage` says that it may have changed. */
export function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = pageCache<Key, Value>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as Value;
  };
}

export function pageCache<Key, Value>(): Map<Key, Value> {
  const cache = new Map<Key, Value>();
  caches.push(cache);
  return cache;
}

export function forgetPage(): void {
  for (const cache of caches) cache.clear();
}
