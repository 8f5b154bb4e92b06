import { pageOfText, type TextPage, type TextRange } from '../../core/paging.ts';
import { MASK } from '../../core/text.ts';
import { memoized } from '../dom/cache.ts';
import { isSensitive } from '../dom/fields.ts';
import {
  attribute,
  bodyOf,
  flatChildrenOf,
  is,
  isElement,
  isText,
  renderedTextOf,
  selectAll,
  selfAndAncestorsOf,
  shadowOf,
} from '../dom/nodes.ts';
import { isFrame, readableDocumentOf, scopesIn } from '../dom/roots.ts';
import { styleOf } from '../dom/visibility.ts';
import type { Target } from '../protocol.ts';
import { findAll, hasSelector, locate, noMatch } from '../selectors/locate.ts';

/** The elements with a shadow root, a slot or a frame at or below them: `innerText` does not look into those. */
const compositeElements = memoized((top: Document) => {
  const composite = new Set<Element>();
  for (const scope of scopesIn(top).slice(1)) {
    const host = 'host' in scope ? scope.host : (scope as Document).defaultView?.frameElement;
    for (const element of [...(host ? [host] : []), ...selectAll(scope, 'slot')]) {
      for (const above of selfAndAncestorsOf(element)) composite.add(above);
    }
  }
  return composite;
});

export function childrenThroughFrames(element: Element): Node[] {
  const body = isFrame(element) ? readableDocumentOf(element)?.body : undefined;
  return body ? [body] : flatChildrenOf(element);
}

/** The text that a person sees in an element, through shadow roots and same-origin frames. */
export function visibleTextOf(top: Element): string {
  const composite = compositeElements(document);
  if (!composite.has(top)) return renderedTextOf(top);
  let text = '';
  const pending: (Node | string)[] = [top];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === 'string') text += next;
    else if (isText(next)) text += next.data.replace(/\s+/g, ' ');
    else if (isElement(next) && styleOf(next).display !== 'none') {
      const isInline = /^(?:inline|contents)/.test(styleOf(next).display) && !isFrame(next) && !is(next, 'br');
      const edge = isInline ? '' : '\n';
      pending.push(edge);
      if (composite.has(next)) pending.push(...childrenThroughFrames(next).reverse());
      else pending.push(renderedTextOf(next));
      pending.push(edge);
    }
  }
  return text.replace(/ *\n\s*/g, '\n').trim();
}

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

export function text(request: Selection & TextRange): TextPage & { matched: number; returned: number } {
  const { elements, matched } = selected(request);
  const whole = elements.map((element) => visibleTextOf(element).trim()).join('\n\n');
  return { ...pageOfText(whole, request), matched, returned: elements.length };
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
  return markup;
}

export function html(request: Partial<Target> & TextRange & { outer: boolean }): TextPage & { matched: number } {
  const found = hasSelector(request) ? locate(request) : undefined;
  const markup = markupOf(found?.element ?? document.documentElement, request.outer);
  return { ...pageOfText(markup, request), matched: found?.matched ?? 1 };
}
