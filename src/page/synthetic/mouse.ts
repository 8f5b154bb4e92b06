import { elementAt, pointInView } from '../dom/geometry.ts';
import { closest, contains, fire, is, isAttached, selfAndAncestorsOf, viewOf } from '../dom/nodes.ts';
import type { MouseButton, Point } from '../protocol.ts';
import { focus, focusableAround } from './focus.ts';

const BUTTONS = {
  left: { button: 0, buttons: 1 },
  middle: { button: 1, buttons: 4 },
  right: { button: 2, buttons: 2 },
};

function mouseInit(element: Element, at: Point): MouseEventInit {
  const view = viewOf(element);
  const { x: clientX, y: clientY } = pointInView(view, at);
  return { view, clientX, clientY, bubbles: true, cancelable: true, composed: true };
}

function fireMouse(element: Element, type: string, at: Point, more: MouseEventInit = {}): boolean {
  const { MouseEvent, PointerEvent } = viewOf(element);
  const init = { ...mouseInit(element, at), ...more };
  const isPointer = /^pointer|^(?:aux)?click$|^contextmenu$/.test(type);
  // Some libraries take a press with no pressure for that of a screen reader.
  const pointer = { pointerId: 1, pointerType: 'mouse', isPrimary: true, pressure: init.buttons ? 0.5 : 0 };
  return fire(element, isPointer ? new PointerEvent(type, { ...init, ...pointer }) : new MouseEvent(type, init));
}

let hovered: Element | undefined;

export function dispatchMove(element: Element, at: Point, buttons = 0): void {
  const previous = hovered && isAttached(hovered) ? hovered : undefined;
  hovered = element;
  const fireBoth = (target: Element, suffix: string, more: MouseEventInit = {}) => {
    for (const device of ['pointer', 'mouse']) fireMouse(target, device + suffix, at, { buttons, ...more });
  };
  if (previous !== element) {
    const left = previous ? [...selfAndAncestorsOf(previous)] : [];
    const entered = [...selfAndAncestorsOf(element)];
    const [leftSet, enteredSet] = [new Set(left), new Set(entered)];
    if (previous) fireBoth(previous, 'out', { relatedTarget: element });
    for (const each of left.filter((one) => !enteredSet.has(one))) fireBoth(each, 'leave', { bubbles: false });
    fireBoth(element, 'over', { relatedTarget: previous });
    for (const each of entered.filter((one) => !leftSet.has(one)).reverse()) {
      fireBoth(each, 'enter', { bubbles: false });
    }
  }
  fireBoth(element, 'move');
}

/** Returns false if the page cancelled `pointerdown`, which suppresses `mousedown` and `mouseup`. */
function dispatchPress(element: Element, at: Point, button: MouseButton, detail: number): boolean {
  const firesMouseEvents = fireMouse(element, 'pointerdown', at, BUTTONS[button]);
  if (!firesMouseEvents || fireMouse(element, 'mousedown', at, { ...BUTTONS[button], detail })) {
    focus(focusableAround(element));
  }
  return firesMouseEvents;
}

/** Returns whether the release produced a click. */
export function dispatchRelease(
  element: Element,
  at: Point,
  button: MouseButton,
  detail: number,
  firesMouseEvents = true,
) {
  const init = { button: BUTTONS[button].button, detail };
  const released = isAttached(element) ? element : elementAt(at);
  if (!released) return false;
  fireMouse(released, 'pointerup', at, init);
  if (firesMouseEvents) fireMouse(released, 'mouseup', at, init);
  if (!contains(element, released)) return false;
  fireMouse(element, button === 'left' ? 'click' : 'auxclick', at, init);
  if (button === 'left' && detail === 2) fireMouse(element, 'dblclick', at, init);
  return true;
}

/** Fires clicks number `first` to `count` of a single, double or triple click. */
export function dispatchClick(element: Element, at: Point, button: MouseButton, count: number, first = 1): void {
  for (let detail = first; detail <= count; detail++) {
    if (detail === first) dispatchMove(element, at);
    const firesMouseEvents = dispatchPress(element, at, button, detail);
    if (button === 'right') fireMouse(element, 'contextmenu', at, BUTTONS.right);
    if (!dispatchRelease(element, at, button, detail, firesMouseEvents)) return;
  }
}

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
export function* dispatchDrag(at: Point, path: Point[]): Generator<void> {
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

/** Ends a real drag that was cut off. It lets go where the drag began, so that nothing is dropped half-way. */
export function dispatchDragAbandoned(grabbed: Element, at: Point, isDragAndDrop: boolean): void {
  const target = isAttached(grabbed) ? grabbed : under(at);
  if (isDragAndDrop) {
    const { DataTransfer, DragEvent } = viewOf(target);
    fire(target, new DragEvent('dragend', { ...mouseInit(target, at), dataTransfer: new DataTransfer() }));
    return;
  }
  dispatchMove(target, at, 1);
  for (const type of ['pointerup', 'mouseup']) fireMouse(target, type, at);
}
