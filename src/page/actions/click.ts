import type { Key } from '../../core/keys.ts';
import { describe } from '../dom/describe.ts';
import { centerOf, inTopViewport, isInside } from '../dom/geometry.ts';
import { isAttached, suppress } from '../dom/nodes.ts';
import { isFrame } from '../dom/roots.ts';
import { boxOf } from '../dom/visibility.ts';
import { covered } from '../errors.ts';
import type { MouseButton, Point } from '../protocol.ts';
import { hasSelector } from '../selectors/locate.ts';
import { dispatchClick, dispatchRelease } from '../synthetic/mouse.ts';
import { selectedCharsAround } from '../synthetic/selection.ts';
import type { Action, Steps } from './action.ts';
import { prepareClick } from './actionability.ts';
import type { Activity } from './activity.ts';
import { type Aim, aim } from './aim.ts';
import { hitsTarget } from './hit-target.ts';

const MAX_TRIES = 4;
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
function boxAwayFrom(element: Element, point: Point): DOMRect | undefined {
  const own = isAttached(element) ? boxOf(element) : undefined;
  const box = own && inTopViewport(element, own);
  return box && !isInside(point, box) ? box : undefined;
}

/** The layout can shift at any moment of a click. This blocks the events that would then hit another element. */
function guardClick(activity: Activity, element: Element, at: Point): ClickGuard {
  const guard: ClickGuard = { hasMissed: false, isOver: false };
  let presses = 0;
  const inspect = (type: string, hit: Element) => {
    if (!guard.hit) {
      guard.hit = hit;
      guard.hasMissed = !hitsTarget(hit, element, at);
    } else if (type.startsWith('pointer') && hit !== guard.hit && !hitsTarget(hit, element, at)) {
      const box = boxAwayFrom(guard.hit, at);
      guard.moved = box && { box, presses, isHeld: type === 'pointerup' };
    }
    if (type === 'pointerdown') presses++;
  };
  for (const type of MOUSE_EVENTS) {
    activity.on(type, (event) => {
      if (guard.isOver || !activity.input.isOurs(event)) return;
      if (!guard.hasMissed && !guard.moved) inspect(type, event.composedPath()[0] as Element);
      if (guard.hasMissed || guard.moved) suppress(event);
    });
  }
  return guard;
}

interface Press {
  button?: MouseButton;
  count?: number;
  modifiers?: Key[];
}

export function* click(action: Action, args: Aim & Press & { count: number; verbose: boolean }) {
  const { element, matched, at, again } = yield* aim(action, args, true);
  const activity = action.beforeInput(element, hasSelector(args) ? args : undefined);
  const clicked = describe(element, args.verbose);
  action.partialResult = { clicked, matched };
  yield* clickElement(action, activity, element, { ...args, at }, again);
  yield* action.settle();
  // A button that now says "Unstar" must not read as the one that was pressed.
  const after = { ...describe(element, args.verbose), text: clicked.text };
  return { clicked: after, matched, selectedChars: (args.count > 1 && selectedCharsAround(element)) || undefined };
}

/** Clicks at a point. If the page shifts so that the click would miss, finds the element's new position and retries. */
export function* clickElement(
  action: Action,
  activity: Activity,
  element: Element,
  { at, button = 'left', count = 1, modifiers }: Press & { at: Point },
  aimAgain = () => prepareClick(element).at,
): Steps<void> {
  for (let tries = 1, point = at; ; tries++) {
    const guard = guardClick(activity, element, point);
    yield* action.perform({ kind: 'click', at: point, button, count, modifiers }, element);
    guard.isOver = true;
    const { hit, moved, hasMissed } = guard;
    if (!hit && !isFrame(element)) action.markUnverified('The page was not seen to receive the click.');
    if (hit && moved) {
      // Another real click would press the target twice, so synthetic events finish this one at the new position.
      yield* action.simulate(() => {
        if (moved.isHeld) dispatchRelease(hit, centerOf(moved.box), button, moved.presses);
        dispatchClick(hit, centerOf(moved.box), button, count, moved.presses + 1);
      });
    }
    if (!hit || !hasMissed) return;

    const { partialResult } = action;
    action.partialResult = undefined;
    if (tries === MAX_TRIES) throw covered(element, hit, 'covered_on_arrival');
    point = yield* action.waitFor(aimAgain);
    action.partialResult = partialResult;
  }
}
