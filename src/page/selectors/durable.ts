import { excerpt, withoutMargins } from '../../core/excerpt.ts';
import { quote, TEST_ID_ATTRIBUTES } from '../../core/selectors.ts';
import { foldSpace } from '../../core/text.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { nameOf } from '../dom/names.ts';
import { attribute, previousElementOf, tagOf, textContentOf } from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { distinguishingWord, rowOf, wordsOf } from '../outline/rows.ts';
import { matchesOf } from './locate.ts';

const MAX_SELECTORS = 3;
const MAX_TEXT_CHARS = 80;

/** Selectors for an element, starting with those most likely to survive a redesign. */
export function descriptionsOf(element: Element): string[] {
  const short = (text: string | null) => (text && text.length <= MAX_TEXT_CHARS ? text : undefined);
  const testId = TEST_ID_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean);
  const role = roleOf(element);
  const isField = fieldKindOf(element) !== undefined;
  const name = short(nameOf(element));
  const text = isField ? undefined : short(foldSpace(textContentOf(element)));
  const placeholder = short(attribute(element, 'placeholder'));
  const title = short(attribute(element, 'title'));
  const fieldName = attribute(element, 'name');
  const id = attribute(element, 'id');
  return [
    testId && `testid=${quote(testId)}`,
    isField && name && `label=${quote(name)}`,
    role && name && `role=${role}[name=${quote(name)}]`,
    placeholder && `placeholder=${quote(placeholder)}`,
    text && `text=${quote(text)}`,
    !name && title && `[title=${quote(title)}]`,
    fieldName && `${tagOf(element)}[name=${quote(fieldName)}]`,
    id && `#${CSS.escape(id)}`,
    !name && isControl(element) && `role=${role}`,
  ].filter(Boolean) as string[];
}

/** Selects the element's row by its text, so that the selector survives a re-sort. */
function rowSelectorOf(element: Element): string | undefined {
  const row = rowOf(element);
  const word = row && row !== element && distinguishingWord(row, wordsOf(row));
  if (!row || !word) return undefined;
  const name = quote(excerpt(word, MAX_TEXT_CHARS, ''));
  const role = roleOf(row);
  return role ? `role=${role}[name~=${name}]` : `row=${name}`;
}

export function pathTo(element: Element): string {
  const steps: string[] = [];
  for (let current: Element | null = element; current && steps.length < 30; current = current.parentElement) {
    let position = 1;
    for (let sibling = previousElementOf(current); sibling; sibling = previousElementOf(sibling)) {
      if (tagOf(sibling) === tagOf(current)) position++;
    }
    steps.unshift(`${CSS.escape(tagOf(current))}:nth-of-type(${position})`);
  }
  return steps.join(' > ');
}

/** Selectors that match this element and no other, best first. A CSS path is the last resort. */
export function durableSelectorsOf(element: Element): string[] {
  const matchesItAlone = (selector: string) => {
    const found = matchesOf(withoutMargins(selector));
    return found.length === 1 && found[0] === element;
  };
  const row = rowSelectorOf(element);
  const durable: string[] = [];
  for (const description of descriptionsOf(element)) {
    const selector = [description, ...(row ? [`${row} >> ${description}`] : [])].find(matchesItAlone);
    if (selector) durable.push(selector);
    if (durable.length === MAX_SELECTORS) break;
  }
  return durable.length > 0 ? durable : [pathTo(element)].filter(matchesItAlone);
}
