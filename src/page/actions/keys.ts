import { ADD_DEVTOOLS, ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { cut } from '../../core/text.ts';
import { describe } from '../dom/describe.ts';
import { fieldKindOf, isSensitive, rawValueOf, shown } from '../dom/fields.ts';
import { attribute, contains, isLive, tagOf } from '../dom/nodes.ts';
import { focusedElement, isFrame } from '../dom/roots.ts';
import { isEditable, moveCaretToEnd } from '../imitation/editing.ts';
import { focus, focusableAround } from '../imitation/focus.ts';
import { renderControl } from '../outline/lines.ts';
import type { Entry, Target } from '../protocol.ts';
import type { Action, Steps } from './action.ts';
import { notActionable, requireEnabled, requireShown, withMatch } from './aim.ts';
import { admit, goToEnd, replaceText, takeFocus } from './entry.ts';
import { readyField } from './field.ts';
import { judge } from './verdict.ts';
import { rejection } from './writers.ts';

function identify(element: Element): Record<string, string> {
  const attributes = ['id', 'name', 'type', 'aria-label'].flatMap((name) => {
    const value = attribute(element, name);
    return value ? [[name, cut(value, 80)]] : [];
  });
  return { tag: tagOf(element), ...Object.fromEntries(attributes) };
}

function focusForKeys(element: Element): void {
  const hadFocus = contains(element, focusedElement());
  const receiver = focusableAround(element);
  if (!receiver) {
    if (element !== document.body && element !== document.documentElement) {
      throw notActionable(
        element,
        'wrong_kind',
        'not focusable, so it cannot be sent a key. Leave selector out to press the key on the page',
      );
    }
    focus(undefined);
    return;
  }
  takeFocus(receiver);
  if (!hadFocus && isEditable(receiver)) moveCaretToEnd(receiver);
}

export function* press(action: Action, args: Partial<Target> & { key: Key }): Steps<object> {
  const { selector, key } = args;
  if (!action.options.isNative && /copy|cut|paste/.test(key.command ?? '')) {
    throw new ToolError('unsupported', `The clipboard answers only to real keys. ${ADD_DEVTOOLS}`);
  }
  const target = selector === undefined ? undefined : { ...args, selector };
  const ready = (element: Element) => {
    requireEnabled(element);
    return requireShown(element);
  };
  const located = target && (yield* action.waitFor(() => withMatch(target, ready)));
  action.touch(located?.element ?? focusedElement(), target);
  if (located) focusForKeys(located.element);

  const receiver = focusedElement();
  if (isFrame(receiver) && !action.options.isNative) {
    throw new ToolError('unsupported', `The focus is in a cross-origin frame. ${ADD_DEVTOOLS}`);
  }
  if (/copy|cut/.test(key.command ?? '') && isSensitive(receiver)) {
    throw new ToolError('blocked', 'A password or a secret cannot be copied out of its field.');
  }
  const result = { target: identify(receiver), usedFocusedElement: !located, matched: located?.matched };
  action.soFar = result;
  yield* action.perform({ kind: 'keys', keys: [key] }, receiver);
  yield* action.settle();
  const focused = focusedElement();
  const hasMoved = focused !== receiver && focused !== document.body;
  return { ...result, focused: hasMoved ? renderControl(focused) : undefined };
}

interface TypeArgs extends Target {
  entry: Entry;
  keys: Key[];
  clear: boolean;
  delayMs: number;
}

/** The keys that can be sent together. After Tab or Enter the focus may be anywhere, so the page is asked again. */
function burstsOf({ keys, delayMs }: TypeArgs): Key[][] {
  const bursts: Key[][] = [];
  for (const [index, key] of keys.entries()) {
    const startsAnew = index === 0 || delayMs > 0 || /^(?:Tab|Enter)$/.test(keys[index - 1]?.key ?? '');
    if (startsAnew) bursts.push([key]);
    else bursts.at(-1)?.push(key);
  }
  return bursts;
}

export function* type(action: Action, args: TypeArgs): Steps<object> {
  const { field, matched } = yield* action.waitFor(() => withMatch(args, readyField));
  if (!/text|editor/.test(fieldKindOf(field) ?? '')) {
    throw notActionable(field, 'wrong_kind', 'not typed into. Call fill').with({ matched });
  }
  admit(field, args, args.entry);
  action.touch(field, args);
  if (args.clear) yield* replaceText(action, field, '');
  yield* goToEnd(action, field);

  const before = rawValueOf(field) ?? '';
  const bursts = burstsOf(args);
  for (const [index, keys] of bursts.entries()) {
    if (index > 0 && args.delayMs > 0) yield { kind: 'pause', ms: args.delayMs };
    if (index === bursts.length - 1) action.soFar = { matched, note: 'The value could not be read back.' };
    yield* action.perform({ kind: 'keys', keys }, field);
  }
  yield* action.settle();

  const result = { typed: describe(field), matched };
  const actual = rawValueOf(field) ?? '';
  const text = args.entry.text.replace(/\r\n?/g, '\n');
  const verdict = judge(before + text, actual);
  if (verdict === 'kept') return result;
  if (verdict === 'reformatted') return { ...result, actual: shown(field, actual) };

  // Enter and Tab do more than type, and some fields pass the focus on, or complete what was typed.
  const hasCommands = text.includes('\t') || (text.includes('\n') && tagOf(field) === 'input');
  const isHandedOn = !isLive(field) || (!contains(field, focusedElement()) && actual !== before);
  if (!hasCommands && !isHandedOn && !(actual !== before && actual.includes(text))) {
    throw rejection(field, 'not_kept', 'did not keep all that was typed', actual).with({ matched });
  }
  action.notes.add('The keys were pressed; the field holds something other than their plain text.');
  return { ...result, actual: shown(field, actual) };
}
