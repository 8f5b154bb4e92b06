import assert from 'node:assert/strict';
import { PAGES, textsOf } from '../../support/manual.ts';

const taken = new Set<string>();

function onlyOne(page: string, type: 'code' | 'codespan', part: string) {
  const found = new Set(textsOf(page, type).filter((text) => text.includes(part)));
  assert.equal(found.size, 1, `${page} has ${found.size} examples with ${part}`);
  return [...found][0];
}

/** The page's one code block that contains `part`. Call this while declaring tests, so that the block counts as tested. */
export function block(page: string, part: string) {
  const text = onlyOne(page, 'code', part);
  taken.add(`${page}: ${text}`);
  return text;
}

/** The page's one piece of inline code that contains `part`. */
export const inline = (page: string, part: string) => onlyOne(page, 'codespan', part);

export const untriedBlocks = () =>
  PAGES.flatMap((page) => textsOf(page, 'code').map((text) => `${page}: ${text}`)).filter((each) => !taken.has(each));

/** Fails if `from` is missing, so that an edited example never runs against the real host that it names. */
export function swap(text: string, from: string, to: string) {
  assert.ok(text.includes(from), `${from} is not in ${text}`);
  return text.replaceAll(from, () => to);
}
