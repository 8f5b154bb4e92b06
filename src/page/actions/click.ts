import { describe } from '../dom/describe.ts';
import { centerOf } from '../dom/geometry.ts';
import { briefDescriptionOf } from '../dom/names.ts';
import { isFrame } from '../dom/roots.ts';
import type { MouseButton, Point, Target } from '../protocol.ts';
import { dispatchClick, dispatchRelease } from '../synthetic/mouse.ts';
import type { Action, Steps } from './action.ts';
import { notActionable, requireEnabled, requireShown, scrollToClickablePoint, withMatch } from './actionability.ts';
import type { Activity } from './activity.ts';
import { guardClick, type Press } from './click-guard.ts';

const MAX_TRIES = 4;

export function prepareClick(element: Element): { at: Point } {
  requireShown(element);
  requireEnabled(element);
  return { at: scrollToClickablePoint(element) };
}

/**
 * Another real click would press the target twice, so this one is finished with synthetic events at the new position.
 */
function finishClick({ hit, slip }: Required<Pick<Press, 'hit' | 'slip'>>, button: MouseButton, count: number): void {
  const at = centerOf(slip.box);
  if (slip.isHeld) dispatchRelease(hit, at, button, slip.presses);
  dispatchClick(hit, at, button, count, slip.presses + 1);
}

export function* clickElement(
  action: Action,
  activity: Activity,
  element: Element,
  { at, button = 'left', count = 1 }: { at: Point; button?: MouseButton; count?: number },
): Steps<void> {
  for (let tries = 1, point = at; ; tries++) {
    const press = guardClick(activity, element, point);
    yield* action.perform({ kind: 'click', at: point, button, count }, element);
    press.isOver = true;
    if (!press.hit && !isFrame(element)) action.notes.add('The page was not seen to receive the click.');
    const { hit, slip } = press;
    if (hit && slip) yield* action.simulate(() => finishClick({ hit, slip }, button, count));
    if (!hit || !press.hasMissed) return;

    const { partialResult } = action;
    action.partialResult = undefined;
    if (tries === MAX_TRIES) {
      throw notActionable(
        element,
        'covered_on_arrival',
        `covered by ${briefDescriptionOf(hit)} when the pointer arrives`,
        hit,
      );
    }
    point = (yield* action.waitFor(() => prepareClick(element))).at;
    action.partialResult = partialResult;
  }
}

export function* click(action: Action, args: Target & { button: MouseButton; count: number; verbose: boolean }) {
  const { element, matched, at } = yield* action.waitFor(() => withMatch(args, prepareClick));
  const activity = action.beforeInput(element, args);
  const result = () => ({ clicked: describe(element, args.verbose), matched });
  action.partialResult = result();
  yield* clickElement(action, activity, element, { ...args, at });
  yield* action.settle();
  return result();
}
