import { ToolError } from '../../core/errors.ts';
import { distanceBetween, elementAt } from '../dom/geometry.ts';
import { contains } from '../dom/nodes.ts';
import { layoutOf } from '../dom/visibility.ts';
import { briefDescriptionOf, factsOf } from '../errors.ts';
import { checkInputTarget } from '../origin-rules.ts';
import type { Point, Target } from '../protocol.ts';
import { locateAndCheck } from '../selectors/locate.ts';
import { cancelDrag, dispatchDragAbandoned } from '../synthetic/drag.ts';
import { selectedCharsAround } from '../synthetic/selection.ts';
import type { Action, Steps } from './action.ts';
import { clickablePointOf, requireEnabled, scrollTo, scrollToClickablePoint } from './actionability.ts';
import type { Activity } from './activity.ts';
import { type DragEnd, DragMotion } from './drag-motion.ts';
import { isOnCanvas, Movement } from './movement.ts';

type EndSpec = Target | Point;

function resolveEnd(end: EndSpec): DragEnd {
  if ('selector' in end) return locateAndCheck(end, scrollToClickablePoint);
  const element = elementAt(end);
  if (element) return { element, at: end };
  const viewport = `${innerWidth}x${innerHeight}`;
  throw new ToolError('invalid_arguments', `${end.x},${end.y} is outside the viewport of ${viewport}.`);
}

function bothInView(from: EndSpec, to: EndSpec): [DragEnd, DragEnd] {
  const target = resolveEnd(to);
  const source = resolveEnd(from);
  if ('selector' in from) requireEnabled(source.element);
  if (!('selector' in to)) return [source, target];

  if (!clickablePointOf(target.element)) scrollTo(target.element, 'nearest');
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
    if (!press || !event.isTrusted || !isSamePixel(event, press)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}

/** Whether the page started HTML drag and drop, and whether it took the drop. */
function watchDragAndDrop(activity: Activity): () => 'none' | 'refused' | 'dropped' {
  const seen = new Map<string, Event>();
  for (const type of ['dragstart', 'drop'] as const) activity.on(type, (event) => seen.set(type, event));
  return () => {
    if (seen.has('drop')) return 'dropped';
    return seen.get('dragstart')?.defaultPrevented === false ? 'refused' : 'none';
  };
}

function dropRefused(target: DragEnd, result: Record<string, unknown>): ToolError {
  const error = new ToolError(
    'not_actionable',
    `${briefDescriptionOf(target.element)} did not accept the drop.`,
    result,
  );
  return error.because({ code: 'drop_refused', elements: [factsOf(target.element)] });
}

function nothingMoved(source: DragEnd, target: DragEnd, result: Record<string, unknown>): ToolError {
  const [from, to] = [source, target].map(({ element }) => briefDescriptionOf(element));
  const message = `Nothing moved: ${from} was dragged to ${to}, and the page is as it was. It may have a handle to drag it by, or may not go there.`;
  const error = new ToolError('not_actionable', message, result);
  return error.because({ code: 'nothing_moved', elements: [factsOf(source.element), factsOf(target.element)] });
}

export function* drag(action: Action, args: { from: EndSpec; to: EndSpec; steps: number }): Steps<object> {
  const { from, to, steps } = args;
  const [source, target] = yield* action.waitFor(() => bothInView(from, to));
  checkInputTarget({ kind: 'drag', stage: 'move', at: source.at, path: [target.at] });
  if ('selector' in to) action.beforeInput(target.element, to);
  const activity = action.beforeInput(source.element, 'selector' in from ? from : undefined);
  const isCanvas = isOnCanvas(source.at);
  const dragAndDrop = watchDragAndDrop(activity);
  const movement = new Movement(activity, action.baseline, elementAt(source.at) ?? source.element);
  const motion = new DragMotion(action, activity, movement, source, target);
  const noteCompleted = releaseIfAbandoned(activity, source);
  if (!isSamePixel(source.at, target.at)) dropClickAtStart(activity);

  yield* motion.carry(steps);
  const rounded = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });
  const result = { from: rounded(source.at), to: rounded(motion.end), matched: source.matched };
  action.partialResult = result;
  yield* motion.release();
  noteCompleted();
  yield* action.settle();

  action.baseline?.noteMoved(movement.movedItem);
  // A list that sorts as the item passes needs no drop.
  if (dragAndDrop() === 'refused' && !movement.movedItem) throw dropRefused(target, result);
  if (target.matched && !contains(target.element, source.element) && movement.hasStoppedShortOf(target.element)) {
    action.markUnverified('The item moved only within its own list, and was not seen to reach the target.');
  }
  if (isCanvas) action.markUnverified('The drag was on a canvas, so only a screenshot can show what it did.');
  if (isCanvas || movement.hasHappened) return result;

  const selectedChars = dragAndDrop() === 'none' ? selectedCharsAround(source.element) : 0;
  if (selectedChars > 0) {
    const note = 'Nothing moved: the drag selected text.';
    if (source.matched && layoutOf(source.element).display !== 'inline') action.markUnverified(note);
    else action.notes.add(note);
    return { ...result, selectedChars };
  }
  if (dragAndDrop() === 'dropped') {
    action.markUnverified('The page took the drop, but nothing was seen to move.');
  } else if (!source.matched || movement.hasMarkedOthers || isOnCanvas(motion.end)) {
    action.markUnverified('Nothing was seen to move.');
  } else {
    // The page may show the move only once its server has agreed.
    yield* action.waitFor(() => {
      if (!movement.hasHappened) throw nothingMoved(source, target, result);
    });
  }
  return result;
}
