import { describe } from '../dom/describe.ts';
import { centerOf } from '../dom/geometry.ts';
import { isFrame } from '../dom/roots.ts';
import { covered } from '../errors.ts';
import type { MouseButton, Point, Target } from '../protocol.ts';
import { dispatchClick, dispatchRelease } from '../synthetic/mouse.ts';
import type { Action, Steps } from './action.ts';
import { prepareClick } from './actionability.ts';
import type { Activity } from './activity.ts';
import { guardClick } from './click-guard.ts';

const MAX_TRIES = 4;

export function* click(action: Action, args: Target & { button: MouseButton; count: number; verbose: boolean }) {
  const { element, matched, at } = yield* action.waitForTarget(args, prepareClick);
  const activity = action.beforeInput(element, args);
  const result = () => ({ clicked: describe(element, args.verbose), matched });
  action.partialResult = result();
  yield* clickElement(action, activity, element, { ...args, at });
  yield* action.settle();
  return result();
}

/** Clicks at a point. If the page shifts so that the click would miss, finds the element's new position and retries. */
export function* clickElement(
  action: Action,
  activity: Activity,
  element: Element,
  { at, button = 'left', count = 1 }: { at: Point; button?: MouseButton; count?: number },
): Steps<void> {
  for (let tries = 1, point = at; ; tries++) {
    const guard = guardClick(activity, element, point);
    yield* action.perform({ kind: 'click', at: point, button, count }, element);
    guard.isOver = true;
    const { hit, moved, hasMissed } = guard;
    if (!hit && !isFrame(element)) action.notes.add('The page was not seen to receive the click.');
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
    point = (yield* action.waitFor(() => prepareClick(element))).at;
    action.partialResult = partialResult;
  }
}
