import { pageOfText, type TextPage, type TextRange } from '../../core/paging.ts';
import { joinNotes, MASK } from '../../core/text.ts';
import { isSensitive } from '../dom/fields.ts';
import { attribute, bodyOf, rootElementOf, selectAll, shadowOf, textContentOf } from '../dom/nodes.ts';
import { markupWithoutPasswords } from '../dom/passwords.ts';
import { startOfText, visibleTextOf } from '../dom/text.ts';
import type { Target } from '../protocol.ts';
import { findAll, hasSelector, locate, noMatch } from '../selectors/locate.ts';
import { PARTLY_READ_NOTE, withWholeEditors } from './editors.ts';

export interface Selection {
  selector?: string;
  exact?: boolean;
  firstOnly?: boolean;
}

export function selected({ selector, exact, firstOnly }: Selection): { elements: Element[]; matched: number } {
  if (selector === undefined) return { elements: [bodyOf(document)], matched: 1 };
  const all = findAll(selector, exact);
  if (all.length === 0) throw noMatch(selector);
  return { elements: firstOnly ? all.slice(0, 1) : all, matched: all.length };
}

/** Says why there is nothing to read, where an empty text would mislead. */
export function whyUnreadable(elements: Element[]): string | undefined {
  const isHidden = (element: Element) =>
    element !== bodyOf(document) && textContentOf(element).trim() !== '' && !visibleTextOf(element, 0);
  return elements.every(isHidden) ? 'No match has text that can be seen. get_html reads what is hidden.' : undefined;
}

export function text(request: Selection & TextRange) {
  const { elements, matched } = selected(request);
  return withWholeEditors(elements, (isWhole) => {
    const end = request.offset + request.maxChars;
    const texts = elements.map((element) => startOfText(element, end)).filter(({ length }) => length > 0);
    // Padding keeps each text at its offset. It lies past `end`, so it is never given out.
    const whole = texts.map(({ text, length }) => text.padEnd(length)).join('\n\n');
    const note = joinNotes(texts.length === 0 && whyUnreadable(elements), !isWhole && PARTLY_READ_NOTE);
    return { ...pageOfText(whole, request), matched, returned: elements.length, note };
  });
}

/** Frameworks copy what is typed into the `value` attribute, where serialising would show it. */
function markupOf(element: Element, isOuter: boolean): string {
  const read = (name: string): string => Reflect.get(Element.prototype, name, element);
  let markup = isOuter ? read('outerHTML') : read('innerHTML') || (shadowOf(element)?.innerHTML ?? '');
  for (const field of [element, ...selectAll(element, 'input[value]')]) {
    if (!isSensitive(field) || !attribute(field, 'value')) continue;
    const masked = field.cloneNode() as Element;
    masked.setAttribute('value', MASK);
    markup = markup.replaceAll(field.outerHTML, () => masked.outerHTML);
  }
  return markupWithoutPasswords(markup);
}

export function html(request: Partial<Target> & TextRange & { outer: boolean }): TextPage & { matched: number } {
  const found = hasSelector(request) ? locate(request) : undefined;
  const markup = markupOf(found?.element ?? rootElementOf(document), request.outer);
  return { ...pageOfText(markup, request), matched: found?.matched ?? 1 };
}
