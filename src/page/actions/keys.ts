import { ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import type { Key } from '../../core/keys.ts';
import { isSensitive } from '../dom/fields.ts';
import { attribute, bodyOf, contains, isWholePage, tagOf } from '../dom/nodes.ts';
import { isControl } from '../dom/roles.ts';
import { focusedElement, isFrame } from '../dom/roots.ts';
import { isTerminal, surfaceOf } from '../dom/surfaces.ts';
import { needsDevTools, wrongKind } from '../errors.ts';
import { renderControl } from '../outline/lines.ts';
import type { Gesture, Target } from '../protocol.ts';
import { editorMeantBy } from '../reading/editors.ts';
import { hasSelector } from '../selectors/locate.ts';
import { isEditable, moveCaretToEnd } from '../synthetic/editing.ts';
import { focus, focusableAround } from '../synthetic/focus.ts';
import type { Action } from './action.ts';
import { requireEnabled, requireShown } from './actionability.ts';
import { FocusGuard } from './focus-guard.ts';
import { requireFocus } from './text-input.ts';

function identify(element: Element): Record<string, string> {
  const attributes = ['id', 'name', 'type', 'aria-label'].flatMap((name) => {
    const value = attribute(element, name);
    return value ? [[name, excerpt(value, 80, '')]] : [];
  });
  return { tag: tagOf(element), ...Object.fromEntries(attributes) };
}

/** The unseen field that takes the keys for an editor or a terminal. */
function surfaceFieldAt(element: Element): Element | undefined {
  if (isWholePage(element)) return undefined;
  const editor = isControl(element) ? element : editorMeantBy(element);
  return editor && surfaceOf(editor) ? editor : undefined;
}

function focusForKeys(element: Element): void {
  const hadFocus = contains(element, focusedElement());
  const receiver = surfaceFieldAt(element) ?? focusableAround(element);
  if (receiver) {
    requireFocus(receiver);
    if (!hadFocus && !surfaceOf(receiver) && isEditable(receiver)) moveCaretToEnd(receiver);
  } else if (isWholePage(element)) {
    focus(undefined);
  } else {
    throw wrongKind(
      element,
      'not focusable, so it cannot be sent a key. Leave selector out to press the key on the page',
    );
  }
}

export function* press(action: Action, args: Partial<Target> & { key: Key }) {
  const { key } = args;
  const target = hasSelector(args) ? args : undefined;
  const requireUsable = (element: Element) => {
    requireEnabled(element);
    requireShown(element);
  };
  const located = target && (yield* action.waitForTarget<unknown>(target, requireUsable));
  const named = located ? surfaceFieldAt(located.element) : focusedElement();
  // In a terminal, Control+C interrupts.
  if (!action.options.isNative && /copy|cut|paste/.test(key.command ?? '') && !(named && isTerminal(named))) {
    throw needsDevTools('The clipboard answers only to real keys.');
  }
  action.beforeInput(located?.element ?? focusedElement(), target);
  if (located) focusForKeys(located.element);

  const receiver = focusedElement();
  if (isFrame(receiver) && !action.options.isNative) throw needsDevTools('The focus is in a cross-origin frame.');
  if (/copy|cut/.test(key.command ?? '') && isSensitive(receiver)) {
    throw new ToolError('blocked', 'A password or a secret cannot be copied out of its field.');
  }
  const result = { target: identify(receiver), usedFocusedElement: !located, matched: located?.matched };
  action.partialResult = result;
  const gesture: Gesture = { kind: 'keys', keys: [key] };
  const editsField = located && isEditable(receiver) && key.key !== 'Enter' && key.modifiers.length === 0;
  yield* editsField ? new FocusGuard(action, receiver).send(gesture) : action.perform(gesture, receiver);
  yield* action.settle();
  const focused = focusedElement();
  const hasMoved = focused !== receiver && focused !== bodyOf(document);
  return { ...result, focused: hasMoved ? renderControl(focused) : undefined };
}
