import { blobToBase64, fromBase64 } from '../base64.ts';

/** A value that IndexedDB can hold, as JSON. */
export type Encoded =
  | string
  | number
  | boolean
  | null
  | Encoded[]
  | { type: 'Object' | 'Map'; entries: [Encoded, Encoded][] }
  | { type: 'Set' | 'RegExp' | 'Error'; items: Encoded[] }
  | { type: 'undefined' | 'Number' | 'BigInt' | 'Date'; text: string }
  | EncodedBytes;

/** Only a Blob or a File has a `mediaType`. */
interface EncodedBytes {
  type: string;
  base64: string;
  mediaType?: string;
  name?: string;
  lastModified?: number;
}

const VIEWS = /^(?:DataView|(?:Big)?(?:Int|Uint|Float)\d+(?:Clamped)?Array)$/;
const MAX_BYTES = 8_000_000;

async function encodeBytes(value: Blob | ArrayBuffer | ArrayBufferView, type: string): Promise<EncodedBytes> {
  const blob = value instanceof Blob ? value : new Blob([value as BlobPart]);
  if (blob.size > MAX_BYTES) throw new RangeError('The value is too large.');
  const base64 = await blobToBase64(blob);
  const file = value instanceof File ? { name: value.name, lastModified: value.lastModified } : {};
  return { type, base64, mediaType: value instanceof Blob ? value.type : undefined, ...file };
}

/** Throws for a value that refers to itself, is too large, or cannot leave the browser, as a CryptoKey. */
export async function encode(value: unknown, outer: unknown[] = []): Promise<Encoded> {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : { type: 'Number', text: String(value) };
  if (typeof value === 'bigint') return { type: 'BigInt', text: String(value) };
  if (value === undefined) return { type: 'undefined', text: '' };
  if (outer.includes(value)) throw new TypeError('The value refers to itself.');
  const all = async (items: Iterable<unknown>) => {
    const encoded: Encoded[] = [];
    for (const item of items) encoded.push(await encode(item, [...outer, value]));
    return encoded;
  };
  const pairs = (entries: Iterable<unknown>) => all(entries) as Promise<[Encoded, Encoded][]>;
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);

  if (Array.isArray(value)) return all(value);
  if (value instanceof Date) return { type: 'Date', text: String(value.getTime()) };
  if (value instanceof Map) return { type: 'Map', entries: await pairs(value) };
  if (value instanceof Set) return { type: 'Set', items: await all(value) };
  if (value instanceof RegExp) return { type: 'RegExp', items: [value.source, value.flags] };
  if (value instanceof Error) return { type: 'Error', items: [value.message, value.name] };
  if (value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value))
    return encodeBytes(value, type);
  if (type === 'Object') return { type, entries: await pairs(Object.entries(value)) };
  throw new TypeError(`A ${type} cannot be copied.`);
}

function decodeBytes({ type, base64, mediaType, name = '', lastModified }: EncodedBytes): unknown {
  const buffer = fromBase64(base64);
  if (type === 'File') return new File([buffer], name, { type: mediaType, lastModified });
  if (type === 'Blob') return new Blob([buffer], { type: mediaType });
  return VIEWS.test(type) ? Reflect.construct(Reflect.get(globalThis, type), [buffer]) : buffer;
}

export function decode(value: Encoded): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(decode);
  if ('base64' in value) return decodeBytes(value);
  if ('entries' in value) {
    const entries = value.entries.map(([key, item]) => [decode(key), decode(item)] as const);
    return value.type === 'Map' ? new Map(entries) : Object.fromEntries(entries);
  }
  if ('items' in value) {
    if (value.type === 'Set') return new Set(value.items.map(decode));
    const [first = '', second] = value.items.map(String);
    return value.type === 'RegExp' ? new RegExp(first, second) : Object.assign(new Error(first), { name: second });
  }
  if (value.type === 'undefined') return undefined;
  if (value.type === 'BigInt') return BigInt(value.text);
  return value.type === 'Date' ? new Date(Number(value.text)) : Number(value.text);
}
