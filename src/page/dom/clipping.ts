import type { Point } from '../protocol.ts';
import { isInside, topRectOf, viewportRect } from './geometry.ts';
import { matches, parentOf, rootElementOf, tagOf } from './nodes.ts';
import { isFrame } from './roots.ts';
import { passesOverflowToWindow } from './scroll-position.ts';
import { layoutOf, styleOf } from './visibility.ts';

const ENDLESS_PX = 1e9;

/** Whether a box is the containing block of a descendant with that `position`, which escapes the boxes in between. */
function isContainingBlock(element: Element, position: string): boolean {
  if ((position !== 'absolute' && position !== 'fixed') || isFrame(element)) return true;
  if (position === 'absolute' && layoutOf(element).position !== 'static') return true;
  const { transform, filter, contain } = styleOf(element);
  return transform !== 'none' || filter !== 'none' || /paint|layout|strict|content/.test(contain);
}

/** The area outside which the element shows nothing of its content, if there is one. A `clip-path` counts as its box. */
function clipOf(element: Element): DOMRect | undefined {
  const { overflowX, overflowY, clipPath, contain, display } = styleOf(element);
  if (isFrame(element) || clipPath !== 'none' || /paint|strict|content/.test(contain)) return topRectOf(element);
  const hasBox = tagOf(element) === 'svg' || !/^(?:inline|contents)$/.test(display);
  if (!hasBox || (overflowX === 'visible' && overflowY === 'visible')) return undefined;
  if (passesOverflowToWindow(element)) return undefined;
  const clip = topRectOf(element);
  if (overflowX === 'visible') Object.assign(clip, { x: -ENDLESS_PX, width: 2 * ENDLESS_PX });
  if (overflowY === 'visible') Object.assign(clip, { y: -ENDLESS_PX, height: 2 * ENDLESS_PX });
  return clip;
}

function* clipsAround(element: Element): Generator<{ ancestor: Element; clip: DOMRect }> {
  let inner = element;
  for (let ancestor = parentOf(element); ancestor; ancestor = parentOf(ancestor)) {
    const { position } = layoutOf(inner);
    if (!isContainingBlock(ancestor, position)) continue;
    // What is in the top layer escapes everything in its document.
    if (position !== 'static' && !isFrame(ancestor) && matches(inner, ':modal, :popover-open')) continue;
    const clip = clipOf(ancestor);
    if (clip) yield { ancestor, clip };
    inner = ancestor;
  }
  if (layoutOf(inner).position === 'fixed') yield { ancestor: rootElementOf(document), clip: viewportRect() };
}

export function intersectionOf(one: DOMRect, other: DOMRect): DOMRect {
  const [x, y] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return new DOMRect(x, y, Math.max(right - x, 0), Math.max(bottom - y, 0));
}

/** What the element's ancestors leave of one of its boxes, as they are scrolled now. */
export function unclippedPartOf(element: Element, box: DOMRect): DOMRect {
  return [...clipsAround(element)].reduce((part, { clip }) => intersectionOf(part, clip), box);
}

/** The ancestor that keeps the element from being drawn at the point. */
export function clipperAt(element: Element, point: Point): Element | undefined {
  return [...clipsAround(element)].find(({ clip }) => !isInside(point, clip))?.ancestor;
}
