import escapeForRegExp from 'escape-string-regexp';
import { excerpt } from '../../core/excerpt.ts';
import { parseSelector } from '../../core/selectors.ts';
import { foldSpace } from '../../core/text.ts';
import { is, ownTextOf, renderedTextOf, textContentOf } from '../dom/nodes.ts';
import { rowOf } from '../outline/rows.ts';

const LETTER = '[\\p{L}\\p{N}]';

/** A regular expression's source. Spaces are optional, because `textContent` has none between two blocks. */
export function patternOfText(matcher: string): string {
  return foldSpace(matcher).split(' ').map(escapeForRegExp).join('\\s*');
}

/** Tests for the text of a `row=` selector. They are stricter than `text=`, since a partial match is another record. */
export function rowTextMatcher(wanted: string) {
  const words = patternOfText(wanted);
  const notBetween = (kind: string) => `(?!(?<=${kind})${kind})`;
  const wholeNumbers = new RegExp(notBetween('\\d') + words + notBetween('\\d'), 'i');
  const wholeWords = new RegExp(notBetween(LETTER) + words + notBetween(LETTER), 'iu');
  const withRestOfWords = new RegExp(`${LETTER}{0,40}${words}${LETTER}{0,40}`, 'iu');
  return {
    /** "Order 17" is not in "Order 1771". */
    isIn: (element: Element) => hasText(element, wholeNumbers),
    isWholeWordsIn: (element: Element) => hasText(element, wholeWords),
    foundIn: (element: Element) => withRestOfWords.exec(renderedTextOf(element))?.[0],
  };
}

/** The rendered text comes last because it is slow to get, but only it has a gap between two blocks. */
function hasText(element: Element, pattern: RegExp): boolean {
  if (is(element, 'input') || is(element, 'textarea')) return pattern.test(element.value);
  return [textContentOf, ownTextOf, renderedTextOf].some((textOf) => pattern.test(textOf(element)));
}

/** Warns when the selector reached the element through a row that has its text only inside a longer word. */
export function partialRowNote(selector: string, element: Element): string | undefined {
  const part = parseSelector(selector).findLast(({ engine }) => engine === 'row');
  if (!part) return undefined;
  const matcher = rowTextMatcher(part.value);
  const row = rowOf(element);
  const found = row && !matcher.isWholeWordsIn(row) && matcher.foundIn(row);
  return found ? `row=${excerpt(part.value, 80)} matched only a part of "${excerpt(found, 160)}".` : undefined;
}
