import { describe } from '../dom/describe.ts';
import { isPageHidden, rootElementOf } from '../dom/nodes.ts';
import { isPane, mainPane, scrollPane } from '../dom/scrolling.ts';
import { briefDescriptionOf } from '../errors.ts';
import type { Target } from '../protocol.ts';
import { hasSelector } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { requireShown, scrollTo } from './actionability.ts';

const MAX_FRAME_WAIT_MS = 150;

interface ScrollArgs extends Partial<Target> {
  direction: 'down' | 'up' | 'top' | 'bottom';
  amount: number;
  /** A direction or an amount was asked for, so a selector that names a pane scrolls that pane. */
  hasDirectionOrAmount: boolean;
  verbose: boolean;
}

/** Scroll events and observers fire with the next frame, so the page cannot react before it. */
function* afterNextFrame(action: Action): Steps<void> {
  action.isTrusted = !isPageHidden();
  if (isPageHidden()) return yield* action.settle();
  let isDrawn = false;
  requestAnimationFrame(() =>
    setTimeout(() => {
      isDrawn = true;
    }),
  );
  const endsAt = Date.now() + MAX_FRAME_WAIT_MS;
  while (!isDrawn && Date.now() < endsAt) yield { kind: 'pause', ms: 5 };
  yield* action.settle();
}

function* scrollWithin(action: Action, pane: Element, { direction, amount }: ScrollArgs) {
  const before = pane.scrollTop;
  const tops = { down: before + amount, up: before - amount, top: -pane.scrollHeight, bottom: pane.scrollHeight };
  scrollPane(pane, tops[direction]);
  const moved = pane.scrollTop !== before;
  if (!moved) {
    const edge = direction === 'down' || direction === 'bottom' ? 'bottom' : 'top';
    action.notes.add(`Nothing moved: ${isPane(pane) ? `it is already at the ${edge}` : 'nothing here scrolls'}.`);
  }
  yield* afterNextFrame(action);
  return {
    moved,
    scrollY: Math.round(pane.scrollTop),
    pageHeight: pane.scrollHeight,
    viewport: pane.clientHeight,
    pane: pane === document.scrollingElement ? undefined : briefDescriptionOf(pane).replace(/>.*/s, '>'),
  };
}

export function* scroll(action: Action, args: ScrollArgs): Steps<object> {
  if (!hasSelector(args)) {
    const pane = mainPane();
    action.beforeInput(rootElementOf(document));
    return yield* scrollWithin(action, pane, args);
  }
  const { element, matched } = yield* action.waitForTarget(args, requireShown);
  action.beforeInput(element, args);
  if (args.hasDirectionOrAmount && isPane(element)) return { ...(yield* scrollWithin(action, element, args)), matched };

  const moved = scrollTo(element, 'center');
  if (!moved) action.notes.add('Nothing moved: it is already in view.');
  yield* afterNextFrame(action);
  return { scrolledTo: describe(element, args.verbose), moved, matched };
}
