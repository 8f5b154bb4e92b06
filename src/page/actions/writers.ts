import type { CauseCode } from '../../core/cause.ts';
import { ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { abbreviate } from '../../core/text.ts';
import { checkedStateOf, type FieldKind, rawValueOf, segmentsOf, shown } from '../dom/fields.ts';
import { factsOf, mention } from '../dom/names.ts';
import { is } from '../dom/nodes.ts';
import { roleOf } from '../dom/roles.ts';
import { announceChange, fire, setValue } from '../imitation/editing.ts';
import { focus } from '../imitation/focus.ts';
import type { Action, Steps } from './action.ts';
import { aimToClick, clickElement } from './click.ts';
import { DELETE, replaceText, takeFocus } from './entry.ts';
import { nativeOption } from './options.ts';
import { judge, type Verdict } from './verdict.ts';

/** How one kind of field is read and written. */
export interface Writer {
  /** The value in the form that `read` gives. It throws if the field could never hold it. */
  normalise(element: Element, text: string): string;
  read(element: Element): string;
  write(action: Action, element: Element, value: string): Steps<void>;
  judge(wanted: string, actual: string): Verdict;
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

export function rejection(element: Element, code: CauseCode, why: string, actual: string): ToolError {
  return new ToolError('value_rejected', `${mention(element)} ${why}.`, {
    actual: abbreviate(shown(element, actual), 2_000),
  }).because({ code, elements: [factsOf(element)] });
}

const read = (element: Element) => rawValueOf(element) ?? '';
const exactly = (wanted: string, actual: string): Verdict => (wanted === actual ? 'kept' : 'rejected');

/** Tries the value on a spare input, since the browser would drop a bad one, or worse, parts of it. */
function checkFormat(element: Element, text: string): string {
  if (!is(element, 'input')) return text.replace(/\r\n?/g, '\n');
  if (/[\r\n]/.test(text))
    throw rejection(element, 'wrong_format', 'holds one line, and the value has a line break', read(element));
  const example = PICKER_FORMATS[element.type];
  if (!example || (!text && element.type !== 'color' && element.type !== 'range')) return text;
  const spare = Object.assign(document.createElement('input'), {
    type: element.type === 'range' ? 'number' : element.type,
  });
  spare.value = text.trim();
  const isValid = element.type === 'color' ? /^#[\da-f]{6}$/i.test(text) : spare.value !== '';
  if (!isValid) throw rejection(element, 'wrong_format', `takes a value like ${example}`, read(element));
  return spare.value;
}

const typed: Writer = {
  normalise: checkFormat,
  read,
  judge,
  *write(action, element, value) {
    yield* replaceText(action, element, value);
    announceChange(element);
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
    throw rejection(element, 'wrong_format', `takes a value in the form ${read(element)}`, read(element));
  },
  judge(wanted, actual) {
    const plain = (text: string) =>
      partsOf(text)
        .map((part) => part.replace(/^0+(?=\d)/, ''))
        .join();
    if (plain(wanted) !== plain(actual)) return 'rejected';
    return wanted === actual ? 'kept' : 'reformatted';
  },
  *write(action, element, value) {
    for (const [index, part] of partsOf(value).entries()) {
      const segment = segmentsOf(element)[index] ?? element;
      const keys = /^(?:\d+|[AP]M)$/.test(part) ? [...part.replace('M', '')].map(keyFor) : [DELETE];
      takeFocus(segment);
      yield { kind: 'flushMicrotasks' };
      yield* action.perform({ kind: 'keys', keys }, segment);
    }
  },
};

export const WRITERS: Record<FieldKind, Writer> = {
  text: typed,
  segments,
  editor: { ...typed, write: replaceText },
  picker: {
    ...typed,
    write: (action, element, value) =>
      action.simulate(() => {
        focus(element);
        setValue(element, value);
        fire(element, 'change');
      }),
  },
  select: {
    normalise: (element, text) => nativeOption(element as HTMLSelectElement, text).value,
    read,
    judge: exactly,
    write: (action, element, value) =>
      action.simulate(() => {
        focus(element);
        (element as HTMLSelectElement).value = value;
        fire(element, 'input');
        fire(element, 'change');
      }),
  },
  toggle: {
    normalise(element, text) {
      const current = String(checkedStateOf(element) ?? false);
      const wanted = text.trim().toLowerCase();
      if (wanted !== 'true' && wanted !== 'false')
        throw rejection(element, 'wrong_format', 'takes true or false', current);
      if (wanted === 'false' && current === 'true' && /radio/.test(roleOf(element) ?? '')) {
        throw rejection(
          element,
          'wrong_format',
          'is a radio button: to clear it, set another of its group to true',
          current,
        );
      }
      return wanted;
    },
    read: (element) => String(checkedStateOf(element) ?? false),
    judge: exactly,
    *write(action, element, value) {
      if (this.read(element) !== value) {
        yield* clickElement(action, action.touch(element), element, aimToClick(element));
      }
    },
  },
};
