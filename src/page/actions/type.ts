import type { Key } from '../../core/keys.ts';
import { withoutSpace } from '../../core/text.ts';
import { describe } from '../dom/describe.ts';
import { drawnTextOf, editorAround, holdsCode, markDrawnInPart } from '../dom/editors.ts';
import { fieldKindOf, rawValueOf, type TextField } from '../dom/fields.ts';
import { isShown } from '../dom/names.ts';
import { bodyOf, is, selectAll } from '../dom/nodes.ts';
import { focusedElement, selectEverywhere } from '../dom/roots.ts';
import { isTerminal, mayNotHoldText, surfaceOf } from '../dom/surfaces.ts';
import { wrongKind } from '../errors.ts';
import { needsCopying } from '../reading/editors.ts';
import { addHint } from '../result-extras.ts';
import { copySelection } from '../synthetic/copying.ts';
import { edit, isEditable } from '../synthetic/editing.ts';
import { focus, focusableAround } from '../synthetic/focus.ts';
import { type Action, NOT_READ_BACK, type Steps } from './action.ts';
import { prepareClick } from './actionability.ts';
import { NOT_READ_WHOLE, type Reading, readEditor } from './editor-reading.ts';
import { RebuildWatch } from './editor-rebuild.ts';
import { FIELDS, prepareField } from './field.ts';
import { FocusGuard } from './focus-guard.ts';
import { focusedReceiver } from './focused-receiver.ts';
import { authorizeEntry, type FieldEntry, goToEnd, replaceText, requireFocus } from './text-input.ts';
import { hasAdditions, judge, judgeSpread, type TypedText } from './type-check.ts';

/** `actual` is set if the field holds something other than what was typed. */
type ReadBack = { actual?: string };

interface TypeArgs extends FieldEntry {
  keys: Key[];
  clear: boolean;
  delayMs: number;
  /** No selector was given, so the keys go to the caret, wherever it is. */
  atFocus: boolean;
}

/** One call of `type`. */
interface Typing extends TypedText {
  args: TypeArgs;
}

/** A `keypress` has room for only half of such a character, so a keyboard enters it without one. */
const isBeyondKeys = (key: Key | undefined) => (key?.text?.length ?? 0) > 1;

/** Groups the keys that can be sent together. Tab or Enter may move the focus, so a new group starts after each. */
function keyGroupsOf({ keys, delayMs }: TypeArgs): Key[][] {
  const groups: Key[][] = [];
  for (const [index, key] of keys.entries()) {
    const previous = keys[index - 1];
    const endsGroup = !previous || /^(?:Tab|Enter)$/.test(previous.key) || isBeyondKeys(previous);
    if (endsGroup || delayMs > 0 || isBeyondKeys(key)) groups.push([key]);
    else groups.at(-1)?.push(key);
  }
  return groups;
}

const leavesField = (key: Key | undefined, field: Element) =>
  key?.key === 'Tab' || (key?.key === 'Enter' && is(field, 'input'));

function* sendKeys({ action, args, field, matched }: Typing, guard: FocusGuard): Steps<void> {
  const groups = keyGroupsOf(args);
  for (const [index, keys] of groups.entries()) {
    if (index > 0 && args.delayMs > 0) yield { kind: 'pause', ms: args.delayMs };
    if (leavesField(groups[index - 1]?.at(-1), guard.receivers.at(-1) as Element)) guard.follow();
    if (index === groups.length - 1) action.partialResult = { matched, ...NOT_READ_BACK };
    const isEntered = isBeyondKeys(keys[0]) && surfaceOf(field);
    if (isEntered) yield* guard.during(action.simulate(() => edit(field, 'insertText', keys[0]?.text)));
    else yield* guard.send({ kind: 'keys', keys });
  }
  yield* action.settle();
}

/** A canvas that has no field of its own, named itself or by what wraps it. */
function canvasMeantBy(element: Element): Element | undefined {
  if (editorAround(element) || selectEverywhere(FIELDS, element).length > 0) return undefined;
  if (is(element, 'canvas')) return element;
  return element === bodyOf(document) ? undefined : selectAll(element, 'canvas')[0];
}

function prepareTyping(element: Element): { field: Element } {
  if (!canvasMeantBy(element)) return prepareField(element);
  prepareClick(element);
  return { field: element };
}

/** A canvas takes keys itself, through an unseen field that a click on it has focused, or from the page as a whole. */
function focusCanvas(canvas: Element): Element {
  const holder = focusableAround(canvas);
  const isUnseenField = (element: Element) => isEditable(element) && !isShown(element);
  if (holder || !isUnseenField(focusedElement())) focus(holder);
  const focused = focusedElement();
  return isUnseenField(focused) ? focused : (holder ?? focused);
}

