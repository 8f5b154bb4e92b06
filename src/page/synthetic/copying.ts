import type { Key } from '../../core/keys.ts';
import { drawnTextOf } from '../dom/editors.ts';
import { documentOf, fire, is, viewOf } from '../dom/nodes.ts';
import { hasEditContext } from '../dom/roles.ts';
import { mayNotHoldText, surfaceOf } from '../dom/surfaces.ts';
import { withBorrowedFocus } from './borrowed-focus.ts';
import { fireSelectionChange, selectContent } from './editing.ts';
import { LEFT, RIGHT, SELECT_ALL, TO_END, TO_START, withShift } from './editing-keys.ts';
import { fireKey } from './keyboard.ts';

/*
 * An editor that draws only some lines still hands all that is selected to a `copy` event. The event is synthetic, so
 * it needs no script in the page's world and the system's clipboard has no part in it.
 */

/** A longer selection is not made again after a read, since that takes a key for each character. */
const MAX_RESELECTED_CHARS = 2_000;

const hasAnswered = new WeakSet<Element>();

/** What the editor says is selected, or nothing if it leaves copying to the browser. */
export function copySelection(editor: Element): string | undefined {
  const { ClipboardEvent, DataTransfer } = viewOf(editor);
  const clipboardData = new DataTransfer();
  const event = new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true, composed: true });
  const isAnswered = !fire(editor, event) || clipboardData.types.length > 0;
  // Some editors keep what is selected in their text area, for the browser to copy.
  const mirrored = is(editor, 'textarea') ? editor.value.slice(editor.selectionStart, editor.selectionEnd) : '';
  if (!isAnswered && !mirrored) return undefined;
  hasAnswered.add(editor);
  return (isAnswered ? clipboardData.getData('text/plain') : mirrored).replace(/\r\n?/g, '\n');
}

/** The key has no default effect. Returns whether the editor acted on it. */
function offerKey(editor: Element, key: Key, times = 1): boolean {
  let isTaken = false;
  for (let count = 0; count < times; count++) {
    isTaken = !fireKey(editor, 'keydown', key);
    fireKey(editor, 'keyup', key);
  }
  return isTaken;
}

/** An editor that ignores the arrow keys would stay selected, so this is only for one that is known to answer. */
function copyAfterSelectAll(editor: Element): string | undefined {
  if (!hasAnswered.has(editor)) return undefined;
  offerKey(editor, SELECT_ALL);
  const whole = copySelection(editor);
  offerKey(editor, RIGHT);
  return whole;
}

/** For an editor that has no keys of its own for moving about, and follows the DOM's selection. */
function copyByRange(editor: Element): string | undefined {
  const selection = documentOf(editor).getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
  selectContent(editor);
  const copied = copySelection(editor);
  const isTooShort = (copied ?? '').length < drawnTextOf(editor).length;
  const whole = isTooShort ? copyAfterSelectAll(editor) : copied;
  selection?.removeAllRanges();
  if (range) selection?.addRange(range);
  fireSelectionChange(editor);
  return whole;
}

const characterCountOf = (text: string) => [...new Intl.Segmenter().segment(text)].length;

/** With the caret between `before` and `after`, selects again what was selected next to it. */
function reselect(editor: Element, selected: string, before: string, after: string): void {
  const line = before.slice(before.lastIndexOf('\n') + 1) + after.split('\n', 1)[0];
  const wasOnlyCaret = selected === line || selected === `${line}\n`;
  if (wasOnlyCaret || selected.length > MAX_RESELECTED_CHARS) return;
  offerKey(editor, withShift(after.startsWith(selected) ? RIGHT : LEFT), characterCountOf(selected));
}

/** Selects from the caret to each end in turn. Unlike "select all", that keeps the caret's place. */
function copyByKeys(editor: Element): string | undefined {
  const selected = copySelection(editor);
  const hasSurface = surfaceOf(editor) !== undefined || hasEditContext(editor);
  if (selected === undefined && hasSurface && mayNotHoldText(editor)) return undefined;
  // An editor may leave a key alone that would move nothing.
  const takesKeys = offerKey(editor, withShift(TO_END)) || offerKey(editor, withShift(TO_START));
  if (!takesKeys) return hasSurface ? copyAfterSelectAll(editor) : copyByRange(editor);
  offerKey(editor, withShift(TO_START));
  const before = copySelection(editor) ?? '';
  offerKey(editor, withShift(TO_END));
  const after = copySelection(editor) ?? '';

  // With nothing selected an editor may copy the caret's line, so a part that is one line may really be empty.
  const spansLines = (part: string) => part.slice(0, -1).includes('\n');
  if ([before, after].every((part) => spansLines(part) || (part !== '' && part !== selected && !part.endsWith('\n')))) {
    offerKey(editor, LEFT);
    reselect(editor, selected ?? '', before, after);
    return before + after;
  }

  offerKey(editor, TO_START);
  offerKey(editor, withShift(TO_END));
  const copied = copySelection(editor);
  const whole = copied === '\n' ? '' : (copied ?? '');
  if (selected === whole && spansLines(whole)) return whole;
  const offset = before === whole ? whole.length : after === whole ? 0 : before.length;
  const [head, tail] = [whole.slice(0, offset), whole.slice(offset)];
  const isNearStart = head.length < tail.length;
  offerKey(editor, isNearStart ? TO_START : TO_END);
  offerKey(editor, isNearStart ? RIGHT : LEFT, characterCountOf(isNearStart ? head : tail));
  reselect(editor, selected ?? '', head, tail);
  return hasAnswered.has(editor) ? whole : undefined;
}

/** All of an editor's text, or nothing if it does not give it. The focus and the selection are left as they were. */
export function copyDocument(editor: Element): string | undefined {
  return withBorrowedFocus(editor, () => copyByKeys(editor));
}
