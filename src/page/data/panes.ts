import {
  contains,
  findUp,
  flatChildrenOf,
  isElement,
  matches,
  parentInDocument,
  rectOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import {
  fireScroll,
  hasScrolledFrom,
  isRootPane,
  passesOverflowToWindow,
  scrollPositionOf,
  scrollPositionsAround,
} from '../dom/scroll-position.ts';
import { library } from './library.ts';

type Axis = 'x' | 'y';

const PLACED = '[style*=height], [style*=padding], [style*=translate], [style*="top:"]';
const PICTURE = 'img, svg, video, canvas, iframe';

const showsSomething = (node: Node) =>
  textContentOf(node).trim() !== '' || (isElement(node) && matches(node, `${PICTURE}, :has(${PICTURE})`));

function scrolls(element: Element, axis: Axis): boolean {
  const [shown, whole] =
    axis === 'x' ? [element.clientWidth, element.scrollWidth] : [element.clientHeight, element.scrollHeight];
  if (whole <= shown + 1) return false;
  if (isRootPane(element)) return true;
  if (passesOverflowToWindow(element)) return false;
  const overflow = library.styleOf(element)[axis === 'x' ? 'overflowX' : 'overflowY'];
  // A page that draws its own scroll bars hides the overflow.
  return /auto|scroll/.test(overflow) || (overflow === 'hidden' && whole > 2 * shown);
}

/** The nearest element that scrolls this one, in its own document. */
export function paneOf(element: Element, axis: Axis): Element | undefined {
  let outer = parentInDocument(element);
  while (outer && !scrolls(outer, axis)) outer = parentInDocument(outer);
  return outer;
}

export function boxOfPane(pane: Element): DOMRect {
  return isRootPane(pane) ? new DOMRect(0, 0, pane.clientWidth, pane.clientHeight) : rectOf(pane);
}

/** The page is told at once and not with the next frame, so a list that draws in its handler needs no waiting for. */
export function scrollPaneTo(pane: Element, position: ScrollToOptions): void {
  const before = scrollPositionOf(pane);
  pane.scrollTo({ ...position, behavior: 'instant' });
  if (!hasScrolledFrom(before)) return;
  fireScroll(pane);
  library.runFrame();
  library.clearDomCaches();
}

/** Gives the function that scrolls everything around these elements back to where it is now. */
export function rememberScrolling(elements: Element[]): () => void {
  const positions = elements.flatMap(scrollPositionsAround);
  return () => {
    for (const { pane, left, top } of positions) scrollPaneTo(pane, { left, top });
  };
}

/** Whether the element stays where it is when the pane scrolls, as a pinned row or column does. */
export function isPinned(element: Element, pane: Element, axis: Axis): boolean {
  if (!contains(pane, element)) return true;
  const sticks = (each: Element) => {
    const { position, top, bottom, left, right } = library.styleOf(each);
    return position === 'sticky' && (axis === 'x' ? [left, right] : [top, bottom]).some((side) => side !== 'auto');
  };
  return findUp(element, (each) => each === pane || sticks(each)) !== pane;
}

/** The empty height above the first row or below the last, which a virtual list keeps for the rows that it does not draw. */
export function roomBeyond(row: Element, pane: Element, side: 'top' | 'bottom'): number {
  let holder = row;
  let isPlacedByScript = false;
  for (let outer = parentInDocument(row); outer && holder !== pane; outer = parentInDocument(outer)) {
    const siblings = flatChildrenOf(outer);
    const place = siblings.indexOf(holder);
    const beyond = side === 'top' ? siblings.slice(0, place) : siblings.slice(place + 1);
    // The row's own siblings are other rows, in any order.
    const isEnd = holder !== row && (tagOf(outer) === 'body' || beyond.some(showsSomething));
    const parts = isEnd ? [holder] : [holder, ...beyond.filter(isElement)];
    isPlacedByScript ||= parts.some((part) => matches(part, `${PLACED}, :has(> :is(${PLACED}):empty)`));
    if (isEnd) break;
    holder = outer;
  }
  // A list may also be stretched by the column beside it.
  if (!isPlacedByScript) return 0;
  const top = holder === pane ? boxOfPane(pane).top - pane.scrollTop : rectOf(holder).top;
  const bottom = top + (holder === pane ? pane.scrollHeight : rectOf(holder).height);
  return side === 'top' ? rectOf(row).top - top : bottom - rectOf(row).bottom;
}

/** Whether a pane has room for a screenful or more of rows that are not drawn. */
export function hasUndrawnRows(row: Element, pane: Element, side: 'top' | 'bottom'): boolean {
  return roomBeyond(row, pane, side) > pane.clientHeight;
}
