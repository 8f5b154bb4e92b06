import type { StoredDatabase } from '../../page/storage/databases.ts';
import type { Encoded } from '../../page/storage/encoding.ts';
import type { Body } from './bodies.ts';

interface Rewrites {
  /** `label` is the key that the text is kept under. */
  text(text: string, label: string): string;
  name(name: string): string;
  bytes(body: Body): Buffer;
}

function rewriteValue(value: Encoded, label: string, rewrites: Rewrites): Encoded {
  if (typeof value === 'string') return rewrites.text(value, label);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => rewriteValue(item, label, rewrites));
  if ('base64' in value) {
    const content = rewrites.bytes({
      content: Buffer.from(value.base64, 'base64'),
      type: value.mediaType ?? '',
      isBinary: value.mediaType === undefined,
    });
    return { ...value, name: value.name && rewrites.text(value.name, ''), base64: content.toString('base64') };
  }
  if ('items' in value) return { ...value, items: value.items.map((item) => rewriteValue(item, label, rewrites)) };
  if (!('entries' in value)) return value;
  return { ...value, entries: rewriteEntries(value.entries, label, rewrites) };
}

/** In `{name: "token", value: …}` the value takes its label from its neighbour. */
function rewriteEntries(entries: [Encoded, Encoded][], label: string, rewrites: Rewrites): [Encoded, Encoded][] {
  const [, named] = entries.find(([key]) => key === 'name' || key === 'key' || key === 'id') ?? [];
  return entries.map(([key, item]) => {
    if (typeof key !== 'string') return [rewriteValue(key, '', rewrites), rewriteValue(item, label, rewrites)];
    const outerLabel = typeof named === 'string' ? named : label;
    return [rewrites.name(key), rewriteValue(item, key === 'value' ? outerLabel : key, rewrites)];
  });
}

/** Copies databases, rewriting their names and all the text and bytes in their records. */
export function rewriteDatabases(databases: StoredDatabase[], rewrites: Rewrites): StoredDatabase[] {
  return databases.map(({ name, stores, ...database }) => ({
    ...database,
    name: rewrites.name(name),
    stores: stores.map((store) => ({
      ...store,
      name: rewrites.name(store.name),
      records: rewriteEntries(store.records, store.name, rewrites),
    })),
  }));
}
