import { memoized } from './cache.ts';
import { flatChildrenOf, is, isElement, isText, renderedTextOf, selectAll, selfAndAncestorsOf } from './nodes.ts';
import { isFrame, readableDocumentOf, scopesIn } from './roots.ts';
import { styleOf } from './visibility.ts';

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
