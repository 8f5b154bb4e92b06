import { inherited } from './cache.ts';
import { bodyOf, documentOf, matches, parentInDocument, rectOf, selectAll, tagOf, viewOf } from './nodes.ts';
import { layoutOf, styleOf } from './visibility.ts';

/** A stretch of one axis, in the viewport's coordinates. */
type Span = [start: number, end: number];
type Axis = 'x' | 'y';
type Region = Record<Axis, Span>;

/** Where the content of an element can be seen, now or after scrolling. */
interface Reach {
  inFlow: Region;
  /** A positioned element escapes the boxes between it and its containing block. */
  absolute: Region;
  page: Region;
}

const MIN_SHOWN_PX = 2;
const ENDLESS = Number.POSITIVE_INFINITY;
const EVERYWHERE: Span = [-ENDLESS, ENDLESS];
const NOWHERE: Region = { x: [0, 0], y: [0, 0] };
const SCROLL_BAR = '[role=scrollbar], [class*=scroll i], [class*=rail-]';

const spanOf = (box: DOMRect, axis: Axis): Span => (axis === 'x' ? [box.left, box.right] : [box.top, box.bottom]);
const overlapOf = (a: Span, b: Span): Span => [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
const lengthOf = ([start, end]: Span) => end - start;

function touches(region: Region, box: DOMRect): boolean {
  const width = Math.min(region.x[1], box.right) - Math.max(region.x[0], box.left);
  return width > 0 && Math.min(region.y[1], box.bottom) - Math.max(region.y[0], box.top) >= MIN_SHOWN_PX;
}

/** Scrolling goes one way from where the content starts, and never the other. */
function scrollableSpan(style: CSSStyleDeclaration, axis: Axis, [start, end]: Span, scrolled: number): Span {
  if (style.writingMode !== 'horizontal-tb' || style.flexFlow.includes('reverse')) return EVERYWHERE;
  return axis === 'x' && style.direction === 'rtl' ? [-ENDLESS, end - scrolled] : [start - scrolled, ENDLESS];
}

/** A box with hidden overflow may still be one that the page's script scrolls. */
function isScrolledByScript(element: Element, axis: Axis, box: DOMRect): boolean {
  const isWholePage = axis === 'y' && box.height >= viewOf(element).innerHeight * 0.9;
  if (isWholePage || (axis === 'y' ? element.scrollTop : element.scrollLeft) !== 0) return true;
  const overflows = axis === 'y' ? element.scrollHeight > box.height + 1 : element.scrollWidth > box.width + 1;
  if (!overflows) return false;
  if (matches(element, `${SCROLL_BAR}, :has(> :is(${SCROLL_BAR}), + :is(${SCROLL_BAR}))`)) return true;
  // A grid moves its header along with its body.
  return axis === 'x' && selectAll(element, 'th, [role=columnheader]').length > 0;
}

function regionInside(element: Element, outer: Region): Region {
  const { overflow, display } = layoutOf(element);
  if (overflow === 'visible' || display.startsWith('table-row')) return outer;
  const style = styleOf(element);
  const box = rectOf(element);
  if (!touches(outer, box)) return NOWHERE;
  const along = (axis: Axis): Span => {
    const mode = axis === 'x' ? style.overflowX : style.overflowY;
    const own = spanOf(box, axis);
    if (mode === 'visible') return outer[axis];
    if (mode === 'clip') return overlapOf(own, outer[axis]);
    if (mode === 'hidden') {
      return isScrolledByScript(element, axis, box) ? EVERYWHERE : overlapOf(own, outer[axis]);
    }
    const scale = lengthOf(own) / ((axis === 'x' ? element.clientWidth : element.clientHeight) || 1);
    return scrollableSpan(style, axis, own, (axis === 'x' ? element.scrollLeft : element.scrollTop) * scale);
  };
  return { x: along('x'), y: along('y') };
}

function pageRegionOf(root: Element): Region {
  const body = bodyOf(documentOf(root));
  const { innerWidth, innerHeight, scrollX, scrollY } = viewOf(root);
  // The body may scroll in the window's place, or be pinned above the window while a modal is open.
  const scrolledY = Math.max(scrollY, body.scrollTop - rectOf(body).top);
  return {
    x: scrollableSpan(styleOf(body), 'x', [0, innerWidth], scrollX || body.scrollLeft),
    y: scrollableSpan(styleOf(body), 'y', [0, innerHeight], scrolledY),
  };
}

const reachOf = inherited(parentInDocument, (element, outer: Reach | undefined): Reach => {
  if (!outer) {
    const page = pageRegionOf(element);
    return { inFlow: page, absolute: page, page };
  }
  if (tagOf(element) === 'body') return outer;
  const { position } = layoutOf(element);
  let around = outer.inFlow;
  if (position === 'fixed') around = outer.page;
  if (position === 'absolute') around = matches(element, 'dialog, [popover]') ? outer.page : outer.absolute;
  const inFlow = regionInside(element, around);
  if (position !== 'static') return { inFlow, absolute: inFlow, page: outer.page };
  return inFlow === outer.inFlow ? outer : { ...outer, inFlow };
});

/** Whether nothing cuts off the end of what is in the element. */
export function isOpenEnded(holder: Element): boolean {
  const { x, y } = reachOf(holder).inFlow;
  return lengthOf(x) === ENDLESS && y[1] === ENDLESS;
}

/** Whether a box inside `holder` is neither clipped away nor beyond the reach of scrolling. */
export function isWithinReach(box: DOMRect, holder: Element): boolean {
  return touches(reachOf(holder).inFlow, box);
}
