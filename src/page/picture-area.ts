import { inTopViewport } from './dom/geometry.ts';
import { bodyOf, documentOf, parentOf, rectOf, selfAndAncestorsOf } from './dom/nodes.ts';
import { crossOriginFrames, isFrame, readableDocumentOf, selectEverywhere } from './dom/roots.ts';
import { boxOf, isVisible, scrollsAlong, styleOf } from './dom/visibility.ts';
import { notActionable } from './errors.ts';
import type { Area } from './pictures.ts';
import type { Point, Target } from './protocol.ts';
import { hasSelector, locate } from './selectors/locate.ts';

/** A pane smaller than this share of a picture is a detail of it, such as a list box or a line of code. */
const MIN_PANE_SHARE = 0.2;
/** Layout gives fractions of a pixel. */
const SLACK_PX = 2;

let scrolledForPicture: { pane: Element; left: number; top: number }[] = [];

function intersect(a: DOMRect, b: DOMRect): DOMRect {
  const [x, y] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  return new DOMRect(x, y, Math.max(Math.min(a.right, b.right) - x, 0), Math.max(Math.min(a.bottom, b.bottom) - y, 0));
}

/** The root passes its overflow on to the window, and the body does too if the root has none. */
function scrollsWindow(element: Element): boolean {
  const { documentElement, body } = documentOf(element);
  return element === documentElement || (element === body && styleOf(documentElement).overflow === 'visible');
}

const boxInViewport = (element: Element) => inTopViewport(element, boxOf(element) ?? rectOf(element));

/** The part of an element that the panes and frames around it let through. */
function unclippedPartOf(element: Element): DOMRect {
  let part = boxInViewport(element);
  let position = styleOf(element).position;
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const style = styleOf(outer);
    const holdsFixed = style.transform !== 'none' || isFrame(outer);
    const escapes = position === 'fixed' || (position === 'absolute' && style.position === 'static');
    if (escapes && !holdsFixed) continue;
    position = style.position;
    const clips = style.overflow !== 'visible' && !/^(?:inline|contents)$/.test(style.display) && !scrollsWindow(outer);
    if (!clips && !isFrame(outer)) continue;
    const box = inTopViewport(outer, rectOf(outer));
    const across = style.overflowX === 'visible' ? part : box;
    const down = style.overflowY === 'visible' ? part : box;
    part = intersect(part, new DOMRect(across.x, down.y, across.width, down.height));
  }
  return position === 'fixed' ? intersect(part, new DOMRect(0, 0, innerWidth, innerHeight)) : part;
}

function isClipped(element: Element): boolean {
  const [whole, part] = [boxInViewport(element), unclippedPartOf(element)];
  return whole.width - part.width > SLACK_PX || whole.height - part.height > SLACK_PX;
}

/** The browser draws only what a pane shows, so the panes are scrolled until `restoreScrolling`. */
function scrollPanesTo(element: Element): void {
  const before = [...selfAndAncestorsOf(element)].map((pane) => ({ pane, left: pane.scrollLeft, top: pane.scrollTop }));
  element.scrollIntoView({ block: 'start', inline: 'start', behavior: 'instant' });
  scrolledForPicture = before.filter(({ pane, left, top }) => pane.scrollLeft !== left || pane.scrollTop !== top);
}

export function restoreScrolling(): null {
  for (const { pane, left, top } of scrolledForPicture.splice(0)) pane.scrollTo({ left, top, behavior: 'instant' });
  return null;
}

function hasMoreToScroll(element: Element): boolean {
  if (!isFrame(element)) return !scrollsWindow(element) && (scrollsAlong(element, 'y') || scrollsAlong(element, 'x'));
  const root = readableDocumentOf(element)?.scrollingElement;
  return root ? root.scrollHeight > root.clientHeight + SLACK_PX : false;
}

/** Whether a large part of a picture is a pane that shows only some of its content. */
function hasScrollingPane(top: Element, { width, height }: Area): boolean {
  const isLarge = (pane: Element) => pane.clientWidth * pane.clientHeight >= width * height * MIN_PANE_SHARE;
  return [top, ...selectEverywhere('*', top)].some((pane) => isLarge(pane) && hasMoreToScroll(pane) && isVisible(pane));
}

/** The whole document. A right-to-left one overflows to the left of where its coordinates start. */
function documentArea(): Area {
  const { scrollWidth, scrollHeight, clientWidth } = document.scrollingElement ?? document.documentElement;
  const { direction, writingMode } = styleOf(bodyOf(document));
  const growsLeftwards = writingMode === 'horizontal-tb' ? direction === 'rtl' : writingMode.endsWith('-rl');
  const x = growsLeftwards ? Math.min(clientWidth - scrollWidth, 0) : 0;
  return { x, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) };
}

export interface AreaRequest extends Partial<Target> {
  fullPage: boolean;
  /** The picture will be the browser's. One that is drawn from the DOM has all of an element, wherever that is. */
  isOfScreen: boolean;
}

interface Subject {
  area: Area;
  /** A pane keeps some of what was asked for out of the picture. */
  isCutByPane: boolean;
  matched?: number;
  hasScrolled?: boolean;
}

function elementSubject(request: AreaRequest & Target): Subject {
  const { element, matched } = locate(request);
  if (!isVisible(element)) throw notActionable(element, 'hidden').with({ matched });
  if (request.isOfScreen && isClipped(element)) scrollPanesTo(element);
  const { x, y, width, height } = request.isOfScreen ? unclippedPartOf(element) : boxInViewport(element);
  if (width < 1 || height < 1) {
    restoreScrolling();
    throw notActionable(element, 'outside_viewport', 'cut off by a box around it').with({ matched });
  }
  const area = { x: x + scrollX, y: y + scrollY, width, height };
  const isCutByPane = (request.isOfScreen && isClipped(element)) || hasScrollingPane(element, area);
  return { area, isCutByPane, matched, hasScrolled: scrolledForPicture.length > 0 };
}

export function pictureArea(request: AreaRequest) {
  const viewport = () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight });
  const whole = documentArea();
  let subject: Subject = { area: viewport(), isCutByPane: false };
  if (hasSelector(request)) subject = elementSubject(request);
  else if (request.fullPage) subject = { area: whole, isCutByPane: hasScrollingPane(bodyOf(document), viewport()) };
  const corner: Point = { x: whole.x, y: whole.y };
  const frameUrls = crossOriginFrames().map((frame) => frame.src);
  return { ...subject, viewport: viewport(), corner, pixelRatio: devicePixelRatio, frameUrls };
}
