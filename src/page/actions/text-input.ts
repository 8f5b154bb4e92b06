import { holdsCode, isEditor, mayDrawInPart } from '../dom/editors.ts';
import { isSensitive, isTextField, markSensitive, rawValueOf } from '../dom/fields.ts';
import { contains, viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import { notActionable } from '../errors.ts';
import { requireSecretsAllowed } from '../origin-rules.ts';
import type { Target, TextEntry } from '../protocol.ts';
import { extras } from '../result-extras.ts';
import { announceFocus } from '../synthetic/borrowed-focus.ts';
import { insert, moveCaretToEnd, selectContent } from '../synthetic/editing.ts';
import { DELETE, DELETE_FORWARD, SELECT_ALL, TO_END } from '../synthetic/editing-keys.ts';
import { focus } from '../synthetic/focus.ts';
import { hasManyLines } from '../synthetic/many-lines.ts';
import type { Action, Steps } from './action.ts';
import { FocusGuard } from './focus-guard.ts';

export type FieldEntry = Target & { entry: TextEntry };

/** Checks that the entry's secrets are allowed on the field's origin, and marks the field so that results mask it. */
export function authorizeEntry(element: Element, target: FieldEntry): void {
  const { secrets = [] } = target.entry;
  requireSecretsAllowed(viewOf(element).origin, secrets);
  if (secrets.length > 0) markSensitive(element);
  else if (isSensitive(element)) extras.passwordSelectors = [...(extras.passwordSelectors ?? []), target.selector];
}

/** Keys go to the focused element, so this throws unless the focus has really moved. */
export function requireFocus(element: Element): void {
  focus(element);
  if (!contains(element, focusedElement())) throw notActionable(element, 'focus_refused');
  announceFocus(element);
}

/** An editor in an unfocused tab ignores a selection made by script, but obeys a key. */
export function* goToEnd(guard: FocusGuard, element: Element): Steps<void> {
  requireFocus(element);
  if (!surfaceOf(element)) moveCaretToEnd(element);
  if (!isTextField(element)) yield* guard.send({ kind: 'keys', keys: [TO_END] });
}

export function* selectAllIn(action: Action, guard: FocusGuard, element: Element): Steps<void> {
  requireFocus(element);
  // A field may reformat itself as it gains the focus, which drops a selection.
  yield { kind: 'flushMicrotasks' };
  requireFocus(element);
  if (isTextField(element)) return selectContent(element);
  // A paste may follow, and the host starts the interceptor only along with a gesture.
  if (action.activity) action.activity.interception.hidesClipboard = true;
  yield* guard.send({ kind: 'keys', keys: [SELECT_ALL] });
}

/** Real input counts as typing, to which a code editor adds brackets and indentation, and which is slow for many lines. */
export function* replaceSelection(action: Action, guard: FocusGuard, element: Element, text: string): Steps<void> {
  const isPasted = hasManyLines(text) || (isEditor(element) && (holdsCode(element) || mayDrawInPart(element)));
  if (!text || !isPasted) {
    yield* guard.send(text ? { kind: 'insert', text } : { kind: 'keys', keys: [DELETE] });
    return;
  }
  // An editor may put even a pasted bracket around the selection, or close it, if it comes alone.
  const mayBePaired = /^[([{<'"`]$/.test(text);
  if (mayBePaired) yield* guard.send({ kind: 'keys', keys: [DELETE] });
  yield* guard.during(action.simulate(() => insert(element, text)));
  if (mayBePaired) yield* guard.send({ kind: 'keys', keys: [DELETE_FORWARD] });
}

export function* replaceText(action: Action, element: Element, text: string): Steps<void> {
  if (!text && rawValueOf(element) === '') return;
  const guard = new FocusGuard(action, element);
  const restoreResult = action.withholdResult();
  yield* selectAllIn(action, guard, element);
  restoreResult();
  yield* replaceSelection(action, guard, element, text);
}
