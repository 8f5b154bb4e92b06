import { cut } from './text.ts';

export interface PageOf<T> {
  items: T[];
  total: number;
  nextOffset?: number;
}

export function pageOf<T>(all: readonly T[], { limit, offset }: { limit: number; offset: number }): PageOf<T> {
  const items = all.slice(offset, offset + limit);
  const end = offset + items.length;
  return { items, total: all.length, nextOffset: end < all.length ? end : undefined };
}

export interface TextRange {
  offset: number;
  maxChars: number;
}

export interface TextPage {
  text: string;
  length: number;
  truncated: boolean;
  nextOffset?: number;
}

export function pageOfText(whole: string, { offset, maxChars }: TextRange): TextPage {
  const rest = whole.slice(offset);
  // A surrogate pair is given whole even if `maxChars` is 1, or `nextOffset` would never advance.
  const text = cut(rest, maxChars) || cut(rest, 2);
  const truncated = text.length < rest.length;
  return { text, length: whole.length, truncated, nextOffset: truncated ? offset + text.length : undefined };
}

/** The last lines of an unfinished outline may start a secret that ends later, so they wait for the next page. */
export const HELD_BACK_LINES = 8;
