import { cut } from './text.ts';

/**
 * A cut could leave the first half of a secret, which nobody would recognise, and a page must not be told the secrets.
 * So text from a page is cut with a margin: what followed the cut travels along between two noncharacters, until
 * `Secrets.dropMargins` has looked at it.
 */
export const MARGINS = /\ufdd0([^\ufdd0\ufdd1]*)\ufdd1/g;
/** Enough for the longest piece by which a secret is recognised, even if it is percent-encoded. */
const MARGIN_CHARS = 300;
const MAX_ADDRESS_CHARS = 200;

function margin(text: string): string {
  return `\ufdd0${text.replace(/[\ufdd0\ufdd1]/g, '')}\ufdd1`;
}

/** Also looks into JSON that escapes what is not ASCII. */
export function mayHaveMargins(text: string): boolean {
  return text.includes('\ufdd0') || text.includes('\\ufdd0');
}

/** What a reader will get, for counting and comparing. */
export function withoutMargins(text: string): string {
  return text.includes('\ufdd0') ? text.replace(MARGINS, '') : text;
}

/** Shortens text that comes from a page. Margins that it already has do not count. */
export function excerpt(text: string, maxChars: number, ellipsis = '…'): string {
  if (text.length <= maxChars) return text;
  let end = maxChars;
  for (const { index, 0: found } of text.matchAll(MARGINS)) {
    if (index <= end) end += found.length;
  }
  if (text.length <= end) return text;
  const kept = cut(text, end);
  return kept + margin(text.slice(kept.length, kept.length + MARGIN_CHARS)) + ellipsis;
}

/** An address without its query, and no longer than a report needs. */
export function addressExcerpt(url: string): string {
  return excerpt(url, Math.min(`${url}?`.indexOf('?'), MAX_ADDRESS_CHARS), '');
}

/** Splits text into pieces, each with a margin on every side where it was cut. */
export function splitIntoExcerpts(text: string, maxChars: number): string[] {
  if (text.length <= maxChars) return text ? [text] : [];
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = start + cut(text.slice(start), maxChars).length;
    const before = start > 0 ? margin(text.slice(Math.max(start - MARGIN_CHARS, 0), start)) : '';
    const after = end < text.length ? margin(text.slice(end, end + MARGIN_CHARS)) : '';
    pieces.push(before + text.slice(start, end) + after);
    start = end;
  }
  return pieces;
}
