import assert from 'node:assert/strict';
import { PAGES, textsOf } from '../../support/manual.ts';

const taken = new Set<string>();

function onlyOne(page: string, type: 'code' | 'codespan', part: string) {
  const found = new Set(textsOf(page, type).filter((text) => text.includes(part)));
  assert.equal(found.size, 1, `${page} has ${found.size} examples with ${part}`);
  return [...found][0];
}

/** The page's one code block that contains `part`. Take it while declaring tests, so that it counts as tried. */
export function block(page: string, part: string) {
  const text = onlyOne(page, 'code', part);
  taken.add(`${page}: ${text}`);
  return text;
}

/** The page's one piece of inline code that contains `part`. */
export const inline = (page: string, part: string) => onlyOne(page, 'codespan', part);

export const untriedBlocks = () =>
  PAGES.flatMap((page) => textsOf(page, 'code').map((text) => `${page}: ${text}`)).filter((each) => !taken.has(each));

/** Fails where there is nothing to swap, so that an edited example is never run against its own host. */
export function swap(text: string, from: string, to: string) {
  assert.ok(text.includes(from), `${from} is not in ${text}`);
  return text.replaceAll(from, () => to);
}
