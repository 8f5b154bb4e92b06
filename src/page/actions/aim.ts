import { ToolError } from '../../core/errors.ts';
import { elementAt, inTopViewport } from '../dom/geometry.ts';
import { contains, rectOf, selfAndAncestorsOf } from '../dom/nodes.ts';
import { isUnreadableFrame } from '../dom/roots.ts';
import { isRootPane } from '../dom/scroll-position.ts';
import { scrollPane } from '../dom/scrolling.ts';
import { briefDescriptionOf, covered, needsDevTools, notActionable } from '../errors.ts';
import type { Point, Target } from '../protocol.ts';
import { hasSelector } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { requireEnabled, requireShown, scrollToClickablePoint } from './actionability.ts';
import { hitsTarget } from './hit-target.ts';

/** An element, a point in the viewport, or a point from the element's top left corner. */
export type Aim = Partial<Target> & { point?: Point };

interface Aimed {
  element: Element;
  matched?: number;
  at: Point;
  /** Finds the point again, after the page has shifted. */
  again(): Point;
}

export function elementInViewportAt(point: Point): Element {
  const element = elementAt(point);
  if (element) return element;
  const viewport = `${innerWidth}x${innerHeight}`;
  throw new ToolError('invalid_arguments', `${point.x},${point.y} is outside the viewport of ${viewport}.`);
}

/** Scrolls each pane around a point, innermost first, until the point is in its middle. */
function scrollToPoint(element: Element, { x, y }: Point): void {
  for (const pane of selfAndAncestorsOf(element)) {
    if (pane === element) continue;
    if (pane.ownerDocument !== element.ownerDocument) return;
    const own = rectOf(element);
    const corner = isRootPane(pane) ? { x: 0, y: 0 } : rectOf(pane);
    const left = own.x + x - corner.x - pane.clientWidth / 2;
    const top = own.y + y - corner.y - pane.clientHeight / 2;
    scrollPane(pane, { left: pane.scrollLeft + left, top: pane.scrollTop + top });
  }
}

function pointWithin(element: Element, offset: Point): Point {
  requireShown(element);
  const { width, height } = rectOf(element);
  if (offset.x < 0 || offset.y < 0 || offset.x >= width || offset.y >= height) {
    const size = `${Math.round(width)}x${Math.round(height)}`;
    throw new ToolError(
      'invalid_arguments',
      `${offset.x},${offset.y} is outside ${briefDescriptionOf(element)}, which is ${size}.`,
    );
  }
  const look = () => {
    const own = rectOf(element);
    const { x, y } = inTopViewport(element, new DOMRect(own.x + offset.x, own.y + offset.y));
    const hit = elementAt({ x, y });
    return { at: { x, y }, hit, isReached: hit && (contains(element, hit) || hitsTarget(hit, element, { x, y })) };
  };
  if (!look().isReached) {
    scrollToClickablePoint(element);
    scrollToPoint(element, offset);
  }
  const { at, hit, isReached } = look();
  if (isReached) return at;
  throw hit ? covered(element, hit, 'covered') : notActionable(element, 'outside_viewport');
}

/** Waits until the pointer can reach what it is aimed at. Only a press needs that to be enabled. */
export function* aim(action: Action, args: Aim, isPress: boolean): Steps<Aimed> {
  const { point = { x: 0, y: 0 } } = args;
  if (!hasSelector(args)) {
    return yield* action.waitFor(() => {
      const element = elementInViewportAt(point);
      if (isPress) requireEnabled(element);
      if (isUnreadableFrame(element)) {
        if (!action.options.isNative) throw needsDevTools('That point is in a cross-origin frame.');
        action.markUnverified('The point is in a cross-origin frame, whose reaction was not watched.');
      }
      return { element, at: point, again: () => point };
    });
  }
  const pointOn = (element: Element) => {
    requireShown(element);
    if (isPress) requireEnabled(element);
    return args.point ? pointWithin(element, point) : scrollToClickablePoint(element).at;
  };
  const found = yield* action.waitForTarget(args, (element) => ({ at: pointOn(element) }));
  return { ...found, again: () => pointOn(found.element) };
}
