import { describe } from '../dom/describe.ts';
import { mention } from '../dom/names.ts';
import { isFrame } from '../dom/roots.ts';
import type { MouseButton, Point, Target } from '../protocol.ts';
import type { Action, Steps } from './action.ts';
import type { Activity } from './activity.ts';
import { aimAt, notActionable, reaches, requireEnabled, requireShown, withMatch } from './aim.ts';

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
const MOST_TRIES = 4;
const LONGEST_GUARD_MS = 3_000;

export function aimToClick(element: Element): { at: Point } {
  requireShown(element);
  requireEnabled(element);
  return { at: aimAt(element) };
}

/** The page can move between aiming and pressing. A press that lands elsewhere is kept from the page. */
function guardPress(activity: Activity, element: Element) {
  const press: { hit?: Element; isAstray: boolean; isOver: boolean } = { isAstray: false, isOver: false };
  // If the host is cancelled before it clicks, the next press is the person's own.
  const endsAt = Date.now() + LONGEST_GUARD_MS;
  for (const type of MOUSE_EVENTS) {
    activity.on(type, (event) => {
      if (press.isOver || Date.now() > endsAt) return;
      if (!press.hit) {
        press.hit = event.composedPath()[0] as Element;
        press.isAstray = !reaches(press.hit, element);
      }
      if (!press.isAstray) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
  return press;
}

export function* clickElement(
  action: Action,
  activity: Activity,
  element: Element,
  { at, button = 'left', count = 1 }: { at: Point; button?: MouseButton; count?: number },
): Steps<void> {
  for (let tries = 1, spot = at; ; tries++) {
    const press = guardPress(activity, element);
    yield* action.perform({ kind: 'click', at: spot, button, count }, element);
    press.isOver = true;
    if (!press.hit && !isFrame(element)) action.notes.add('The page was not seen to receive the click.');
    if (!press.hit || !press.isAstray) return;

    const { soFar } = action;
    action.soFar = undefined;
    if (tries === MOST_TRIES) throw notActionable(element, `covered by ${mention(press.hit)} when the pointer arrives`);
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
