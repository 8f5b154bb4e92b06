import { describe } from '../dom/describe.ts';
import { centerOf } from '../dom/geometry.ts';
import { mention } from '../dom/names.ts';
import { isFrame } from '../dom/roots.ts';
import { clickOn, release } from '../imitation/mouse.ts';
import type { MouseButton, Point, Target } from '../protocol.ts';
import type { Action, Steps } from './action.ts';
import type { Activity } from './activity.ts';
import { aimAt, notActionable, requireEnabled, requireShown, withMatch } from './aim.ts';
import { guardPress, type Press } from './press-guard.ts';

const MAX_TRIES = 4;

export function aimToClick(element: Element): { at: Point } {
  requireShown(element);
  requireEnabled(element);
  return { at: aimAt(element) };
}

/** A second real click would press the target twice, so the rest of this one is imitated where the target now is. */
function finishClick({ hit, slip }: Required<Pick<Press, 'hit' | 'slip'>>, button: MouseButton, count: number): void {
  const at = centerOf(slip.box);
  if (slip.isHeld) release(hit, at, button, slip.presses);
  clickOn(hit, at, button, count, slip.presses + 1);
}

export function* clickElement(
  action: Action,
  activity: Activity,
  element: Element,
  { at, button = 'left', count = 1 }: { at: Point; button?: MouseButton; count?: number },
): Steps<void> {
  for (let tries = 1, spot = at; ; tries++) {
    const press = guardPress(activity, element, spot);
    yield* action.perform({ kind: 'click', at: spot, button, count }, element);
    press.isOver = true;
    if (!press.hit && !isFrame(element)) action.notes.add('The page was not seen to receive the click.');
    const { hit, slip } = press;
    if (hit && slip) yield* action.simulate(() => finishClick({ hit, slip }, button, count));
    if (!hit || !press.isAstray) return;

    const { soFar } = action;
    action.soFar = undefined;
    if (tries === MAX_TRIES) {
      throw notActionable(element, 'covered_on_arrival', `covered by ${mention(hit)} when the pointer arrives`, hit);
    }
    spot = (yield* action.waitFor(() => aimToClick(element))).at;
    action.soFar = soFar;
  }
}

export function* click(action: Action, args: Target & { button: MouseButton; count: number; verbose: boolean }) {
  const { element, matched, at } = yield* action.waitFor(() => withMatch(args, aimToClick));
  const activity = action.touch(element, args);
  const result = () => ({ clicked: describe(element, args.verbose), matched });
  action.soFar = result();
  yield* clickElement(action, activity, element, { ...args, at });
  yield* action.settle();
  return result();
}
