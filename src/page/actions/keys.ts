import { ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import type { Key } from '../../core/keys.ts';
import { describe } from '../dom/describe.ts';
import { fieldKindOf, isSensitive, maskIfSensitive, rawValueOf } from '../dom/fields.ts';
import { attribute, bodyOf, contains, isAttached, tagOf } from '../dom/nodes.ts';
import { focusedElement, isFrame } from '../dom/roots.ts';
import { needsDevTools, valueRejected, wrongKind } from '../errors.ts';
import { renderControl } from '../outline/lines.ts';
import type { Target } from '../protocol.ts';
import { hasSelector } from '../selectors/locate.ts';
import { isEditable, moveCaretToEnd } from '../synthetic/editing.ts';
import { focus, focusableAround } from '../synthetic/focus.ts';
import { type Action, NOT_READ_BACK, type Steps } from './action.ts';
import { requireEnabled, requireShown } from './actionability.ts';
import { compareValues } from './compare-values.ts';
import { prepareField } from './field.ts';
import { authorizeEntry, type FieldEntry, goToEnd, replaceText, requireFocus } from './text-input.ts';

function identify(element: Element): Record<string, string> {
  const attributes = ['id', 'name', 'type', 'aria-label'].flatMap((name) => {
    const value = attribute(element, name);
    return value ? [[name, excerpt(value, 80, '')]] : [];
  });
  return { tag: tagOf(element), ...Object.fromEntries(attributes) };
}

function focusForKeys(element: Element): void {
  const hadFocus = contains(element, focusedElement());
  const receiver = focusableAround(element);
  if (receiver) {
    requireFocus(receiver);
    if (!hadFocus && isEditable(receiver)) moveCaretToEnd(receiver);
  } else if (element === bodyOf(document) || element === document.documentElement) {
    focus(undefined);
  } else {
    throw wrongKind(
      element,
      'not focusable, so it cannot be sent a key. Leave selector out to press the key on the page',
    );
  }
}

export function* press(action: Action, args: Partial<Target> & { key: Key }): Steps<object> {
  const { key } = args;
  if (!action.options.isNative && /copy|cut|paste/.test(key.command ?? '')) {
    throw needsDevTools('The clipboard answers only to real keys.');
  }
  const target = hasSelector(args) ? args : undefined;
  const requireUsable = (element: Element) => {
    requireEnabled(element);
    requireShown(element);
  };
  const located = target && (yield* action.waitForTarget<unknown>(target, requireUsable));
  action.beforeInput(located?.element ?? focusedElement(), target);
  if (located) focusForKeys(located.element);

  const receiver = focusedElement();
  if (isFrame(receiver) && !action.options.isNative) throw needsDevTools('The focus is in a cross-origin frame.');
  if (/copy|cut/.test(key.command ?? '') && isSensitive(receiver)) {
    throw new ToolError('blocked', 'A password or a secret cannot be copied out of its field.');
  }
  const result = { target: identify(receiver), usedFocusedElement: !located, matched: located?.matched };
  action.partialResult = result;
  yield* action.perform({ kind: 'keys', keys: [key] }, receiver);
  yield* action.settle();
  const focused = focusedElement();
  const hasMoved = focused !== receiver && focused !== bodyOf(document);
  return { ...result, focused: hasMoved ? renderControl(focused) : undefined };
}

interface TypeArgs extends FieldEntry {
  keys: Key[];
  clear: boolean;
  delayMs: number;
}

/** Groups the keys that can be sent together. Tab or Enter may move the focus, so a new group starts after each. */
function keyGroupsOf({ keys, delayMs }: TypeArgs): Key[][] {
  const groups: Key[][] = [];
  for (const [index, key] of keys.entries()) {
    const startsGroup = index === 0 || delayMs > 0 || /^(?:Tab|Enter)$/.test(keys[index - 1]?.key ?? '');
    if (startsGroup) groups.push([key]);
    else groups.at(-1)?.push(key);
  }
  return groups;
}

export function* type(action: Action, args: TypeArgs): Steps<object> {
  const { field, matched } = yield* action.waitForTarget(args, prepareField);
  if (!/text|editor/.test(fieldKindOf(field) ?? '')) {
    throw wrongKind(field, 'not typed into. Call fill').with({ matched });
  }
  authorizeEntry(field, args);
  action.beforeInput(field, args);
  if (args.clear) yield* replaceText(action, field, '');
  yield* goToEnd(action, field);

  const before = rawValueOf(field) ?? '';
  const groups = keyGroupsOf(args);
  for (const [index, keys] of groups.entries()) {
    if (index > 0 && args.delayMs > 0) yield { kind: 'pause', ms: args.delayMs };
    if (index === groups.length - 1) action.partialResult = { matched, ...NOT_READ_BACK };
    yield* action.perform({ kind: 'keys', keys }, field);
  }
  yield* action.settle();

  const result = { typed: describe(field), matched };
  const actual = rawValueOf(field) ?? '';
  const text = args.entry.text.replace(/\r\n?/g, '\n');
  const comparison = compareValues(before + text, actual);
  if (comparison === 'kept') return result;
  if (comparison === 'reformatted') return { ...result, actual: maskIfSensitive(field, actual) };

  // Enter and Tab do more than type, and some fields pass the focus on, or complete what was typed.
  const hasCommands = text.includes('\t') || (text.includes('\n') && tagOf(field) === 'input');
  const hasPassedFocusOn = !isAttached(field) || (!contains(field, focusedElement()) && actual !== before);
  if (!hasCommands && !hasPassedFocusOn && !(actual !== before && actual.includes(text))) {
    throw valueRejected(field, 'not_kept', 'did not keep all that was typed', actual).with({ matched });
  }
  action.notes.add('The keys were pressed; the field holds something other than their plain text.');
  return { ...result, actual: maskIfSensitive(field, actual) };
}
