import { ToolError } from '../../core/errors.ts';
import { abbreviate } from '../../core/text.ts';
import { checkedStateOf, fieldKindOf, isReadOnly, maskIfSensitive, rawValueOf } from '../dom/fields.ts';
import { attribute, closest, findUp, is, isAttached, matches } from '../dom/nodes.ts';
import { isEditorRoot, roleOf } from '../dom/roles.ts';
import { selectEverywhere } from '../dom/roots.ts';
import type { Entry, Target } from '../protocol.ts';
import { type Located, matchesOf } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { notActionable, requireEnabled, requireShown, scrollToClickablePoint, withLocated } from './actionability.ts';
import { isListOpen, isTypedCombobox } from './lists.ts';
import { authorizeEntry } from './text-input.ts';
import { valueRejected, WRITERS, type Writer } from './writers.ts';

const FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

/** Resolves a label, a line in an editor or a wrapper around one field to the field itself. */
function resolveField(element: Element): Element {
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

export function prepareField(element: Element): { field: Element } {
  const field = resolveField(element);
  requireShown(field);
  requireEnabled(field);
  if (isReadOnly(field)) throw notActionable(field, 'read_only', 'read-only');
  scrollToClickablePoint(field);
  return { field };
}

/** Writes one value to one field, and checks that the field kept it. */
export class FieldFill {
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
  static prepare(located: Located, target: Target, entry: Entry): FieldFill {
    const { field, matched, writer, wanted } = withLocated(located, (element) => {
      const { field } = prepareField(element);
      const writer = WRITERS[fieldKindOf(field) ?? 'text'];
      authorizeEntry(field, target, entry);
      return { field, writer, wanted: writer.normalise(field, entry.text) };
    });
    return new FieldFill(target, matched, field, writer, wanted);
  }

  /** A page may re-render on input and replace the field, so a detached one is looked up again. */
  get element(): Element {
    if (isAttached(this.#element) || /^(?:ref=|\[?e\d+\]?$)/.test(this.target.selector)) return this.#element;
    const successor = matchesOf(this.target.selector, this.target.exact)[this.target.nth ?? 0];
    if (successor && fieldKindOf(successor) === fieldKindOf(this.#element)) this.#element = successor;
    return this.#element;
  }

  get isRejected(): boolean {
    return this.writer.compare(this.wanted, this.writer.read(this.element)) === 'rejected';
  }

  *write(action: Action): Steps<void> {
    action.beforeInput(this.element, this.target);
    yield* this.writer.write(action, this.element, this.wanted);
  }

  /** Returns the value if the page reformatted it. If the page rejected it, restores the old one and throws. */
  *verify(action: Action): Steps<{ actual?: string }> {
    const { element, writer } = this;
    const actual = writer.read(element);
    const comparison = writer.compare(this.wanted, actual);
    if (comparison !== 'rejected' && isOutOfRange(element)) {
      action.notes.add("The value is outside the field's range, so the page may yet correct or refuse it.");
    }
    const isCombobox = isTypedCombobox(element);
    if (comparison !== 'rejected' && isCombobox && isListOpen(element)) {
      action.notes.add('The text is typed, but no option is chosen: select_option does that.');
    }
    if (comparison === 'kept') return {};
    if (comparison === 'reformatted') return { actual: abbreviate(maskIfSensitive(element, actual), 2_000) };

    action.partialResult = undefined;
    if (actual !== this.#before && checkedStateOf(element) === null && isAttached(element)) {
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
    throw valueRejected(element, code, `${what}. ${aftermath}${advice}`, actual).with({ matched: this.matched });
  }
}
