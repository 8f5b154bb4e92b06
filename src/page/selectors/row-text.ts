import { parseSelector } from '../../core/selectors.ts';
import { abbreviate } from '../../core/text.ts';
import { is, ownTextOf, renderedTextOf, textContentOf } from '../dom/nodes.ts';
import { rowOf } from '../outline/rows.ts';
import { patternOfText } from './word-pattern.ts';

const LETTER = '[\\p{L}\\p{N}]';

/** What a `row=` asks for. A row is a record, so that a part of a word or a number may well be another record. */
export class RowTextMatcher {
  readonly #uncutNumbers: RegExp;
  readonly #wholeWords: RegExp;
  readonly #withRestOfWords: RegExp;

  constructor(wanted: string) {
    const words = patternOfText(wanted);
    const notBetween = (kind: string) => `(?!(?<=${kind})${kind})`;
    this.#uncutNumbers = new RegExp(notBetween('\\d') + words + notBetween('\\d'), 'i');
    this.#wholeWords = new RegExp(notBetween(LETTER) + words + notBetween(LETTER), 'iu');
    this.#withRestOfWords = new RegExp(`${LETTER}{0,40}${words}${LETTER}{0,40}`, 'iu');
  }

  /** "Order 17" is not in "Order 1771". */
  isIn(element: Element): boolean {
    return says(element, this.#uncutNumbers);
  }

  isWholeWordsIn(element: Element): boolean {
    return says(element, this.#wholeWords);
  }

  foundIn(element: Element): string | undefined {
    return this.#withRestOfWords.exec(renderedTextOf(element))?.[0];
  }
}

/** The rendered text is dearer to get, but only it has a gap between two blocks. */
function says(element: Element, pattern: RegExp): boolean {
  if (is(element, 'input') || is(element, 'textarea')) return pattern.test(element.value);
  return [textContentOf, ownTextOf, renderedTextOf].some((textOf) => pattern.test(textOf(element)));
}

/** Warns when the selector reached the element through a row that has its wording only inside a longer word. */
export function partialRowNote(selector: string, element: Element): string | undefined {
  const part = parseSelector(selector).findLast(({ engine }) => engine === 'row');
  if (!part) return undefined;
  const wording = new RowTextMatcher(part.value);
  const row = rowOf(element);
  const found = row && !wording.isWholeWordsIn(row) && wording.foundIn(row);
  return found ? `row=${abbreviate(part.value, 80)} matched only a part of "${abbreviate(found, 160)}".` : undefined;
}
