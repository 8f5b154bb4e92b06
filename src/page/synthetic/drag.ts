import { resolveAddress } from '../dom/addresses.ts';
import { distanceBetween, elementAt } from '../dom/geometry.ts';
import { contains, findUp, fire, isAttached, isHtml, rootElementOf, viewOf } from '../dom/nodes.ts';
import type { DragGesture, Point } from '../protocol.ts';
import { fireBubbling, isEditable } from './editing.ts';
import { dispatchMove, dispatchPress, fireMouse, mouseInit, type Press } from './mouse.ts';
import { PointerCapture } from './pointer-capture.ts';
import { isRangeInput, slideTo } from './slider.ts';

/** How far the pointer moves before a browser starts drag and drop. */
const DRAG_THRESHOLD_PX = 3;

const under = (point: Point) => elementAt(point) ?? rootElementOf(document);

/** HTML drag and drop, which takes the place of mouse events once it has started. */
class DragAndDrop {
  readonly #dataTransfer: DataTransfer;
  #over: Element | undefined;
  #isAccepted = false;

  constructor(private readonly source: Element) {
    this.#dataTransfer = new (viewOf(source).DataTransfer)();
  }

  #fire(target: Element, type: string, at: Point, relatedTarget?: Element): boolean {
    const buttons = type === 'drop' || type === 'dragend' ? 0 : 1;
    const init = { ...mouseInit(target, at), buttons, relatedTarget, dataTransfer: this.#dataTransfer };
    return fire(target, new (viewOf(target).DragEvent)(type, init));
  }

  /** Gives false if the page cancelled it. */
  start(at: Point): boolean {
    const link = this.source.getAttribute('href') ?? this.source.getAttribute('src');
    const url = link !== null && resolveAddress(link, this.source.baseURI);
    if (url) for (const type of ['text/uri-list', 'text/plain']) this.#dataTransfer.setData(type, url);
    return this.#fire(this.source, 'dragstart', at);
  }

  moveTo(at: Point): void {
    this.#fire(this.source, 'drag', at);
    const [left, target] = [this.#over, under(at)];
    this.#over = target;
    if (target !== left) this.#fire(target, 'dragenter', at, left);
    if (target !== left && left) this.#fire(left, 'dragleave', at, target);
    this.#isAccepted = !this.#fire(target, 'dragover', at);
  }

  end(at: Point, mayDrop: boolean): void {
    if (this.#over) {
      const target = isAttached(this.#over) ? this.#over : under(at);
      this.#fire(target, mayDrop && this.#isAccepted ? 'drop' : 'dragleave', at);
    }
    this.#fire(this.source, 'dragend', at);
  }
}

/** The left button, from its press to its release, with what a browser does by default meanwhile. */
class HeldButton {
  readonly #grabbed: Element;
  readonly #capture: PointerCapture;
  readonly #press: Press;
  readonly #slider: { input: HTMLInputElement; value: string } | undefined;
  #mayStartDragAndDrop: boolean;
  #dragAndDrop: DragAndDrop | undefined;

  constructor(private readonly start: Point) {
    const grabbed = under(start);
    this.#grabbed = grabbed;
    this.#capture = new PointerCapture(viewOf(grabbed));
    dispatchMove(grabbed, start);
    this.#press = dispatchPress(grabbed, start, 'left', 1);
    const { hasDefault } = this.#press;
    this.#slider = hasDefault && isRangeInput(grabbed) ? { input: grabbed, value: grabbed.value } : undefined;
    this.#mayStartDragAndDrop = hasDefault && !this.#slider && !isEditable(grabbed);
    if (this.#capture.captor) fireMouse(this.#capture.captor, 'gotpointercapture', start, { buttons: 1 });
  }

  #receiverAt(point: Point): Element {
    return this.#capture.captor ?? this.#slider?.input ?? under(point);
  }

  #startDragAndDrop(): void {
    this.#mayStartDragAndDrop = false;
    const source = findUp(this.#grabbed, (each) => isHtml(each) && each.draggable === true);
    const dragAndDrop = source && new DragAndDrop(source);
    if (!dragAndDrop?.start(this.start)) return;
    this.#dragAndDrop = dragAndDrop;
    fireMouse(this.#grabbed, 'pointercancel', this.start);
  }

  moveTo(point: Point): void {
    if (!this.#dragAndDrop) {
      dispatchMove(this.#receiverAt(point), point, 1, this.#press.firesMouseEvents);
      if (this.#mayStartDragAndDrop && distanceBetween(this.start, point) > DRAG_THRESHOLD_PX) this.#startDragAndDrop();
    }
    if (this.#dragAndDrop) this.#dragAndDrop.moveTo(point);
    else if (this.#slider) slideTo(this.#slider.input, point);
    else if (!this.#capture.captor) this.#press.extendSelection?.(point);
  }

  #letGo(at: Point): Element {
    const receiver = this.#receiverAt(at);
    const { captor } = this.#capture;
    fireMouse(receiver, 'pointerup', at);
    if (this.#press.firesMouseEvents) fireMouse(receiver, 'mouseup', at, { detail: 1 });
    if (captor) fireMouse(captor, 'lostpointercapture', at);
    if (this.#slider && this.#slider.input.value !== this.#slider.value) fireBubbling(this.#slider.input, 'change');
    return receiver;
  }

  release(at: Point): void {
    this.#dragAndDrop?.end(at, true);
    const receiver = this.#dragAndDrop ? undefined : this.#letGo(at);
    this.#capture.end();
    // Libraries count on this click: they swallow the next one, whichever that is.
    const clicked = receiver && findUp(receiver, (each) => contains(each, this.#grabbed));
    if (clicked && isAttached(clicked)) fireMouse(clicked, 'click', at, { detail: 1 });
  }

  cancel(): void {
    if (this.#dragAndDrop) {
      this.#dragAndDrop.end(this.start, false);
    } else {
      this.moveTo(this.start);
      if (this.#slider) this.#slider.input.valueAsNumber = Number(this.#slider.value);
      this.#letGo(this.start);
    }
    this.#capture.end();
  }
}

let held: HeldButton | undefined;

/** Yields wherever the page needs a moment to react. */
export function* dispatchDrag({ stage, at, path }: DragGesture): Generator<void> {
  if (stage === 'press') held = new HeldButton(at);
  if (stage === 'release') {
    const released = held;
    held = undefined;
    released?.release(path.at(-1) ?? at);
    return;
  }
  for (const point of path) {
    held?.moveTo(point);
    yield;
  }
}

/** Ends an imitated drag that was cut off. It lets go where the drag began, so that nothing is dropped half-way. */
export function cancelDrag(): void {
  held?.cancel();
  held = undefined;
}

/** The same for a real drag, whose host has gone. */
export function dispatchDragAbandoned(grabbed: Element, at: Point, isDragAndDrop: boolean): void {
  const target = isAttached(grabbed) ? grabbed : under(at);
  if (isDragAndDrop) {
    new DragAndDrop(target).end(at, false);
    return;
  }
  dispatchMove(target, at, 1);
  for (const type of ['pointerup', 'mouseup']) fireMouse(target, type, at);
}
