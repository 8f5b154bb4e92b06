import { describe } from '../dom/describe.ts';
import { isPageHidden, rootElementOf } from '../dom/nodes.ts';
import { isPane, mainPane, scrollPane, scrollToElement } from '../dom/scrolling.ts';
import { briefDescriptionOf } from '../errors.ts';
import type { Target } from '../protocol.ts';
import { hasSelector } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { clickablePointOf, requireShown } from './actionability.ts';
import { nextFrame, paneTakesWheel, turnWheel } from './wheel.ts';

/** How far the wheel is turned to reach the top or the bottom. */
const ENDLESS_TURN_PX = 100_000;

interface ScrollArgs extends Partial<Target> {
  direction: 'down' | 'up' | 'top' | 'bottom';
  amount: number;
  /** A direction or an amount was asked for, so a selector that names a pane scrolls that pane. */
  hasDirectionOrAmount: boolean;
  verbose: boolean;
}

function deltaOf({ direction, amount }: ScrollArgs): number {
  return { down: amount, up: -amount, top: -ENDLESS_TURN_PX, bottom: ENDLESS_TURN_PX }[direction];
}

function* afterNextFrame(action: Action): Steps<void> {
  action.isTrusted = !isPageHidden();
  yield* nextFrame();
  yield* action.settle();
}

function positionOf(pane: Element) {
  return {
    scrollY: Math.round(pane.scrollTop),
    pageHeight: pane.scrollHeight,
    viewport: pane.clientHeight,
    pane: pane === document.scrollingElement ? undefined : briefDescriptionOf(pane).replace(/>.*/s, '>'),
  };
}

function* scrollWithin(action: Action, pane: Element, { direction, amount }: ScrollArgs) {
  const before = pane.scrollTop;
  const tops = { down: before + amount, up: before - amount, top: -pane.scrollHeight, bottom: pane.scrollHeight };
  scrollPane(pane, { top: tops[direction] });
  const moved = pane.scrollTop !== before;
  if (!moved) {
    const edge = direction === 'down' || direction === 'bottom' ? 'bottom' : 'top';
    action.notes.add(`Nothing moved: ${isPane(pane) ? `it is already at the ${edge}` : 'nothing here scrolls'}.`);
  }
  yield* afterNextFrame(action);
  return { moved, ...positionOf(pane) };
}

function* scrollPage(action: Action, args: ScrollArgs) {
  const pane = mainPane();
  const activity = action.beforeInput(rootElementOf(document));
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  const moved = isPane(pane) ? undefined : yield* turnWheel(action, activity, middle, deltaOf(args));
  return moved === undefined ? yield* scrollWithin(action, pane, args) : { moved, ...positionOf(pane) };
}

export function* scroll(action: Action, args: ScrollArgs) {
  if (!hasSelector(args)) return yield* scrollPage(action, args);
  const { element, matched } = yield* action.waitForTarget(args, requireShown);
  const activity = action.beforeInput(element, args);
  if (args.hasDirectionOrAmount && isPane(element)) {
    const isTaken = yield* paneTakesWheel(action, activity, element, deltaOf(args));
    if (isTaken) return { moved: true, ...positionOf(element), matched };
    return { ...(yield* scrollWithin(action, element, args)), matched };
  }

  const hasScrolled = scrollToElement(element, 'center');
  yield* afterNextFrame(action);
  const at = args.hasDirectionOrAmount ? clickablePointOf(element) : undefined;
  const hasTurned = at && (yield* turnWheel(action, activity, at, deltaOf(args)));
  if (hasTurned === undefined && at) action.notes.add('It is no pane, and the wheel does nothing over it.');
  if (hasTurned === undefined && !hasScrolled) action.notes.add('Nothing moved: it is already in view.');
  return { scrolledTo: describe(element, args.verbose), moved: hasTurned ?? hasScrolled, matched };
}
