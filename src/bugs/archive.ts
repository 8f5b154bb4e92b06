import { Unzip, UnzipInflate, unzipSync, zipSync } from 'fflate';
import { messageOf, ToolError } from '../core/errors.ts';
import { abbreviate } from '../core/text.ts';

export const MAX_BYTES = 128_000_000;
const MAX_ENTRIES = 32;
/** Deflate expands data at most about 1,000 times, so an entry that understates its size is caught within 16 MB. */
const SLICE_BYTES = 16_384;
const PLAIN_NAME = /^\w[\w.-]{0,63}$/;

export type Entries = Map<string, Buffer>;

/** Reads only the zip's directory, and inflates nothing. */
function declaredSizes(zip: Uint8Array): Map<string, number> {
  const sizes = new Map<string, number>();
  let total = 0;
  unzipSync(zip, {
    filter({ name, originalSize }) {
      if (!PLAIN_NAME.test(name)) throw new Error(`${JSON.stringify(abbreviate(name, 80))} is not a plain entry name`);
      if (sizes.has(name)) throw new Error(`it holds ${name} twice`);
      sizes.set(name, originalSize);
      total += originalSize;
      if (sizes.size > MAX_ENTRIES) throw new Error(`it has more than the limit of ${MAX_ENTRIES} entries`);
      if (total > MAX_BYTES) throw new Error(`its entries are larger than the limit of ${MAX_BYTES / 1e6} MB`);
      return false;
    },
  });
  return sizes;
}

function inflate(zip: Uint8Array, sizes: Map<string, number>): Entries {
  const entries: Entries = new Map();
  let problem: Error | undefined;
  const unzip = new Unzip((file) => {
    const size = sizes.get(file.name);
    if (size === undefined || entries.has(file.name)) throw new Error('it holds an entry that its directory hides');
    const content = Buffer.alloc(size);
    entries.set(file.name, content);
    let filled = 0;
    file.ondata = (error, chunk, isLast) => {
      problem ??= error ?? undefined;
      if (problem) return;
      const end = filled + chunk.length;
      if (end > size || (isLast && end < size)) problem = new Error(`${file.name} is not of the size that it declares`);
      else content.set(chunk, filled);
      filled = end;
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  for (let start = 0; start < zip.length; start += SLICE_BYTES) {
    unzip.push(zip.subarray(start, start + SLICE_BYTES), start + SLICE_BYTES >= zip.length);
    if (problem) throw problem;
  }
  if (entries.size < sizes.size) throw new Error('an entry of its directory is not there');
  return entries;
}

/** Unpacks into memory, after checking the entries' names, count and sizes. */
export function unpack(zip: Uint8Array, fileName: string): Entries {
  try {
    return inflate(zip, declaredSizes(zip));
  } catch (error) {
    throw new ToolError('invalid_file', `${fileName} is not a usable bug file: ${messageOf(error)}.`);
  }
}

export function pack(entries: Entries): Uint8Array {
  const total = [...entries.values()].reduce((sum, content) => sum + content.length, 0);
  if (total > MAX_BYTES) {
    throw new ToolError('unsupported', `The capture is over the limit of ${MAX_BYTES / 1e6} MB. Use a shorter flow.`);
  }
  return zipSync(Object.fromEntries(entries));
}
