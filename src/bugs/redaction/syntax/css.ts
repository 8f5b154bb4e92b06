import { anyOf } from '../../../core/text.ts';
import type { Region, RegionReader } from './region.ts';

/** Each captures the content of one kind of token: a comment, a string in either quotes, or an address without. */
const LITERALS = [
  /\/\*(.*?)(?:\*\/|$)/,
  /"([^"\\\n]*(?:\\.[^"\\\n]*)*)"/,
  /'([^'\\\n]*(?:\\.[^'\\\n]*)*)'/,
  /url\(([^"')]+)\)/,
];
/** The value of a custom property may be anything. Elsewhere a word is a selector, a property or a keyword. */
const CUSTOM_VALUE = /(?<=--[\w-]{1,100}:\s?)([\w.+/=@-]{16,})/;
const TOKEN = anyOf([...LITERALS, CUSTOM_VALUE], 'dgs');

export const cssRegions: RegionReader = (text) =>
  [...text.matchAll(TOKEN)].map(({ indices }): Region => {
    const [start = 0, end = 0] = indices?.slice(1).find(Boolean) ?? [];
    return { start, end, place: 'literal', escapes: 'backslash' };
  });
