import { pageOfText, type TextPage, type TextRange } from '../../core/paging.ts';
import { MASK } from '../../core/text.ts';
import { isSensitive } from '../dom/fields.ts';
import { attribute, bodyOf, isElement, isText, renderedTextOf, selectAll, shadowOf, tagOf } from '../dom/nodes.ts';
import { isFrame } from '../dom/roots.ts';
import { childrenThroughFrames, visibleTextOf } from '../dom/text.ts';
import { styleOf } from '../dom/visibility.ts';
import type { Target } from '../protocol.ts';
import { findAll, hasSelector, locate, noMatch } from '../selectors/locate.ts';

const MAX_COPY_DEPTH = 100;
/** Converting to Markdown takes about a second for every 5,000 elements. */
const MAX_ELEMENTS = 15_000;
const KEPT_ATTRIBUTES = ['id', 'class', 'role', 'alt', 'colspan', 'rowspan', 'start', 'lang', 'href', 'src'];
const LEFT_OUT = /^(?:input|script|style|svg|noscript|embed|object)$/;

interface Selection {
  selector?: string;
  exact?: boolean;
  firstOnly?: boolean;
}

function selected({ selector, exact, firstOnly }: Selection): { elements: Element[]; matched: number } {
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

/** Copies what is rendered, with shadow roots and frames inlined and with inputs left out. */
function renderedCopyOf(element: Element, owner: Document, budget: { left: number }, depth = 0): Node {
  if (depth > MAX_COPY_DEPTH) return owner.createTextNode(renderedTextOf(element));
  const tag = tagOf(element);
  const copy = owner.createElement(/^(?:i?frame|body|form|slot)$|[^a-z\d]/.test(tag) ? 'div' : tag);
  for (const name of KEPT_ATTRIBUTES) {
    const value = attribute(element, name);
    const isAddress = name === 'href' || name === 'src';
    if (value === null || (isAddress && (isFrame(element) || !URL.canParse(value, element.baseURI)))) continue;
    copy.setAttribute(name, isAddress ? new URL(value, element.baseURI).href : value);
  }
  for (const child of childrenThroughFrames(element)) {
    if (isText(child)) copy.append(child.data);
    if (!isElement(child) || LEFT_OUT.test(tagOf(child)) || styleOf(child).display === 'none') continue;
    if (--budget.left < 0) break;
    copy.append(renderedCopyOf(child, owner, budget, depth + 1));
  }
  return copy;
}

export function articleHtml(request: Selection) {
  const { elements, matched } = selected(request);
  const inert = document.implementation.createHTMLDocument(document.title);
  const budget = { left: MAX_ELEMENTS };
  for (const element of elements) {
    if (--budget.left >= 0) inert.body.append(renderedCopyOf(element, inert, budget));
  }
  const returned = inert.body.childNodes.length;
  return { html: inert.documentElement.outerHTML, isWhole: budget.left >= 0, matched, returned };
}
