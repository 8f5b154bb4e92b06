import { ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { refusalOfSecret } from '../../core/origins.ts';
import { isSensitive, isTextField, markSensitive, rawValueOf } from '../dom/fields.ts';
import { contains, viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { notActionable } from '../errors.ts';
import type { Target, TextEntry } from '../protocol.ts';
import { extras } from '../result-extras.ts';
import { moveCaretToEnd, selectContent } from '../synthetic/editing.ts';
import { focus } from '../synthetic/focus.ts';
import type { Action, Steps } from './action.ts';

export type FieldEntry = Target & { entry: TextEntry };

const IS_MAC = navigator.platform.startsWith('Mac');
const TO_END: Key = IS_MAC
  ? { key: 'ArrowDown', code: 'ArrowDown', keyCode: 40, modifiers: ['Meta'], command: 'moveToEndOfDocument' }
  : { key: 'End', code: 'End', keyCode: 35, modifiers: ['Control'] };
export const DELETE: Key = { key: 'Backspace', code: 'Backspace', keyCode: 8, modifiers: [] };
const SELECT_ALL: Key = {
  key: 'a',
  code: 'KeyA',
  keyCode: 65,
  modifiers: [IS_MAC ? 'Meta' : 'Control'],
  command: 'selectAll',
};

/** Checks that the entry's secrets are allowed on the field's origin, and marks the field so that results mask it. */
export function authorizeEntry(element: Element, target: FieldEntry): void {
  const { secrets = [] } = target.entry;
  const { origin } = viewOf(element);
  const refusal = secrets.map((secret) => refusalOfSecret(secret, origin)).find(Boolean);
  if (refusal) throw new ToolError('blocked', refusal);
  if (secrets.length > 0) markSensitive(element);
  else if (isSensitive(element)) extras.passwordSelectors = [...(extras.passwordSelectors ?? []), target.selector];
}

/** Keys go to the focused element, so this throws unless the focus has really moved. */
export function requireFocus(element: Element): void {
  focus(element);
  if (!contains(element, focusedElement())) throw notActionable(element, 'focus_refused');
}

/** An editor in an unfocused tab ignores a selection made by script, but obeys a key. */
export function* goToEnd(action: Action, element: Element): Steps<void> {
  requireFocus(element);
  moveCaretToEnd(element);
  if (!isTextField(element)) yield* action.perform({ kind: 'keys', keys: [TO_END] }, element);
}

export function* replaceText(action: Action, element: Element, text: string): Steps<void> {
  if (!text && !rawValueOf(element)) return;
  const restoreResult = action.withholdResult();
  requireFocus(element);
  // A field may reformat itself as it gains the focus, which drops a selection.
  yield { kind: 'flushMicrotasks' };
  requireFocus(element);
  if (isTextField(element)) selectContent(element);
  else yield* action.perform({ kind: 'keys', keys: [SELECT_ALL] }, element);
  restoreResult();
  yield* action.perform(text ? { kind: 'insert', text } : { kind: 'keys', keys: [DELETE] }, element);
}
