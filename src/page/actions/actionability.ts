import { ToolError } from '../../core/errors.ts';
import { disabledReasonOf } from '../dom/fields.ts';
import { contentOriginOf, elementAt, inTopViewport } from '../dom/geometry.ts';
import { isShown, labelsOf, visibleProxyOf } from '../dom/names.ts';
import { contains, findUp, selfAndAncestorsOf } from '../dom/nodes.ts';
import { isControl } from '../dom/roles.ts';
import { crossOriginFrames } from '../dom/roots.ts';
import { fireScrollIfHidden } from '../dom/scrolling.ts';
import { boxOf, styleOf } from '../dom/visibility.ts';
import { covered, notActionable } from '../errors.ts';
import type { Point } from '../protocol.ts';

/** As fractions of the box: the centre first, then points that a badge or an icon may leave uncovered. */
const CANDIDATE_POINTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
] as const;
const SCROLL_POSITIONS = ['center', 'end', 'start'] as const;

export function requireShown(element: Element): void {
  if (!isShown(element)) throw notActionable(element, 'hidden');
}

export function requireEnabled(element: Element): void {
  const reason = disabledReasonOf(element);
  if (reason) throw notActionable(element, reason);
}

/** Whether a click that lands on `hit` activates `element`. */
export function hitsTarget(hit: Element, element: Element): boolean {
  if (contains(element, hit)) return true;
  const control = findUp(hit, isControl);
  const label = [...labelsOf(element), visibleProxyOf(element)].find((each) => each && contains(each, hit));
  if (label) return !control || !contains(label, control);
  // A control's text or icon often has `pointer-events: none`, so the click lands on the control around it.
  return contains(hit, element) && (control !== undefined || styleOf(hit).cursor === 'pointer');
}

function candidatePointsOf(element: Element): Point[] {
  // A link that wraps has a box for each line, and the centre of their union may be outside it.
  const isInline = styleOf(element).display === 'inline';
  const lines = isInline ? [...Element.prototype.getClientRects.call(element)].slice(0, 3) : [];
  const boxes = lines.length > 1 ? lines : [boxOf(element) ?? []].flat();
  return boxes.flatMap((box) => {
    const { left, top, right, bottom } = inTopViewport(element, box);
    const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
    const [width, height] = [Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y];
    if (width < 1 || height < 1) return [];
    return CANDIDATE_POINTS.map(([across, down]) => ({ x: x + width * across, y: y + height * down }));
  });
}

/** Gives true if anything moved. */
export function scrollTo(element: Element, block: ScrollLogicalPosition): boolean {
  const before = [...selfAndAncestorsOf(element)].map((pane) => ({ pane, top: pane.scrollTop, left: pane.scrollLeft }));
  Element.prototype.scrollIntoView.call(element, { block, inline: 'nearest', behavior: 'instant' });
  const moved = before.filter(({ pane, top, left }) => pane.scrollTop !== top || pane.scrollLeft !== left);
  for (const { pane } of moved) fireScrollIfHidden(pane);
  return moved.length > 0;
}

/** A point at which a click would reach the element, without scrolling. */
export function clickablePointOf(element: Element): Point | undefined {
  const proxy = visibleProxyOf(element);
  return [element, ...(proxy ? [proxy] : [])].flatMap(candidatePointsOf).find((point) => {
    const hit = elementAt(point);
    return hit !== undefined && hitsTarget(hit, element);
  });
}

/** Finds a point at which a click would reach the element, scrolling only if it must. Throws if there is none. */
export function scrollToClickablePoint(element: Element): { at: Point } {
  requireShown(element);
  const drawn = visibleProxyOf(element) ?? element;
  // A cross-origin frame cannot tell whether its parent has it in view.
  if (window !== top) scrollTo(drawn, 'nearest');
  for (const position of [undefined, ...SCROLL_POSITIONS]) {
    if (position) scrollTo(drawn, position);
    const at = clickablePointOf(element);
    if (at) return { at };
  }

  scrollTo(drawn, 'center');
  const [middle] = candidatePointsOf(drawn);
  const cover = middle && elementAt(middle);
  if (!cover) throw notActionable(element, 'outside_viewport');
  if (styleOf(drawn).pointerEvents === 'none') throw notActionable(element, 'disabled_by_pointer_events');
  throw covered(element, cover, 'covered');
}

/** Checks that a user could click the element, and finds the point at which to do it. */
export function prepareClick(element: Element): { at: Point } {
  requireShown(element);
  requireEnabled(element);
  return scrollToClickablePoint(element);
}

/** Converts a point in a cross-origin frame to this viewport, and checks that nothing here covers it. */
export function pointInFrame({ frameIndex, point }: { frameIndex: number; point: Point }): Point {
  const frame = crossOriginFrames()[frameIndex];
  if (!frame) throw new ToolError('not_actionable', 'The frame that holds the element has gone.');
  const here = () => {
    const origin = contentOriginOf(frame);
    return { x: origin.x + point.x, y: origin.y + point.y };
  };
  for (const position of SCROLL_POSITIONS) {
    if (elementAt(here()) !== frame) scrollTo(frame, position);
  }
  const cover = elementAt(here());
  if (cover === frame) return here();
  if (!cover) throw notActionable(frame, 'outside_viewport', 'outside the viewport');
  throw covered(frame, cover, 'covered');
}
