import type { Key } from '../../core/keys.ts';
import { fire, viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { afterKeyDown, afterKeyPress, afterKeyUp } from './key-effects.ts';

/** Returns false if the page cancelled the event. Legacy codes reach the page's world only through the constructor. */
export function fireKey(element: Element, type: string, { key, code, keyCode, text, modifiers }: Key): boolean {
  const charCode = type === 'keypress' ? (text?.codePointAt(0) ?? keyCode) : 0;
  const event = new (viewOf(element).KeyboardEvent)(type, {
    key,
    code,
    charCode,
    keyCode: charCode || keyCode,
    which: charCode || keyCode,
    altKey: modifiers.includes('Alt'),
    ctrlKey: modifiers.includes('Control'),
    metaKey: modifiers.includes('Meta'),
    shiftKey: modifiers.includes('Shift'),
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  return fire(element, event);
}

/** One press on whatever has the focus, with the key's default effect unless the page cancels it. */
export function pressKey(key: Key): void {
  const isAllowed = fireKey(focusedElement(), 'keydown', key);
  if (isAllowed) {
    afterKeyDown(focusedElement(), key);
    if (key.text && fireKey(focusedElement(), 'keypress', key)) afterKeyPress(focusedElement(), key);
  }
  if (fireKey(focusedElement(), 'keyup', key) && isAllowed) afterKeyUp(focusedElement(), key);
}
