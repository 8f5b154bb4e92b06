import { domCache, memoized } from './cache.ts';
import { findUp, flatChildrenOf, is, isElement, isLaidOut, parentOf, rectOf, tagOf, viewOf } from './nodes.ts';

const MIN_VISIBLE_PX = 2;

export const styleOf = memoized((element: Element) => getComputedStyle(element));

export function scrollsAlong(element: Element, axis: 'x' | 'y'): boolean {
  const style = styleOf(element);
  if (!/auto|scroll/.test(axis === 'x' ? style.overflowX : style.overflowY)) return false;
  return axis === 'x' ? element.scrollWidth > element.clientWidth + 1 : element.scrollHeight > element.clientHeight + 1;
}

function hasArea({ width, height }: DOMRect): boolean {
  return width >= MIN_VISIBLE_PX && height >= MIN_VISIBLE_PX;
}

/** Whether the element lies where no scrolling can reach it, as a closed drawer does. */
function isOffScreen(element: Element, isFixed: boolean): boolean {
  const view = viewOf(element);
  const rect = rectOf(element);
  if (!hasArea(rect)) return false;
  // A carousel's track may be off screen while a slide that overflows it is on screen.
  const right = rect.left + Math.max(rect.width, element.scrollWidth);
  const isBeside = right <= 0 || rect.left >= view.innerWidth;
  if (isFixed) return isBeside || rect.bottom <= 0 || rect.top >= view.innerHeight;

  const isAbove = rect.bottom + view.scrollY <= 0;
  if (!isBeside && !isAbove) return false;
  if (findUp(element, (ancestor) => ancestor !== element && scrollsAlong(ancestor, isAbove ? 'y' : 'x'))) return false;
  if (isAbove || right + view.scrollX <= 0) return true;
  const clipsSideways = (ancestor: Element) => ancestor !== element && /hidden|clip/.test(styleOf(ancestor).overflowX);
  return findUp(element, clipsSideways) !== undefined;
}

/** Whether the element hides itself and its content by some means other than `display` and `visibility`. */
export function hidesContent(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.opacity === '0') return true;
  if (style.overflow !== 'visible' && !hasArea(rectOf(element))) {
    const tag = tagOf(element);
    if (tag !== 'body' && tag !== 'html' && style.display !== 'inline' && style.display !== 'contents') return true;
  }
  const { position } = style;
  if (position === 'static' && style.transform === 'none') return false;
  if (/^inset\((?:50|100)%/.test(style.clipPath) || /^rect\((?:[01]px,? ?){4}\)/.test(style.clip)) return true;
  return isOffScreen(element, position === 'fixed');
}

const hiddenSubtrees = domCache<Element, boolean>();

function isInHiddenSubtree(element: Element): boolean {
  const unknown: Element[] = [];
  let known: Element | undefined = element;
  for (; known && !hiddenSubtrees.has(known); known = parentOf(known)) unknown.push(known);
  let isHidden = known !== undefined && hiddenSubtrees.get(known) === true;
  for (const current of unknown.reverse()) {
    const style = styleOf(current);
    isHidden ||= style.display === 'none' || hidesContent(current, style);
    hiddenSubtrees.set(current, isHidden);
  }
  return isHidden;
}

/** The element's box, or its content's if it has none (`display: contents`, floats). */
export function boxOf(element: Element): DOMRect | undefined {
  const own = rectOf(element);
  if (hasArea(own)) return own;
  if (flatChildrenOf(element).length === 0) return undefined;
  const range = document.createRange();
  range.selectNodeContents(element);
  const content = range.getBoundingClientRect();
  if (hasArea(content)) return content;
  return flatChildrenOf(element).filter(isElement).map(rectOf).find(hasArea);
}

export function isVisible(element: Element): boolean {
  // The options of a closed drop-down have no box, yet a person can pick them.
  const owner = is(element, 'option') ? element.closest('select') : null;
  if (owner) return isVisible(owner);

  const style = styleOf(element);
  const drawn = style.display === 'contents' ? parentOf(element) : element;
  if (!drawn || !isLaidOut(drawn) || style.visibility !== 'visible') return false;
  return boxOf(element) !== undefined && !isInHiddenSubtree(element);
}
