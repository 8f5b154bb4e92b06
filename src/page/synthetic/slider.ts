import { pointInView } from '../dom/geometry.ts';
import { is, rectOf, viewOf } from '../dom/nodes.ts';
import { styleOf } from '../dom/visibility.ts';
import type { Point } from '../protocol.ts';
import { fireBubbling } from './editing.ts';

/** The middle of the thumb stays half of this from each end of the track. */
const THUMB_PX = 16;

export function isRangeInput(element: Element): element is HTMLInputElement {
  return is(element, 'input') && element.type === 'range' && !element.disabled;
}

/** Moves the thumb to the point. The input rounds the value to its step. */
export function slideTo(input: HTMLInputElement, at: Point): void {
  const { x, y } = pointInView(viewOf(input), at);
  const { left, top, width, height } = rectOf(input);
  const [along, length] = height > width ? [y - top, height] : [x - left, width];
  const fromStart = (along - THUMB_PX / 2) / (length - THUMB_PX);
  const fraction = styleOf(input).direction === 'rtl' ? 1 - fromStart : fromStart;
  const [min, max] = [Number(input.min || 0), Number(input.max || 100)];
  const before = input.value;
  // A framework that watches `value` would take this for its own write.
  input.valueAsNumber = min + (max - min) * fraction;
  if (input.value !== before) fireBubbling(input, 'input');
}

/** `before` is the value from before the press, for which WebKit moves the thumb itself. */
export function clickTrack(input: HTMLInputElement, at: Point, before: string): void {
  slideTo(input, at);
  if (input.value !== before) fireBubbling(input, 'change');
}
