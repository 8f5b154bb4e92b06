import { unclippedPartOf } from './dom/clipping.ts';
import { inTopViewport } from './dom/geometry.ts';
import { bodyOf, rectOf } from './dom/nodes.ts';
import { crossOriginFrames, isFrame, readableDocumentOf, selectEverywhere } from './dom/roots.ts';
import {
  passesOverflowToWindow,
  rootPaneOf,
  type ScrollPosition,
  scrollBackTo,
  scrollIntoView,
} from './dom/scroll-position.ts';
import { boxOf, isVisible, scrollsAlong, styleOf } from './dom/visibility.ts';
import { notActionable } from './errors.ts';
import type { Area } from './pictures.ts';
import type { Point, Target } from './protocol.ts';
import { hasSelector, locate } from './selectors/locate.ts';

/** A pane smaller than this share of a picture is a detail of it, such as a list box or a line of code. */
const MIN_PANE_SHARE = 0.2;
/** Layout gives fractions of a pixel. */
const SLACK_PX = 2;

let scrolledForPicture: ScrollPosition[] = [];

const boxInViewport = (element: Element) => inTopViewport(element, boxOf(element) ?? rectOf(element));

const shownPartOf = (element: Element) => unclippedPartOf(element, boxInViewport(element));

function isClipped(element: Element): boolean {
  const [whole, part] = [boxInViewport(element), shownPartOf(element)];
  return whole.width - part.width > SLACK_PX || whole.height - part.height > SLACK_PX;
}

export function restoreScrolling(): null {
  scrollBackTo(scrolledForPicture.splice(0));
  return null;
}

function hasMoreToScroll(element: Element): boolean {
  if (passesOverflowToWindow(element)) return false;
  if (!isFrame(element)) return scrollsAlong(element, 'y') || scrollsAlong(element, 'x');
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
  const { scrollWidth, scrollHeight, clientWidth } = rootPaneOf(document);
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
  if (request.isOfScreen && isClipped(element)) {
    // The browser draws only what a pane shows, so the panes stay scrolled until `restoreScrolling`.
    scrolledForPicture = scrollIntoView(element, { block: 'start', inline: 'start' });
  }
  const { x, y, width, height } = request.isOfScreen ? shownPartOf(element) : boxInViewport(element);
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
