import { attribute, isElement, isText, renderedTextOf, tagOf } from '../dom/nodes.ts';
import { isFrame } from '../dom/roots.ts';
import { styleOf } from '../dom/visibility.ts';
import { childrenThroughFrames, type Selection, selected } from './content.ts';

const MAX_COPY_DEPTH = 100;
/** Converting to Markdown takes about a second for every 5,000 elements. */
const MAX_ELEMENTS = 15_000;
const KEPT_ATTRIBUTES = ['id', 'class', 'role', 'alt', 'colspan', 'rowspan', 'start', 'lang', 'href', 'src'];
const LEFT_OUT = /^(?:input|script|style|svg|noscript|embed|object)$/;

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
