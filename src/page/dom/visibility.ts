import { inherited, memoized } from './cache.ts';
import {
  bodyOf,
  childElementsOf,
  documentOf,
  findUp,
  flatChildrenOf,
  is,
  isLaidOut,
  parentOf,
  rectOf,
  tagOf,
  viewOf,
} from './nodes.ts';
import { passesOverflowToWindow } from './scroll-position.ts';

const MIN_VISIBLE_PX = 2;

export const styleOf = memoized<Element, CSSStyleDeclaration>(getComputedStyle.bind(window));

/** The properties that several rules ask of every element. Each read of a live style costs a call into the browser. */
export const layoutOf = memoized((element: Element) => {
  const style = styleOf(element);
  const { display } = style;
  const hasNoBox = display === 'inline' || display === 'contents';
  return { display, position: style.position, overflow: hasNoBox ? 'visible' : style.overflow, opacity: style.opacity };
});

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
  const isBesideViewport = rect.right <= 0 || rect.left >= view.innerWidth;
  if (!isBesideViewport && rect.bottom > 0 && !isFixed) return false;
  // A carousel's track may be off screen while a slide that overflows it is on screen.
  const right = rect.left + Math.max(rect.width, element.scrollWidth);
  const isBeside = right <= 0 || rect.left >= view.innerWidth;
  if (isFixed) return isBeside || rect.bottom <= 0 || rect.top >= view.innerHeight;

  const isAbove = rect.bottom + view.scrollY <= 0;
  if (!isBeside && !isAbove) return false;
  const isPane = (outer: Element) => scrollsAlong(outer, isAbove ? 'y' : 'x') && !passesOverflowToWindow(outer);
  if (findUp(element, (ancestor) => ancestor !== element && isPane(ancestor))) return false;
  const isRightToLeft = styleOf(bodyOf(documentOf(element))).direction === 'rtl';
  const isBeforeStart = isRightToLeft ? rect.left + view.scrollX >= view.innerWidth : right + view.scrollX <= 0;
  if (isAbove || isBeforeStart) return true;
  const clipsSideways = (ancestor: Element) => ancestor !== element && /hidden|clip/.test(styleOf(ancestor).overflowX);
  return findUp(element, clipsSideways) !== undefined;
}

/** Whether a `clip-path` leaves nothing of the box. */
function isEmptyShape(shape: string, { width, height }: DOMRect): boolean {
  const [, kind, inside = ''] = /^(\w+)\(([^()]*)\)/.exec(shape) ?? [];
  const inPixels = (length: string, whole: number) =>
    Number.parseFloat(length) * (length.endsWith('%') ? whole / 100 : 1);
  if (kind === 'inset') {
    const [top = '', right = top, bottom = top, left = right] = inside.replace(/ round.*/, '').split(' ');
    const leavesNothing = (a: string, b: string, whole: number) =>
      whole > 0 && inPixels(a, whole) + inPixels(b, whole) >= whole - 0.5;
    return leavesNothing(top, bottom, height) || leavesNothing(left, right, width);
  }
  if (kind !== 'polygon') return /^(?:circle|ellipse)\(0(?:px|%)/.test(shape);
  const corners = inside.split(', ').map((corner) => corner.split(' '));
  return [width, height].some((whole, axis) => {
    const places = corners.map((corner) => inPixels(corner[axis] ?? '', whole));
    return whole > 0 && Math.max(...places) === Math.min(...places);
  });
}

function isEmptyClip(clip: string): boolean {
  const [top, right, bottom, left] = clip.slice('rect('.length).split(',').map(Number.parseFloat);
  return Number(bottom) - Number(top) < MIN_VISIBLE_PX || Number(right) - Number(left) < MIN_VISIBLE_PX;
}

/** A box of no size cannot clip what is fixed to the viewport, and pages keep their toasts and dialogs in such boxes. */
function holdsOnlyFixedBoxes(element: Element): boolean {
  const { transform, contain } = styleOf(element);
  if (transform !== 'none' || /paint|layout|strict|content/.test(contain)) return false;
  const children = childElementsOf(element);
  const isFixed = (child: Element) => layoutOf(child).position === 'fixed';
  if (children.some((child) => !isFixed(child) && hasArea(rectOf(child)))) return false;
  return children.some((child) => isFixed(child) || (layoutOf(child).display !== 'none' && holdsOnlyFixedBoxes(child)));
}

/** Whether the element hides itself and its content by some means other than `visibility`. */
export const hidesContent = memoized((element: Element): boolean => {
  const { display, position, overflow, opacity } = layoutOf(element);
  if (display === 'none' || opacity === '0') return true;
  if (overflow !== 'visible' && !hasArea(rectOf(element))) {
    if (!/^(?:body|html)$/.test(tagOf(element)) && !holdsOnlyFixedBoxes(element)) return true;
  }
  const style = styleOf(element);
  const { clipPath } = style;
  if (clipPath !== 'none' && isEmptyShape(clipPath, rectOf(element))) return true;
  if (position === 'static' && (display === 'inline' || style.transform === 'none')) return false;
  if ((position === 'absolute' || position === 'fixed') && isEmptyClip(style.clip)) return true;
  return isOffScreen(element, position === 'fixed');
});

export const isInHiddenSubtree = inherited(
  parentOf,
  (element: Element, isHidden: boolean | undefined) => isHidden || hidesContent(element),
);

/** The element's box, or its content's if it has none (`display: contents`, floats). */
export function boxOf(element: Element): DOMRect | undefined {
  const own = rectOf(element);
  if (hasArea(own)) return own;
  if (flatChildrenOf(element).length === 0) return undefined;
  const range = document.createRange();
  range.selectNodeContents(element);
  const content = range.getBoundingClientRect();
  if (hasArea(content)) return content;
  return childElementsOf(element).map(rectOf).find(hasArea);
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
