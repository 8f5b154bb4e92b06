import { ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import { checkedStateOf, fieldKindOf, isReadOnly, maskIfSensitive, rawValueOf } from '../dom/fields.ts';
import { attribute, bodyOf, closest, findUp, is, isAttached, matches } from '../dom/nodes.ts';
import { isEditorRoot, roleOf } from '../dom/roles.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { notActionable, valueRejected, wrongKind } from '../errors.ts';
import { matchesOf } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { requireEnabled, requireShown, scrollToClickablePoint } from './actionability.ts';
import { clashNote, isListOpen, isTypedCombobox, type OptionsBy } from './options.ts';
import { authorizeEntry, type FieldEntry } from './text-input.ts';
import { WRITERS, type Writer } from './writers.ts';

const FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

/** Resolves a label, a line in an editor or a wrapper around one field to the field itself. */
function resolveField(element: Element): Element {
  if (fieldKindOf(element)) return element;
  const labelled = (closest(element, 'label') as HTMLLabelElement | undefined)?.control;
  const inside = element === bodyOf(document) ? [] : selectEverywhere(FIELDS, element);
  const field = labelled ?? findUp(element, isEditorRoot) ?? (inside.length === 1 ? inside[0] : undefined);
  if (field && fieldKindOf(field)) return field;

  let advice = 'Name an input, a text area, a select or an editor';
  if (is(element, 'input') && element.type === 'file') advice = 'Call upload_file';
  if (/combobox|listbox/.test(roleOf(element) ?? '')) advice = 'Call select_option';
  throw wrongKind(element, `not a field. ${advice}`);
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
  if (isReadOnly(field)) throw notActionable(field, 'read_only');
  scrollToClickablePoint(field);
  return { field };
}

/** Writes one value to one field, and checks that the field kept it. */
export class FieldFill {
  readonly #writer: Writer;
  readonly #wanted: string;
  readonly #before: string;
  #element: Element;

  /** Throws, with the page unchanged, if the field cannot take the entry now. */
  constructor(
    element: Element,
    readonly matched: number,
    private readonly target: FieldEntry & { by?: OptionsBy },
  ) {
    const { field } = prepareField(element);
    authorizeEntry(field, target);
    this.#element = field;
    this.#writer = WRITERS[fieldKindOf(field) ?? 'text'];
    this.#wanted = this.#writer.normalise(field, target.entry.text, target.by);
    this.#before = this.#writer.read(field);
  }

  /** A page may re-render on input and replace the field, so a detached one is looked up again. */
  get element(): Element {
    if (isAttached(this.#element) || /^(?:ref=|\[?e\d+\]?$)/.test(this.target.selector)) return this.#element;
    const successor = matchesOf(this.target.selector, this.target.exact)[this.target.nth ?? 0];
    if (successor && fieldKindOf(successor) === fieldKindOf(this.#element)) this.#element = successor;
    return this.#element;
  }

  get isRejected(): boolean {
    return this.#writer.compare(this.#wanted, this.#writer.read(this.element)) === 'rejected';
  }

  *write(action: Action): Steps<void> {
    const { element, target } = this;
    const clash = is(element, 'select') && clashNote([...element.options], target.entry.text, target.by);
    if (clash) action.notes.add(clash);
    action.beforeInput(element, target);
    yield* this.#writer.write(action, element, this.#wanted);
  }

  /** Returns the value if the page reformatted it. If the page rejected it, restores the old one and throws. */
  *verify(action: Action): Steps<{ actual?: string }> {
    const { element } = this;
    const writer = this.#writer;
    const actual = writer.read(element);
    const comparison = writer.compare(this.#wanted, actual);
    if (comparison !== 'rejected' && isOutOfRange(element)) {
      action.notes.add("The value is outside the field's range, so the page may yet correct or refuse it.");
    }
    const isCombobox = isTypedCombobox(element);
    if (comparison !== 'rejected' && isCombobox && isListOpen(element)) {
      action.notes.add('The text is typed, but no option is chosen: select_option does that.');
    }
    if (comparison === 'kept') return {};
    if (comparison === 'reformatted') return { actual: excerpt(maskIfSensitive(element, actual), 2_000) };

    action.partialResult = undefined;
    if (actual !== this.#before && checkedStateOf(element) === null && isAttached(element)) {
      try {
        yield* writer.write(action, element, this.#before);
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
      }
      yield* action.settle();
    }
    const wasCut = actual !== '' && actual !== this.#before && this.#wanted.startsWith(actual);
    const what = wasCut ? 'cut the value short' : 'did not keep the value';
    let aftermath = actual === this.#before ? 'It has its old value' : 'Its old value was put back';
    if (writer.read(this.element) !== this.#before) aftermath = 'Its old value could not be put back';
    const advice = isCombobox ? '. To choose an option, call select_option' : '';
    const code = wasCut ? 'cut_short' : 'not_kept';
    throw valueRejected(element, code, `${what}. ${aftermath}${advice}`, actual).with({ matched: this.matched });
  }
}
