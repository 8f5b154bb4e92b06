import { ToolError } from '../../core/errors.ts';
import { abbreviate } from '../../core/text.ts';
import { checkedStateOf, fieldKindOf, isReadOnly, rawValueOf, shown } from '../dom/fields.ts';
import { attribute, closest, findUp, is, isLive, matches } from '../dom/nodes.ts';
import { isEditorRoot, roleOf } from '../dom/roles.ts';
import { selectEverywhere } from '../dom/roots.ts';
import type { Entry, Target } from '../protocol.ts';
import { type Located, matchesOf } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { aimAt, notActionable, requireEnabled, requireShown, withLocated } from './aim.ts';
import { admit } from './entry.ts';
import { isListOpen, isTypedCombobox } from './lists.ts';
import { rejection, WRITERS, type Writer } from './writers.ts';

const FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

/** The field that is meant by a label, by a line in an editor, or by a wrapper around one field. */
function fieldMeantBy(element: Element): Element {
  if (fieldKindOf(element)) return element;
  const labelled = (closest(element, 'label') as HTMLLabelElement | undefined)?.control;
  const inside = element === document.body ? [] : selectEverywhere(FIELDS, element);
  const field = labelled ?? findUp(element, isEditorRoot) ?? (inside.length === 1 ? inside[0] : undefined);
  if (field && fieldKindOf(field)) return field;

  let advice = 'Name an input, a text area, a select or an editor';
  if (is(element, 'input') && element.type === 'file') advice = 'Call upload_file';
  if (/combobox|listbox/.test(roleOf(element) ?? '')) advice = 'Call select_option';
  throw notActionable(element, 'wrong_kind', `not a field. ${advice}`);
}

function isOutOfRange(element: Element): boolean {
  const value = Number(rawValueOf(element) || Number.NaN);
  const bound = (name: string) => Number(attribute(element, name) ?? Number.NaN);
  return matches(element, ':out-of-range') || value < bound('aria-valuemin') || value > bound('aria-valuemax');
}

export function readyField(element: Element): { field: Element } {
  const field = fieldMeantBy(element);
  requireShown(field);
  requireEnabled(field);
  if (isReadOnly(field)) throw notActionable(field, 'read_only', 'read-only');
  aimAt(field);
  return { field };
}

/** One value on its way into one field, and the check that it stayed there. */
export class Filling {
  readonly #before: string;
  #element: Element;

  private constructor(
    readonly target: Target,
    readonly matched: number,
    element: Element,
    private readonly writer: Writer,
    private readonly wanted: string,
  ) {
    this.#element = element;
    this.#before = writer.read(element);
  }

  /** Throws, with the page untouched, if the field cannot take the entry now. */
  static prepare(located: Located, target: Target, entry: Entry): Filling {
    const { field, matched, writer, wanted } = withLocated(located, (element) => {
      const { field } = readyField(element);
      const writer = WRITERS[fieldKindOf(field) ?? 'text'];
      admit(field, target, entry);
      return { field, writer, wanted: writer.normalise(field, entry.text) };
    });
    return new Filling(target, matched, field, writer, wanted);
  }

  /** A page may answer input by drawing a new field in the old one's place. */
  get element(): Element {
    if (isLive(this.#element) || /^(?:ref=|\[?e\d+\]?$)/.test(this.target.selector)) return this.#element;
    const successor = matchesOf(this.target.selector, this.target.exact)[this.target.nth ?? 0];
    if (successor && fieldKindOf(successor) === fieldKindOf(this.#element)) this.#element = successor;
    return this.#element;
  }

  get isRejected(): boolean {
    return this.writer.judge(this.wanted, this.writer.read(this.element)) === 'rejected';
  }

  *write(action: Action): Steps<void> {
    action.touch(this.element, this.target);
    yield* this.writer.write(action, this.element, this.wanted);
  }

  /** Gives the value if the page reformatted it. If the page refused it, puts the old one back and throws. */
  *verify(action: Action): Steps<{ actual?: string }> {
    const { element, writer } = this;
    const actual = writer.read(element);
    const verdict = writer.judge(this.wanted, actual);
    if (verdict !== 'rejected' && isOutOfRange(element)) {
      action.notes.add("The value is outside the field's range, so the page may yet correct or refuse it.");
    }
    const isCombobox = isTypedCombobox(element);
    if (verdict !== 'rejected' && isCombobox && isListOpen(element)) {
      action.notes.add('The text is typed, but no option is chosen: select_option does that.');
    }
    if (verdict === 'kept') return {};
    if (verdict === 'reformatted') return { actual: abbreviate(shown(element, actual), 2_000) };

    action.soFar = undefined;
    if (actual !== this.#before && checkedStateOf(element) === null && isLive(element)) {
      try {
        yield* writer.write(action, element, this.#before);
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
      }
      yield* action.settle();
    }
    const wasCut = actual !== '' && actual !== this.#before && this.wanted.startsWith(actual);
    const what = wasCut ? 'cut the value short' : 'did not keep the value';
    let aftermath = actual === this.#before ? 'It has its old value' : 'Its old value was put back';
    if (writer.read(this.element) !== this.#before) aftermath = 'Its old value could not be put back';
    const advice = isCombobox ? '. To choose an option, call select_option' : '';
    const code = wasCut ? 'cut_short' : 'not_kept';
    throw rejection(element, code, `${what}. ${aftermath}${advice}`, actual).with({ matched: this.matched });
  }
}
