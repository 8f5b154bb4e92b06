import type { Point } from '../protocol.ts';
import {
  contains,
  parentInDocument,
  rectOf,
  rootOf,
  selfAndAncestorsOf,
  shadowOf,
  type View,
  viewOf,
} from './nodes.ts';
import { isFrame, readableDocumentOf } from './roots.ts';
import { styleOf } from './visibility.ts';

/** The part of an element's own styles that can turn or mirror it. */
function ownTransformOf(element: Element): DOMMatrix {
  const { rotate, scale, transform } = styleOf(element);
  const turn = /^-?[\d.]+deg$/.test(rotate) ? `rotate(${rotate})` : '';
  const stretch = scale === 'none' ? '' : `scale(${scale.split(' ').slice(0, 2).join()})`;
  return new DOMMatrix(`${turn} ${stretch} ${transform === 'none' ? '' : transform}`.trim());
}

/** Maps a frame's border box, in its own pixels, onto the viewport of the document that holds the frame. */
function borderBoxMatrixOf(frame: HTMLIFrameElement): DOMMatrix {
  let styled = new DOMMatrix();
  for (let each: Element | undefined = frame; each; each = parentInDocument(each)) {
    styled = ownTransformOf(each).multiply(styled);
  }
  const { a, b, c, d } = styled;
  const { offsetWidth: width, offsetHeight: height } = frame;
  // The styles give the direction. The size is measured, since zoom and an SVG's viewBox scale a frame too.
  const drawn = inOwnViewport(frame, rectOf(frame));
  const scaleX = drawn.width / (Math.abs(a) * width + Math.abs(c) * height) || 1;
  const scaleY = drawn.height / (Math.abs(b) * width + Math.abs(d) * height) || 1;
  const { x, y } = centerOf(drawn);
  return new DOMMatrix([a * scaleX, b * scaleY, c * scaleX, d * scaleY, x, y]).translate(-width / 2, -height / 2);
}

/** Maps the viewport inside a frame onto ours. */
export function frameMatrixOf(frame: HTMLIFrameElement): DOMMatrix {
  const { paddingLeft, paddingTop, paddingRight } = styleOf(frame);
  const [left = 0, top = 0, right = 0] = [paddingLeft, paddingTop, paddingRight].map(Number.parseFloat);
  // Engines differ in whether `zoom` on a frame enlarges its content or gives it more pixels.
  const innerWidth = frame.contentDocument?.defaultView?.innerWidth;
  const contentScale = innerWidth ? (frame.clientWidth - left - right) / innerWidth : 1;
  return viewMatrixOf(viewOf(frame))
    .multiply(borderBoxMatrixOf(frame))
    .translate(frame.clientLeft + left, frame.clientTop + top)
    .scale(contentScale);
}

function viewMatrixOf(view: View): DOMMatrix {
  const frame = view === window ? null : view.frameElement;
  return frame && isFrame(frame) ? frameMatrixOf(frame) : new DOMMatrix();
}

export function transformPoint(matrix: DOMMatrix, point: Point): Point {
  const { x, y } = matrix.transformPoint(point);
  return { x, y };
}

/** Converts a point in our viewport to that of a same-origin frame. */
export function pointInView(view: View, point: Point): Point {
  return view === window ? point : transformPoint(viewMatrixOf(view).inverse(), point);
}

/** An engine without `currentCSSZoom` gives a zoomed element's box in that element's own, zoomed pixels. */
function inOwnViewport(element: Element, { x, y, width, height }: DOMRect): DOMRect {
  if ('currentCSSZoom' in Element.prototype) return new DOMRect(x, y, width, height);
  const inDocument = [...selfAndAncestorsOf(element)].filter((each) => viewOf(each) === viewOf(element));
  const zoom = inDocument.reduce((product, each) => product * (Number(styleOf(each).zoom) || 1), 1);
  return new DOMRect(x * zoom, y * zoom, width * zoom, height * zoom);
}

export function inTopViewport(element: Element, rect: DOMRect): DOMRect {
  const own = inOwnViewport(element, rect);
  if (viewOf(element) === window) return own;
  const matrix = viewMatrixOf(viewOf(element));
  const { p1, p2, p3, p4 } = DOMQuad.fromRect(own);
  return new DOMQuad(...[p1, p2, p3, p4].map((corner) => matrix.transformPoint(corner))).getBounds();
}

/** The element's bounding box, in our viewport. */
export function topRectOf(element: Element): DOMRect {
  return inTopViewport(element, rectOf(element));
}

export function viewportRect(): DOMRect {
  return new DOMRect(0, 0, innerWidth, innerHeight);
}

export function centerOf(rect: DOMRect): Point {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

export function isInside({ x, y }: Point, box: DOMRect): boolean {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

export function distanceBetween(one: Point, other: Point): number {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

/** `elementFromPoint` through shadow roots and same-origin frames. */
export function elementAt(point: Point): Element | undefined {
  let hit = document.elementFromPoint(point.x, point.y);
  while (hit) {
    const scope = isFrame(hit) ? readableDocumentOf(hit) : shadowOf(hit);
    if (!scope) return hit;
    const { x, y } = pointInView('defaultView' in scope ? (scope.defaultView as View) : viewOf(hit), point);
    const inner = scope.elementFromPoint(x, y);
    if (!inner || inner === hit || !contains(hit, inner)) return hit;
    hit = inner;
  }
  return undefined;
}

/** What lies at a point of our viewport in the same tree as `member`, topmost first. */
export function elementsAt(point: Point, member: Element): Element[] {
  const { x, y } = pointInView(viewOf(member), point);
  return rootOf(member).elementsFromPoint(x, y);
}

export function isOnTop(element: Element): boolean {
  const hit = elementAt(centerOf(topRectOf(element)));
  return hit !== undefined && contains(element, hit);
}
