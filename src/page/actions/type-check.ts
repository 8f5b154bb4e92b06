import { withoutSpace } from '../../core/text.ts';
import { decimalMarkOf, rawValueOf, reportedValueOf } from '../dom/fields.ts';
import { is, isAttached } from '../dom/nodes.ts';
import { briefDescriptionOf, valueRejected } from '../errors.ts';
import type { Action } from './action.ts';
import { compareValues, withoutSeparators } from './compare-values.ts';

/** What was typed, and where. */
export interface TypedText {
  action: Action;
  field: Element;
  matched: number;
  text: string;
}

/** Whether the editor kept all that was typed and added to it: closing brackets, indentation or the rest of a word. */
export function hasAdditions(before: string, typed: string, after: string): boolean {
  const lastLineStart = before.lastIndexOf('\n') + 1;
  if (after === before || after === before + typed || !after.startsWith(before.slice(0, lastLineStart))) return false;
  let position = lastLineStart;
  for (const character of withoutSpace(before.slice(lastLineStart) + typed)) {
    position = after.indexOf(character, position) + 1;
    if (position === 0) return false;
  }
  return true;
}

/** Judges text that ended in one field, between `before` and `tail`. */
export function judge(
  { action, matched, text }: TypedText,
  field: Element,
  before: string,
  actual: string,
  tail = '',
): object {
  const comparison = compareValues(before + text + tail, actual, decimalMarkOf(field));
  if (comparison === 'kept') return {};
  if (comparison === 'rejected') {
    // Enter and Tab do more than type, and some fields complete what was typed or give way to another view.
    const hasCommands = text.includes('\t') || (text.includes('\n') && is(field, 'input'));
    const isCompleted = actual !== before && actual.includes(text) && /\p{L}/u.test(actual);
    if (!hasCommands && isAttached(field) && !isCompleted) {
      throw valueRejected(field, 'not_kept', 'did not keep all that was typed', actual).with({ matched });
    }
    action.notes.add('The keys were pressed; the field holds something other than their plain text.');
  }
  return { actual: reportedValueOf(field, actual) };
}

/** Judges text that the page, or a Tab in it, passed on from field to field. */
export function judgeSpread(typing: TypedText, receivers: Element[]): object {
  const { action, field, matched, text } = typing;
  const others = receivers.slice(1).map(briefDescriptionOf).join(', ');
  const held = withoutSeparators(receivers.map((receiver) => rawValueOf(receiver) ?? '').join(''));
  const actual = rawValueOf(field) ?? '';
  if (!/[\t\n]/.test(text) && isAttached(field) && !held.includes(withoutSeparators(text))) {
    const why = `passed the focus on to ${others}, and they did not keep all that was typed`;
    throw valueRejected(field, 'not_kept', why, actual).with({ matched });
  }
  action.notes.add(`The focus moved on, so the later keys went to ${others}.`);
  return { actual: reportedValueOf(field, actual) };
}