/** Terminals and canvases have no value, so only an echo shows that the keys arrived. */
function* typeWithoutValue(typing: Typing, canvas?: Element): Steps<ReadBack> {
  const { action, args, field, text } = typing;

  if (!canvas && !args.atFocus) requireFocus(field);
  const receiver = canvas ? focusCanvas(canvas) : field;
  const echoCount = () => withoutSpace(drawnTextOf(field)).split(withoutSpace(text)).length;
  const echoesBefore = echoCount();
  yield* sendKeys(typing, new FocusGuard(action, receiver));
  if (!text.trim() || echoCount() <= echoesBefore) {
    action.markUnverified('The keys were sent, but no text in the page shows them yet.');
  }
  return {};
}

function* typeIntoField(typing: Typing, field: TextField): Steps<ReadBack> {
  const { action, args, text } = typing;
  const guard = new FocusGuard(action, field, true);
  if (!args.atFocus) yield* goToEnd(guard, field);
  const { value: before, selectionStart, selectionEnd } = field;
  yield* sendKeys(typing, guard);
  const [first = field, ...others] = guard.receivers;
  if (others.length > 0) return judgeSpread(typing, guard.receivers);
  const actual = rawValueOf(first) ?? '';
  if (!args.atFocus) return judge(typing, first, before, actual);
  // A field for a number or an email address does not tell where its caret is.
  if (selectionStart === null && actual !== before && actual.includes(text)) return {};
  return judge(
    typing,
    first,
    before.slice(0, selectionStart ?? undefined),
    actual,
    before.slice(selectionEnd ?? before.length),
  );
}

function* typeIntoEditor(typing: Typing, before: Reading): Steps<ReadBack> {
  const { action, field, text } = typing;
  const guard = new FocusGuard(action, field);
  const wanted = before.text + text;
  yield* goToEnd(guard, field);
  const mutationsBefore = action.activity?.mutationCount;
  // Keys would replace a document that is still selected.
  const staysSelected = before.isWhole && before.text.includes('\n') && copySelection(field) === before.text;
  const rebuilds = new RebuildWatch(action, field, typing.matched);
  yield* rebuilds.during(staysSelected ? replaceText(action, field, wanted) : sendKeys(typing, guard));
  // An editor that has only closed, as one may at Enter, is no failure.
  const successor = rebuilds.findSuccessor();
  if (successor) {
    rebuilds.requireText(successor, wanted);
    return {};
  }
  if (guard.receivers.length > 1) return judgeSpread(typing, guard.receivers);

  const [editor = field] = guard.receivers;
  let after = readEditor(editor, guard.wasCancelled, wanted);
  const hasRedrawn = action.activity?.mutationCount !== mutationsBefore;
  if (!before.isWhole || (!after.isWhole && hasRedrawn)) {
    markDrawnInPart(editor);
    action.markUnverified(NOT_READ_WHOLE);
    return {};
  }
  if (after.isWhole && holdsCode(editor) && hasAdditions(before.text, text, after.text)) {
    action.notes.add('The editor added characters of its own as the keys came, and those were taken out.');
    yield* replaceText(action, editor, wanted);
    yield* action.settle();
    after = readEditor(editor, true, wanted);
  }
  return judge(typing, editor, before.text, after.text);
}

function* typeInto(typing: Typing): Steps<ReadBack> {
  const { action, args, field } = typing;
  if (isTerminal(field) || !fieldKindOf(field)) {
    if (args.clear) throw wrongKind(field, 'not a field with a value, so it cannot be cleared. Leave clear out');
    return yield* typeWithoutValue(typing, args.atFocus ? undefined : canvasMeantBy(field));
  }
  if (args.clear) yield* replaceText(action, field, '');
  if (fieldKindOf(field) === 'text') return yield* typeIntoField(typing, field as TextField);
  // Reading an editor whole would move its caret.
  if (args.atFocus) return yield* typeWithoutValue(typing);
  const before = readEditor(field, needsCopying(field));
  const isPicture = !before.isWhole && mayNotHoldText(field) && (surfaceOf(field) || is(field, 'canvas'));
  return yield* isPicture ? typeWithoutValue(typing) : typeIntoEditor(typing, before);
}

export function* type(action: Action, args: TypeArgs) {
  const { field, matched } = yield* args.atFocus
    ? action.waitFor(() => ({ field: focusedReceiver(action, args), matched: 1 }))
    : action.waitForTarget(args, prepareTyping);
  if (!/text|editor/.test(fieldKindOf(field) ?? 'text')) {
    throw wrongKind(field, 'not typed into. Call fill').with({ matched });
  }
  authorizeEntry(field, args);
  action.beforeInput(field, args.atFocus ? undefined : args);
  if (!args.atFocus) addHint(args.selector, { empty: rawValueOf(field) === '' });
  const outcome = yield* typeInto({ action, args, field, matched, text: args.entry.text.replace(/\r\n?/g, '\n') });
  return { typed: describe(field), matched, ...outcome };
}
