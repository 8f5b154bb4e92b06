import { ToolError } from '../../core/errors.ts';
import { editorAround, isEditor } from '../dom/editors.ts';
import { checkedStateOf, decimalMarkOf, fieldKindOf, isReadOnly, rawValueOf, reportedValueOf } from '../dom/fields.ts';
import { isShown } from '../dom/names.ts';
import { attribute, bodyOf, closest, is, isAttached, matches } from '../dom/nodes.ts';
import { roleOf } from '../dom/roles.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { notActionable, valueRejected, wrongKind } from '../errors.ts';
import { editorMeantBy } from '../reading/editors.ts';
import { matchesOf } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { requireEnabled, requireShown, scrollToClickablePoint } from './actionability.ts';
import { CodeBoxes, isBox } from './code-boxes.ts';
import type { ValueComparison } from './compare-values.ts';
import { clashNote, isListOpen, isTypedCombobox, type OptionsBy } from './options.ts';
import { authorizeEntry, type FieldEntry } from './text-input.ts';
import { WRITERS, type Writer } from './writers.ts';

export const FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

/** Resolves a label, a line in an editor or a wrapper around one field to the field itself. */
export function resolveField(element: Element): Element {
  if (fieldKindOf(element)) return element;
  const labelled = (closest(element, 'label') as HTMLLabelElement | undefined)?.control;
  const inside = element === bodyOf(document) ? [] : selectEverywhere(FIELDS, element);
  const isOneField = inside.length === 1 || (inside.length > 2 && inside.every(isBox));
  const editor = element === bodyOf(document) ? undefined : editorMeantBy(element);
  // An editor has fields of its own, such as the one for searching it.
  const standsAlone = editor && inside.every((each) => each === editor || !isShown(each) || editorAround(each));
  const field = labelled ?? (standsAlone ? editor : isOneField ? inside[0] : undefined);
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

/** For steps that tidy up after a failure, whose own failure must not hide that one. */
export function* attempt(steps: Steps<void>): Steps<void> {
  try {
    yield* steps;
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
  }
}

/** Writes one value to one field, and checks that the field kept it. */
export class FieldFill {
  protected readonly wanted: string;
  readonly #writer: Writer;
  readonly #boxes: CodeBoxes;
  readonly #before: string;
  #element: Element;

  /** Throws, with the page unchanged, if the field cannot take the entry now. */
  constructor(
    element: Element,
    readonly matched: number,
    protected readonly target: FieldEntry & { by?: OptionsBy },
  ) {
    const { field } = prepareField(element);
    authorizeEntry(field, target);
    this.#element = field;
    this.#writer = WRITERS[fieldKindOf(field) ?? 'text'];
    this.wanted = this.#writer.normalise(field, target.entry.text, target.by);
    this.#before = this.#writer.read(field);
    this.#boxes = new CodeBoxes(field, this.wanted);
  }

  /** A page may re-render on input and replace the field, so a detached one is looked up again. */
  get element(): Element {
    if (isAttached(this.#element) || /^(?:ref=|\[?e\d+\]?$)/.test(this.target.selector)) return this.#element;
    const successor = matchesOf(this.target.selector, this.target.exact)[this.target.nth ?? 0];
    if (successor && fieldKindOf(successor) === fieldKindOf(this.#element)) this.#element = successor;
    return this.#element;
  }

  #compare(): ValueComparison {
    return this.#writer.compare(this.wanted, this.#writer.read(this.element), decimalMarkOf(this.element));
  }

  get isRejected(): boolean {
    return this.#compare() === 'rejected' && this.#boxes.spreadCount === 0;
  }

  *write(action: Action): Steps<void> {
    const { element, target } = this;
    const clash = is(element, 'select') && clashNote([...element.options], target.entry.text, target.by);
    if (clash) action.notes.add(clash);
    action.beforeInput(element, target);
    yield* this.#writer.write(action, element, this.wanted);
    if (!this.isRejected) return;
    for (const [box, character] of this.#boxes.singleCharacters) {
      if (box.value !== character) yield* this.#writer.write(action, box, character);
    }
  }

  /** Returns the value if the page reformatted it. If the page rejected it, restores the old one and throws. */
  *verify(action: Action): Steps<{ actual?: string }> {
    const { element } = this;
    const writer = this.#writer;
    const actual = writer.read(element);
    const comparison = this.#compare();
    if (comparison !== 'rejected') return this.accept(action, comparison, actual);
    const { spreadCount, spilled } = this.#boxes;
    if (spreadCount > 0) {
      action.notes.add(`The value is spread over ${spreadCount} boxes.`);
      return {};
    }

    action.partialResult = undefined;
    const changed: [Element, string][] = actual === this.#before ? spilled : [[element, this.#before], ...spilled];
    if (changed.length > 0 && checkedStateOf(element) === null && isAttached(element)) {
      for (const [field, before] of changed) yield* attempt(writer.write(action, field, before));
      yield* action.settle();
    }
    let aftermath = changed.length === 0 ? 'It has its old value' : 'Its old value was put back';
    if (writer.read(this.element) !== this.#before) aftermath = 'Its old value could not be put back';
    if (spilled.some(([box, before]) => box.value !== before))
      aftermath += ', and the next boxes hold a part of the new one';
    throw this.rejection(actual, this.#before, aftermath);
  }

  protected accept(action: Action, comparison: ValueComparison, actual: string): { actual?: string } {
    const { element } = this;
    if (isOutOfRange(element)) {
      action.notes.add("The value is outside the field's range, so the page may yet correct or refuse it.");
    }
    if (isTypedCombobox(element) && isListOpen(element)) {
      action.notes.add('The text is typed, but no option is chosen: select_option does that.');
    }
    return comparison === 'kept' ? {} : { actual: reportedValueOf(element, actual) };
  }

  protected rejection(actual: string, before: string, aftermath: string): ToolError {
    const { element, matched } = this;
    const wasCut = actual !== '' && actual !== before && this.wanted.startsWith(actual);
    const what = wasCut ? 'cut the value short' : 'did not keep the value';
    const advice = isTypedCombobox(element) && !isEditor(element) ? '. To choose an option, call select_option' : '';
    const code = wasCut ? 'cut_short' : 'not_kept';
    return valueRejected(element, code, `${what}. ${aftermath}${advice}`, actual).with({ matched });
  }
}
