import { ToolError } from '../../core/errors.ts';
import { clipperAt, intersectionOf, unclippedPartOf } from '../dom/clipping.ts';
import { disabledReasonOf } from '../dom/fields.ts';
import { elementAt, frameMatrixOf, inTopViewport, topRectOf, transformPoint, viewportRect } from '../dom/geometry.ts';
import { isShown, visibleProxyOf } from '../dom/names.ts';
import { contains, isHtml, rectOf, selectAll } from '../dom/nodes.ts';
import { crossOriginFrames } from '../dom/roots.ts';
import { scrollToElement } from '../dom/scrolling.ts';
import { boxOf, styleOf } from '../dom/visibility.ts';
import { briefDescriptionOf, covered, notActionable } from '../errors.ts';
import type { Point } from '../protocol.ts';
import { hitsTarget } from './hit-target.ts';

/** As fractions of the box: the centre first, then points that a badge or an icon may leave uncovered. */
const CANDIDATE_POINTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
] as const;
const STROKE_POINTS = [0.5, 0.25, 0.75, 0.1, 0.9];
const MAX_PARTS = 5;
const SCROLL_POSITIONS = ['center', 'end', 'start'] as const;

export function requireShown(element: Element): void {
  if (!isShown(element)) throw notActionable(element, 'hidden');
}

export function requireEnabled(element: Element): void {
  const reason = disabledReasonOf(element);
  if (reason) throw notActionable(element, reason);
}

function pointsIn({ x, y, width, height }: DOMRect): Point[] {
  if (width < 1 || height < 1) return [];
  return CANDIDATE_POINTS.map(([across, down]) => ({ x: x + width * across, y: y + height * down }));
}

/** The element's boxes, as far as they are in the viewport. */
function boxesOf(element: Element): DOMRect[] {
  // A link that wraps has a box for each line, and the centre of their union may be outside it.
  const isInline = styleOf(element).display === 'inline';
  const lines = isInline ? [...Element.prototype.getClientRects.call(element)].slice(0, 3) : [];
  const boxes = lines.length > 1 ? lines : [boxOf(element) ?? []].flat();

  return boxes.map((box) => intersectionOf(inTopViewport(element, box), viewportRect()));
}

/** A curved wire fills little of its box. */
function pointsOnStrokeOf(element: Element): Point[] {
  const shape = element as SVGGeometryElement;
  const matrix = 'getPointAtLength' in element && rectOf(element).width > 0 ? shape.getScreenCTM() : null;
  if (!matrix) return [];
  return STROKE_POINTS.map((part) => {
    const { x, y } = shape.getPointAtLength(shape.getTotalLength() * part).matrixTransform(matrix);
    const inTop = inTopViewport(element, new DOMRect(x, y));
    return { x: inTop.x, y: inTop.y };
  });
}

/** The cheapest come first, and nearly always do. */
function* candidatePointsOf(element: Element): Generator<Point> {
  const boxes = boxesOf(element);
  yield* boxes.flatMap(pointsIn);
  yield* boxes.flatMap((box) => pointsIn(unclippedPartOf(element, box)));
  if (isHtml(element)) return;
  yield* pointsOnStrokeOf(element);
  // An SVG group is hit only where one of its parts is.
  for (const part of selectAll(element, '*').slice(0, MAX_PARTS)) {
    yield* [...pointsIn(topRectOf(part)), ...pointsOnStrokeOf(part)];
  }
}

/** A point at which a click would reach the element, without scrolling. */
export function clickablePointOf(element: Element): Point | undefined {
  const proxy = visibleProxyOf(element);
  for (const drawn of proxy ? [element, proxy] : [element]) {
    for (const point of candidatePointsOf(drawn)) {
      const hit = elementAt(point);
      if (hit && hitsTarget(hit, element, point)) return point;
    }
  }
  return undefined;
}

function whyUnreachable(element: Element, drawn: Element): ToolError {
  const [middle] = candidatePointsOf(drawn);
  const cover = middle && elementAt(middle);
  if (!cover) return notActionable(element, 'outside_viewport');
  const clipper = clipperAt(drawn, middle);
  if (clipper) return notActionable(element, 'hidden', `cut off by ${briefDescriptionOf(clipper)}`);
  const isBlocked = styleOf(drawn).pointerEvents === 'none' && (contains(cover, drawn) || isHtml(drawn));
  return isBlocked ? notActionable(element, 'disabled_by_pointer_events') : covered(element, cover, 'covered');
}

/** Finds a point at which a click would reach the element, scrolling only if it must. Throws if there is none. */
export function scrollToClickablePoint(element: Element): { at: Point } {
  requireShown(element);
  const drawn = visibleProxyOf(element) ?? element;
  // A cross-origin frame cannot tell whether its parent has it in view.
  if (window !== top) scrollToElement(drawn, 'nearest');
  for (const position of [undefined, ...SCROLL_POSITIONS]) {
    if (position) scrollToElement(drawn, position);
    const at = clickablePointOf(element);
    if (at) return { at };
  }

  scrollToElement(drawn, 'center');
  throw whyUnreachable(element, drawn);
}

/** Checks that a user could click the element, and finds the point at which to do it. */
export function prepareClick(element: Element): { at: Point } {
  requireShown(element);
  requireEnabled(element);
  return scrollToClickablePoint(element);
}

/** Scrolls the frame until a click at the point would reach it. */
function uncover(frame: Element, pointNow: () => Point): void {
  for (const position of SCROLL_POSITIONS) {
    if (elementAt(pointNow()) !== frame) scrollToElement(frame, position);
  }
  const cover = elementAt(pointNow());
  if (!cover) throw notActionable(frame, 'outside_viewport', 'outside the viewport');
  if (cover !== frame) throw covered(frame, cover, 'covered');
}

/** Converts points in a cross-origin frame to this viewport. With `mustReach`, nothing here may cover the first. */
export function pointsInFrame(request: { frameIndex: number; points: Point[]; mustReach: boolean }): Point[] {
  const frame = crossOriginFrames()[request.frameIndex];
  if (!frame) throw new ToolError('not_actionable', 'The frame that holds the element has gone.');
  const convert = (point: Point) => transformPoint(frameMatrixOf(frame), point);
  const [first] = request.points;
  if (first && request.mustReach) uncover(frame, () => convert(first));
  return request.points.map(convert);
}
