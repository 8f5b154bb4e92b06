import { ToolError } from '../../core/errors.ts';
import { elementAt } from '../dom/geometry.ts';
import { briefDescriptionOf, factsOf } from '../errors.ts';
import type { Point, Target } from '../protocol.ts';
import { locateAndCheck } from '../selectors/locate.ts';
import { dispatchDragAbandoned } from '../synthetic/mouse.ts';
import type { Action, Steps } from './action.ts';
import { clickablePointOf, requireEnabled, scrollTo, scrollToClickablePoint } from './actionability.ts';
import type { Activity } from './activity.ts';

type EndSpec = Target | Point;

interface DragEnd {
  element: Element;
  at: Point;
  matched?: number;
}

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

const isSamePixel = (one: Point, other: Point) => Math.abs(one.x - other.x) < 1 && Math.abs(one.y - other.y) < 1;

/** If the host goes away in the middle of a real drag, the page must not go on believing that the button is down. */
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
    if (state !== 'released') dispatchDragAbandoned(element, at, state === 'dragging');
    forget();
  });
  return forget;
}

/** The host ends a cancelled drag where it began, which the browser would take for a click on what was grabbed. */
function dropClickAtStart(activity: Activity): void {
  let press: PointerEvent | undefined;
  activity.on('pointerdown', (event) => {
    press = event;
  });
  activity.on('click', (event) => {
    if (!press || !activity.input.isOurs(event) || !isSamePixel(event, press)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}

export function* drag(action: Action, args: { from: EndSpec; to: EndSpec; steps: number }): Steps<object> {
  const { from, to, steps } = args;
  const [source, target] = yield* action.waitFor(() => bothInView(from, to));
  if ('selector' in to) action.beforeInput(target.element, to);
  const activity = action.beforeInput(source.element, 'selector' in from ? from : undefined);
  const seen = new Map<string, Event>();
  for (const type of ['dragstart', 'drop'] as const) activity.on(type, (event) => seen.set(type, event));

  const rounded = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });
  const result = { from: rounded(source.at), to: rounded(target.at), matched: source.matched };
  const path = Array.from({ length: steps }, (_, index) => ({
    x: source.at.x + ((target.at.x - source.at.x) * (index + 1)) / steps,
    y: source.at.y + ((target.at.y - source.at.y) * (index + 1)) / steps,
  }));
  action.partialResult = result;
  const noteCompleted = releaseIfAbandoned(activity, source);
  if (!isSamePixel(source.at, target.at)) dropClickAtStart(activity);
  // The last point comes twice, as a drop zone decides on the move after the one that enters it.
  yield* action.perform({ kind: 'drag', at: source.at, path: [...path, target.at] }, source.element);
  noteCompleted();
  yield* action.settle();

  if (seen.get('dragstart')?.defaultPrevented === false && !seen.has('drop')) {
    const message = `${briefDescriptionOf(target.element)} did not accept the drop.`;
    const error = new ToolError('not_actionable', message, result);
    throw error.because({ code: 'drop_refused', elements: [factsOf(target.element)] });
  }
  return result;
}
