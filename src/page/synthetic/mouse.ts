import { isTextField } from '../dom/fields.ts';
import { elementAt, pointInView } from '../dom/geometry.ts';
import { contains, fire, isAttached, selfAndAncestorsOf, viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import type { MouseButton, Point } from '../protocol.ts';
import { focus, focusableAround } from './focus.ts';
import { pressOption } from './list-box.ts';
import { modifierInit } from './modifiers.ts';
import { type ExtendSelection, selectAt, selectedCharsAround } from './selection.ts';
import { clickTrack, isRangeInput } from './slider.ts';

const BUTTONS = {
  left: { button: 0, buttons: 1 },
  middle: { button: 1, buttons: 4 },
  right: { button: 2, buttons: 2 },
};

export function mouseInit(element: Element, at: Point): MouseEventInit {
  const view = viewOf(element);
  const { x: clientX, y: clientY } = pointInView(view, at);
  return { view, clientX, clientY, ...modifierInit(), bubbles: true, cancelable: true, composed: true };
}

export function fireMouse(element: Element, type: string, at: Point, more: MouseEventInit = {}): boolean {
  const { MouseEvent, PointerEvent } = viewOf(element);
  const init = { ...mouseInit(element, at), ...more };
  const isPointer = /pointer|^(?:aux)?click$|^contextmenu$/.test(type);
  // Some libraries take a press with no pressure for that of a screen reader.
  const pointer = { pointerId: 1, pointerType: 'mouse', isPrimary: true, pressure: init.buttons ? 0.5 : 0 };
  return fire(element, isPointer ? new PointerEvent(type, { ...init, ...pointer }) : new MouseEvent(type, init));
}

let hovered: Element | undefined;

export function dispatchMove(element: Element, at: Point, buttons = 0, firesMouseMove = true): void {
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
  if (firesMouseMove) fireBoth(element, 'move');
  else fireMouse(element, 'pointermove', at, { buttons });
}

export interface Press {
  /** A page that cancels `pointerdown` gets no mouse events until the release. */
  firesMouseEvents: boolean;
  /** The page has let the browser focus, select and drag. */
  hasDefault: boolean;
  extendSelection?: ExtendSelection;
}

/** A press with Shift selects from where the one before it was. */
let extendLastSelection: ExtendSelection | undefined;

export function dispatchPress(element: Element, at: Point, button: MouseButton, detail: number): Press {
  const firesMouseEvents = fireMouse(element, 'pointerdown', at, BUTTONS[button]);
  const hasDefault = firesMouseEvents && fireMouse(element, 'mousedown', at, { ...BUTTONS[button], detail });
  if (firesMouseEvents && !hasDefault) return { firesMouseEvents, hasDefault };
  const focusedBefore = focusedElement();
  focus(focusableAround(element));
  const isSelectedOnFocus = element !== focusedBefore && isTextField(element) && selectedCharsAround(element) > 0;
  const selects = hasDefault && button === 'left' && isAttached(element) && !isSelectedOnFocus;
  if (!selects) return { firesMouseEvents, hasDefault };
  pressOption(element);
  if (modifierInit().shiftKey && extendLastSelection) extendLastSelection(at);
  else extendLastSelection = selectAt(element, at, detail);
  return { firesMouseEvents, hasDefault, extendSelection: extendLastSelection };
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
    const valueBefore = isRangeInput(element) ? element.value : '';
    const { firesMouseEvents, hasDefault } = dispatchPress(element, at, button, detail);
    if (hasDefault && button === 'left' && isRangeInput(element)) clickTrack(element, at, valueBefore);
    if (button === 'right') fireMouse(element, 'contextmenu', at, BUTTONS.right);
    if (!dispatchRelease(element, at, button, detail, firesMouseEvents)) return;
  }
}

/** Gives false if the page cancelled the event. */
export function dispatchWheel(element: Element, at: Point, deltaY: number): boolean {
  // Some editors and maps still read the older property, which counts the other way.
  const init = { ...mouseInit(element, at), deltaY, wheelDeltaY: Math.round(-deltaY * 1.2) };
  return fire(element, new (viewOf(element).WheelEvent)('wheel', init));
}
