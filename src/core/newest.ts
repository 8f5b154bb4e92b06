/** Bounds a map or a set by dropping what was added first. */
export function keepNewest<Key>(items: Map<Key, unknown> | Set<Key>, maxSize: number): void {
  for (const key of items.keys()) {
    if (items.size <= maxSize) return;
    items.delete(key);
  }
}
