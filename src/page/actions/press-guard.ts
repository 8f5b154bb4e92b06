import { inTopViewport } from '../dom/geometry.ts';
import { isLive } from '../dom/nodes.ts';
import { boxOf } from '../dom/visibility.ts';
import type { Point } from '../protocol.ts';
import type { Activity } from './activity.ts';
import { reaches } from './aim.ts';

const MOUSE_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
] as const;
/** If the host is cancelled before it clicks, the next press is the person's own. */
const MAX_GUARD_MS = 3_000;

export interface Press {
  /** What the pointer first came down on. */
  hit?: Element;
  /** That was not the target. */
  isAstray: boolean;
  /** The target was pressed, and then moved from under the pointer, to `box`. */
  slip?: { box: DOMRect; presses: number; isHeld: boolean };
  isOver: boolean;
}

/** Where an element now is, if it has left the point. One that was only covered, hidden or removed has not. */
function boxAwayFrom(element: Element, { x, y }: Point): DOMRect | undefined {
  const own = isLive(element) ? boxOf(element) : undefined;
  const box = own && inTopViewport(element, own);
  const isAway = box && (x < box.left || x > box.right || y < box.top || y > box.bottom);
  return isAway ? box : undefined;
}

/** The page can move at any moment of a click. What would land elsewhere for that reason is kept from the page. */
export function guardPress(activity: Activity, element: Element, at: Point): Press {
  const press: Press = { isAstray: false, isOver: false };
  const endsAt = Date.now() + MAX_GUARD_MS;
  let presses = 0;
  const judge = (type: string, hit: Element) => {
    if (!press.hit) {
      press.hit = hit;
      press.isAstray = !reaches(hit, element);
    } else if (type.startsWith('pointer') && !reaches(hit, element)) {
      const box = boxAwayFrom(press.hit, at);
      press.slip = box && { box, presses, isHeld: type === 'pointerup' };
    }
    if (type === 'pointerdown') presses++;
  };
  for (const type of MOUSE_EVENTS) {
    activity.on(type, (event) => {
      if (press.isOver || Date.now() > endsAt) return;
      if (!press.isAstray && !press.slip) judge(type, event.composedPath()[0] as Element);
      if (!press.isAstray && !press.slip) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
  return press;
}
