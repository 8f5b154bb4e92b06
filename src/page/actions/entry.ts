import { ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { matchingRule, originOf } from '../../core/origins.ts';
import { addPasswordSelector } from '../call.ts';
import { isSensitive, isTextField, markSensitive, rawValueOf } from '../dom/fields.ts';
import { contains, viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { moveCaretToEnd, selectContent } from '../imitation/editing.ts';
import { focus } from '../imitation/focus.ts';
import type { Entry, Target } from '../protocol.ts';
import type { Action, Steps } from './action.ts';
import { notActionable } from './aim.ts';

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

/** Checks that the field's own document may have the secrets in an entry, and keeps them from being read back. */
export function admit(element: Element, target: Target, { secrets = [] }: Entry): void {
  const { origin } = viewOf(element);
  for (const { name, origins } of secrets) {
    if (!origins || matchingRule(origins, origin)) continue;
    const rules = origins.map((rule) => rule.text).join(', ');
    throw new ToolError(
      'blocked',
      `The secret ${name} is not for ${originOf(origin) || 'this page'}: ${name}_ORIGINS is ${rules}.`,
    );
  }
  if (secrets.length > 0) markSensitive(element);
  else if (isSensitive(element)) addPasswordSelector(target.selector);
}

/** Keys go to whatever has the focus, so nothing is sent until that is the element. */
export function takeFocus(element: Element): void {
  focus(element);
  if (!contains(element, focusedElement())) {
    throw notActionable(element, 'focus_refused', 'not taking the focus, which the page keeps elsewhere');
  }
}

function* selectAllIn(action: Action, element: Element): Steps<void> {
  takeFocus(element);
  // A field may reformat itself as it gains the focus, which drops a selection.
  yield { kind: 'flushMicrotasks' };
  takeFocus(element);
  if (isTextField(element)) selectContent(element);
  else yield* action.perform({ kind: 'keys', keys: [SELECT_ALL] }, element);
}

/** An editor in a tab without the keyboard takes no notice of the page's selection, but does of a key. */
export function* goToEnd(action: Action, element: Element): Steps<void> {
  takeFocus(element);
  moveCaretToEnd(element);
  if (!isTextField(element)) yield* action.perform({ kind: 'keys', keys: [TO_END] }, element);
}

export function* replaceText(action: Action, element: Element, text: string): Steps<void> {
  if (!text && !rawValueOf(element)) return;
  yield* selectAllIn(action, element);
  yield* action.perform(text ? { kind: 'insert', text } : { kind: 'keys', keys: [DELETE] }, element);
}
