import { unescape as percentDecoded } from 'node:querystring';
import { anyOf, EXTRA_SPACE } from '../core/text.ts';

/** A change to text: each match of `pattern` becomes what `replace` gives. */
interface Rewrite {
  pattern: RegExp;
  replace(match: string): string;
}

/** JSON in a query that is itself in a query is escaped three times. */
const MAX_DECODINGS = 3;
const ESCAPE_FORMS = {
  percent: /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/gi,
  entity: /&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[\da-f]{1,6});/gi,
  // JSON's and JavaScript's escapes, and Markdown's of any punctuation.
  backslash: /\\(?:u[\da-f]{4}|x[\da-f]{2}|[bfnrt]|[!-/:-@[-`{-~])/gi,
};
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };
const CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

function decodeEntity(entity: string): string {
  const name = entity.slice(1, -1).toLowerCase();
  if (!name.startsWith('#')) return ENTITIES[name] ?? entity;
  const code = Number(`0${name.slice(1)}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : entity;
}

function decode(escaped: string): string {
  if (escaped.startsWith('%')) return percentDecoded(escaped);
  if (escaped.startsWith('&')) return decodeEntity(escaped);
  const rest = escaped.slice(1);
  return rest.length > 1 ? String.fromCharCode(Number(`0x${rest.slice(1)}`)) : (CONTROLS[rest] ?? rest);
}

const FOLD_SPACE: Rewrite = { pattern: EXTRA_SPACE, replace: () => ' ' };
const UNESCAPE: Rewrite = { pattern: anyOf(Object.values(ESCAPE_FORMS), 'gi'), replace: decode };

/** For each index in the rewritten text, and for its end, the index in `source` that it came from. */
function sourceIndexes(source: string, { pattern, replace }: Rewrite): Uint32Array {
  const indexes = new Uint32Array(source.length + 1);
  let read = 0;
  let written = 0;
  for (const { index, 0: match } of source.matchAll(pattern)) {
    while (read < index) indexes[written++] = read++;
    for (let left = replace(match).length; left > 0; left--) indexes[written++] = index;
    read = index + match.length;
  }
  while (read <= source.length) indexes[written++] = read++;
  return indexes;
}

/** A text with its spaces folded and some levels of escaping undone. */
export interface Decoded {
  text: string;
  /** Where a place in `text` is in the original. */
  originalIndex(index: number): number;
}

function rewritten(source: Decoded, rewrite: Rewrite): Decoded {
  const text = source.text.replace(rewrite.pattern, rewrite.replace);
  if (text === source.text) return source;
  let indexes: Uint32Array | undefined;
  const originalIndex = (index: number) => {
    indexes ??= sourceIndexes(source.text, rewrite);
    return source.originalIndex(indexes[index] as number);
  };
  return { text, originalIndex };
}

/** The text with one level of one kind of escapes undone. */
export function unescaped(text: string, escapes: keyof typeof ESCAPE_FORMS | undefined): Decoded {
  const original = { text, originalIndex: (index: number) => index };
  return escapes ? rewritten(original, { pattern: ESCAPE_FORMS[escapes], replace: decode }) : original;
}

/** The text at each level of decoding. All levels count, since what looks like an escape may not be one. */
export function decodingsOf(text: string): Decoded[] {
  let last = rewritten({ text, originalIndex: (index) => index }, FOLD_SPACE);
  const levels = [last];
  while (levels.length <= MAX_DECODINGS) {
    const next = rewritten(last, UNESCAPE);
    if (next === last) break;
    last = rewritten(next, FOLD_SPACE);
    levels.push(last);
  }
  return levels;
}
