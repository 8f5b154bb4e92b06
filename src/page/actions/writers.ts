import type { Key } from '../../core/keys.ts';
import { checkedStateOf, type FieldKind, rawValueOf, segmentsOf } from '../dom/fields.ts';
import { is } from '../dom/nodes.ts';
import { roleOf } from '../dom/roles.ts';
import { valueRejected } from '../errors.ts';
import { commitChange, fireBubbling, setValue } from '../synthetic/editing.ts';
import { DELETE } from '../synthetic/editing-keys.ts';
import { focus } from '../synthetic/focus.ts';
import type { Action, Steps } from './action.ts';
import { prepareClick } from './actionability.ts';
import { clickElement } from './click.ts';
import { compareExactly, compareValues, type ValueComparison } from './compare-values.ts';
import { FocusGuard } from './focus-guard.ts';
import type { OptionsBy } from './options.ts';
import { selectWriter } from './select-writer.ts';
import { replaceText, requireFocus } from './text-input.ts';

/** How one kind of field is read and written. */
export interface Writer {
  /** Converts text to the form that `read` returns. Throws if the field could never hold it. */
  normalise(element: Element, text: string, by?: OptionsBy): string;
  read(element: Element): string;
  write(action: Action, element: Element, value: string): Steps<void>;
  compare(wanted: string, actual: string, decimalMark?: string): ValueComparison;
}

const PICKER_FORMATS: Record<string, string> = {
  date: '2026-12-31',
  time: '23:59',
  'datetime-local': '2026-12-31T23:59',
  month: '2026-12',
  week: '2026-W52',
  color: '#ff8800',
  range: '50',
  number: '12.5',
};

const read = (element: Element) => rawValueOf(element) ?? '';
const readChecked = (element: Element) => String(checkedStateOf(element) ?? false);
const wrongFormat = (element: Element, why: string, actual = read(element)) =>
  valueRejected(element, 'wrong_format', why, actual);

/** Tries the value on a detached input first, because the browser silently drops all or part of a bad one. */
function checkFormat(element: Element, text: string): string {
  if (!is(element, 'input')) return text.replace(/\r\n?/g, '\n');
  if (/[\r\n]/.test(text)) throw wrongFormat(element, 'holds one line, and the value has a line break');
  const example = PICKER_FORMATS[element.type];
  if (!example || (!text && element.type !== 'color' && element.type !== 'range')) return text;
  const trial = Object.assign(document.createElement('input'), {
    type: element.type === 'range' ? 'number' : element.type,
  });
  trial.value = text.trim();
  const isValid = element.type === 'color' ? /^#[\da-f]{6}$/i.test(text) : trial.value !== '';
  if (!isValid) throw wrongFormat(element, `takes a value like ${example}`);
  return trial.value;
}

const typed: Writer = {
  normalise: checkFormat,
  read,
  compare: compareValues,
  *write(action, element, value) {
    yield* replaceText(action, element, value);
    commitChange(element);
    yield { kind: 'flushMicrotasks' };
  },
};

const partsOf = (text: string) => text.toUpperCase().match(/\d+|\p{L}+/gu) ?? [];

function keyFor(character: string): Key {
  const code = /\d/.test(character) ? `Digit${character}` : `Key${character}`;
  return { key: character, text: character, code, keyCode: character.charCodeAt(0), modifiers: [] };
}

const segments: Writer = {
  read,
  normalise(element, text) {
    if (partsOf(text).length === segmentsOf(element).length) return text;
    throw wrongFormat(element, `takes a value in the form ${read(element)}`);
  },
  compare(wanted, actual) {
    const plain = (text: string) =>
      partsOf(text)
        .map((part) => part.replace(/^0+(?=\d)/, ''))
        .join();
    if (plain(wanted) !== plain(actual)) return 'rejected';
    return wanted === actual ? 'kept' : 'reformatted';
  },
  *write(action, element, value) {
    const parts = partsOf(value);
    const guard = new FocusGuard(action, element);
    const restoreResult = action.withholdResult();
    for (const [index, part] of parts.entries()) {
      const segment = segmentsOf(element)[index] ?? element;
      const keys = /^(?:\d+|[AP]M)$/.test(part) ? [...part.replace('M', '')].map(keyFor) : [DELETE];
      requireFocus(segment);
      yield { kind: 'flushMicrotasks' };
      if (index === parts.length - 1) restoreResult();
      yield* guard.send({ kind: 'keys', keys });
    }
  },
};

export const WRITERS: Record<FieldKind, Writer> = {
  text: typed,
  segments,
  editor: typed,
  picker: {
    ...typed,
    write: (action, element, value) =>
      action.simulate(() => {
        focus(element);
        setValue(element, value);
        fireBubbling(element, 'change');
      }),
  },
  select: selectWriter,
  toggle: {
    normalise(element, text) {
      const current = readChecked(element);
      const wanted = text.trim().toLowerCase();
      if (wanted !== 'true' && wanted !== 'false') throw wrongFormat(element, 'takes true or false', current);
      if (wanted === 'false' && current === 'true' && /radio/.test(roleOf(element) ?? '')) {
        throw wrongFormat(element, 'is a radio button: to clear it, set another of its group to true', current);
      }
      return wanted;
    },
    read: readChecked,
    compare: compareExactly,
    *write(action, element, value) {
      if (readChecked(element) === value) return;
      yield* clickElement(action, action.beforeInput(element), element, prepareClick(element));
    },
  },
};
