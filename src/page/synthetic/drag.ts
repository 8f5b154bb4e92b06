import { elementAt } from '../dom/geometry.ts';
import { closest, fire, is, viewOf } from '../dom/nodes.ts';
import type { Point } from '../protocol.ts';
import { dispatchMove, dispatchPress, fireMouse, mouseInit } from './mouse.ts';

const under = (point: Point) => elementAt(point) ?? document.documentElement;

/** HTML drag and drop. Returns false if the page cancelled `dragstart`. */
function* dragAndDrop(source: Element, at: Point, path: Point[]): Generator<void, boolean> {
  const { DataTransfer, DragEvent } = viewOf(source);
  const dataTransfer = new DataTransfer();
  const fireDrag = (target: Element, type: string, point: Point) =>
    fire(target, new DragEvent(type, { ...mouseInit(target, point), dataTransfer }));
  if (!fireDrag(source, 'dragstart', at)) return false;

  let over: Element | undefined;
  let isAccepted = false;
  for (const point of path) {
    yield;
    fireDrag(source, 'drag', point);
    const target = under(point);
    if (target !== over) fireDrag(target, 'dragenter', point);
    if (target !== over && over) fireDrag(over, 'dragleave', point);
    over = target;
    isAccepted = !fireDrag(target, 'dragover', point);
  }
  const end = path.at(-1) ?? at;
  if (over) fireDrag(over, isAccepted ? 'drop' : 'dragleave', end);
  fireDrag(source, 'dragend', end);
  return true;
}

/** Yields wherever the page needs a moment to react. */
export function* drag(at: Point, path: Point[]): Generator<void> {
  const grabbed = under(at);
  dispatchMove(grabbed, at);
  dispatchPress(grabbed, at, 'left', 1);
  const source =
    closest(grabbed, '[draggable=true]') ?? (is(grabbed, 'img') && grabbed.draggable ? grabbed : undefined);
  if (source && (yield* dragAndDrop(source, at, path))) return;

  // A synthetic pointer cannot be captured, so we send the events to a handle that tried to capture it.
  const captures = grabbed.hasPointerCapture(1);
  for (const point of path) {
    yield;
    dispatchMove(captures ? grabbed : under(point), point, 1);
  }
  yield;
  const end = path.at(-1) ?? at;
  for (const type of ['pointerup', 'mouseup']) fireMouse(captures ? grabbed : under(end), type, end);
}
