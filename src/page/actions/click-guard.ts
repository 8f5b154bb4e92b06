import { inTopViewport } from '../dom/geometry.ts';
import { isAttached } from '../dom/nodes.ts';
import { boxOf } from '../dom/visibility.ts';
import type { Point } from '../protocol.ts';
import { hitsTarget } from './actionability.ts';
import type { Activity } from './activity.ts';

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
/** The guard expires, because if the host is cancelled before it clicks, the next click is the user's own. */
const MAX_GUARD_MS = 3_000;

interface ClickGuard {
  /** The element that received the first event. */
  hit?: Element;
  /** `hit` was not the target, so the whole click was blocked. */
  hasMissed: boolean;
  /** Set if the target was pressed and then moved away to `box`. The rest of the click was blocked. */
  moved?: { box: DOMRect; presses: number; isHeld: boolean };
  isOver: boolean;
}

/** The element's box if it has moved away from the point. Being covered, hidden or removed is not moving. */
function boxAwayFrom(element: Element, { x, y }: Point): DOMRect | undefined {
  const own = isAttached(element) ? boxOf(element) : undefined;
  const box = own && inTopViewport(element, own);
  const isAway = box && (x < box.left || x > box.right || y < box.top || y > box.bottom);
  return isAway ? box : undefined;
}

/** The layout can shift at any moment of a click. This blocks the events that would then hit another element. */
export function guardClick(activity: Activity, element: Element, at: Point): ClickGuard {
  const guard: ClickGuard = { hasMissed: false, isOver: false };
  const endsAt = Date.now() + MAX_GUARD_MS;
  let presses = 0;
  const inspect = (type: string, hit: Element) => {
    if (!guard.hit) {
      guard.hit = hit;
      guard.hasMissed = !hitsTarget(hit, element);
    } else if (type.startsWith('pointer') && !hitsTarget(hit, element)) {
      const box = boxAwayFrom(guard.hit, at);
      guard.moved = box && { box, presses, isHeld: type === 'pointerup' };
    }
    if (type === 'pointerdown') presses++;
  };
  for (const type of MOUSE_EVENTS) {
    activity.on(type, (event) => {
      if (guard.isOver || Date.now() > endsAt) return;
      if (!guard.hasMissed && !guard.moved) inspect(type, event.composedPath()[0] as Element);
      if (!guard.hasMissed && !guard.moved) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
  return guard;
}
