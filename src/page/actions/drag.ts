import { ToolError } from '../../core/errors.ts';
import { distanceBetween, elementAt } from '../dom/geometry.ts';
import { closest, suppress } from '../dom/nodes.ts';
import { scrollToElement } from '../dom/scrolling.ts';
import { checkInputTarget } from '../origin-rules.ts';
import type { Point, Target } from '../protocol.ts';
import { locateAndCheck } from '../selectors/locate.ts';
import { cancelDrag, dispatchDragAbandoned } from '../synthetic/drag.ts';
import type { Action } from './action.ts';
import { clickablePointOf, requireEnabled, scrollToClickablePoint } from './actionability.ts';
import type { Activity } from './activity.ts';
import { elementInViewportAt } from './aim.ts';
import { DragCheck } from './drag-check.ts';
import { type DragEnd, DragMotion } from './drag-motion.ts';
import { Movement } from './movement.ts';

const DRAGGABLE = '[draggable=true], :is(a[href], img):not([draggable=false])';

type EndSpec = Target | Point;

function resolveEnd(end: EndSpec): DragEnd {
  if ('selector' in end) return locateAndCheck(end, scrollToClickablePoint);
  return { element: elementInViewportAt(end), at: end };
}

function bothInView(from: EndSpec, to: EndSpec): [DragEnd, DragEnd] {
  const target = resolveEnd(to);
  const source = resolveEnd(from);
  if ('selector' in from) requireEnabled(source.element);
  if (!('selector' in to)) return [source, target];

  if (!clickablePointOf(target.element)) scrollToElement(target.element, 'nearest');
  const start = 'selector' in from ? clickablePointOf(source.element) : source.at;
  const end = clickablePointOf(target.element);
  if (!start || !end) {
    throw new ToolError(
      'not_actionable',
      'The two ends of the drag do not fit in the viewport together. Drag in shorter stages.',
    );
  }
  return [
    { ...source, at: start },
    { ...target, at: end },
  ];
}

const isSamePixel = (one: Point, other: Point) => distanceBetween(one, other) < 1.5;

/** If the host goes away in the middle of a drag, the page must not go on believing that the button is down. */
function releaseIfAbandoned(activity: Activity, { element, at }: DragEnd): () => void {
  let state: 'released' | 'pressed' | 'dragging' = 'released';
  const forget = () => {
    state = 'released';
  };
  activity.on('pointerdown', (event) => {
    if (event.isTrusted) state = activity.input.isOurs(event) ? 'pressed' : 'released';
  });
  activity.on('pointercancel', () => {
    // This is how the browser tells that it has taken the pointer over for HTML drag and drop.
    if (state === 'pressed') state = 'dragging';
  });
  for (const type of ['pointerup', 'dragend'] as const) activity.on(type, forget);
  activity.lease.onEnd(() => {
    cancelDrag();
    if (state !== 'released') dispatchDragAbandoned(element, at, state === 'dragging');
    forget();
  });
  return forget;
}

/** The host ends a cancelled drag where it began, which the browser would take for a click on what was grabbed. */
function dropClickAtStart(activity: Activity): void {
  let press: PointerEvent | undefined;
  activity.on('pointerdown', (event) => {
    press = activity.input.isOurs(event) ? event : undefined;
  });
  activity.on('click', (event) => {
    if (press && event.isTrusted && isSamePixel(event, press)) suppress(event);
  });
}

export function* drag(
  action: Action,
  args: { from: EndSpec; to: EndSpec; via: Point[]; steps: number; isOwnTab: boolean },
) {
  const { from, to, via, steps } = args;
  via.forEach(elementInViewportAt);
  const [source, target] = yield* action.waitFor(() => bothInView(from, to));
  checkInputTarget({ kind: 'drag', stage: 'move', at: source.at, path: [target.at] });
  // Real drag and drop shuts a page to all input until the server ends it, which a server that is killed never does.
  if (!args.isOwnTab && closest(source.element, DRAGGABLE)) action.imitateInput();
  if ('selector' in to) action.beforeInput(target.element, to);
  const activity = action.beforeInput(source.element, 'selector' in from ? from : undefined);
  const movement = new Movement(activity, action.baseline, elementAt(source.at) ?? source.element);
  const check = new DragCheck(action, activity, movement, source, target);
  const motion = new DragMotion(action, activity, movement, source, target);
  const noteCompleted = releaseIfAbandoned(activity, source);
  if (!isSamePixel(source.at, target.at)) dropClickAtStart(activity);

  yield* motion.carry(via, steps);
  const rounded = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });
  const result = { from: rounded(source.at), to: rounded(motion.end), matched: source.matched };
  action.partialResult = result;
  yield* motion.release();
  noteCompleted();
  yield* action.settle();

  return yield* check.judge(result, motion.end);
}
