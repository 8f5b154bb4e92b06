import { hasCode, ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import type { Key } from '../../core/keys.ts';
import { foldSpace } from '../../core/text.ts';
import { fieldKindOf, isReadOnly, isTextField, rawValueOf, type TextField } from '../dom/fields.ts';
import { closest, is, isAttached, matches, renderedTextOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import { briefDescriptionOf, factsOf, valueRejected, withDetails, wrongKind } from '../errors.ts';
import type { Target } from '../protocol.ts';
import { locate } from '../selectors/locate.ts';
import { ESCAPE } from '../synthetic/editing-keys.ts';
import type { Action, Steps } from './action.ts';
import { prepareClick } from './actionability.ts';
import { Choice, isMarked } from './choice.ts';
import { clickElement } from './click.ts';
import { clickOn, reportListInput } from './field-hint.ts';
import {
  clashNote,
  describeOption,
  isListOpen,
  type OptionDescription,
  type OptionsBy,
  optionsOf,
  pickOption,
} from './options.ts';
import { authorizeEntry, type FieldEntry, replaceText } from './text-input.ts';

const WIDGETS = 'select, [role=combobox], [role=listbox], [aria-haspopup=listbox]';
/** A list that opens on a click does so within this time. After it, we try typing. */
const OPEN_TIMEOUT_MS = 300;

const UNPROVEN = 'The option was clicked and its name is shown near the drop-down, but nothing marks it as chosen.';
const STILL_OPEN = 'The list is still open. Some pages apply a choice only once it is closed, by a click outside it.';

export type SelectArgs = Target & { option: string; by?: OptionsBy; modifiers?: Key[] };
export type Chosen = { selected: OptionDescription; choice: Choice };
/** Builds the result to report if the page navigates when the option is clicked. */
type ResultOf = (selected: OptionDescription) => object | undefined;

export function resolveWidget(element: Element): Element {
  const labelled = is(element, 'label') ? element.control : undefined;
  const inside = selectEverywhere(WIDGETS, element);
  const widget = closest(labelled ?? element, WIDGETS) ?? inside.find(isVisible);
  if (!widget) throw wrongKind(element, 'not a select, a listbox or a combobox');
  return widget;
}

/** A page may draw the widget anew as its choice changes. */
export function currentWidget(widget: Element, target: Target): Element {
  return isAttached(widget) ? widget : resolveWidget(locate(target).element);
}

/** A list may offer an option only once its name is typed. Gives whether it had to be. */
function* typeIfNotListed(action: Action, field: TextField, args: SelectArgs, find: () => Element): Steps<boolean> {
  const before = field.value;
  try {
    yield* action.waitFor(find, OPEN_TIMEOUT_MS);
    return false;
  } catch (notListed) {
    if (!hasCode(notListed, 'no_match')) throw notListed;
    reportListInput(action, args, { kind: 'type', text: args.option });
    yield* replaceText(action, field, args.option);
    try {
      yield* action.waitFor(find);
      return true;
    } catch (error) {
      yield* replaceText(action, field, before);
      throw hasCode(error, 'no_match') && error.details.total === 0 ? notListed : error;
    }
  }
}

function* clickOption(
  action: Action,
  widget: Element,
  args: SelectArgs,
  resultOf: ResultOf,
  mayRepeat = true,
): Steps<Chosen> {
  const activity = action.beforeInput(widget, args);
  const isOpen = matches(widget, '[role=listbox]') || isListOpen(widget);
  const shownBefore = new Set(isOpen ? [] : selectEverywhere('[role=option]').filter(isVisible));
  const listed = () => optionsOf(widget, shownBefore, action.baseline);
  const find = () => pickOption(listed(), args.option, args.by);
  if (!isOpen) {
    reportListInput(action, args, { kind: 'open' });
    yield* clickElement(action, activity, widget, prepareClick(widget));
  }

  const wasTyped = isTextField(widget) && !isReadOnly(widget) && (yield* typeIfNotListed(action, widget, args, find));
  const { option, at } = yield* action.waitFor(() => {
    const found = find();
    return { option: found, ...prepareClick(found) };
  });
  const selected = describeOption(option);
  const options = listed();
  const clash = clashNote(options, args.option, args.by);
  if (clash) action.notes.add(clash);
  const choice = new Choice(widget, option, options);
  const takesMany = [widget, option].some((part) => closest(part, '[aria-multiselectable=true]'));
  const isChosen = takesMany && isMarked(option);
  reportListInput(action, args, ...(isChosen ? [] : [clickOn(option, args.modifiers !== undefined)]));
  action.partialResult = resultOf(selected);
  if (!isChosen) yield* clickElement(action, activity, option, { at, modifiers: args.modifiers });
  yield* action.settle();

  const shown = currentWidget(widget, args);
  const verdict = choice.verdict(shown, wasTyped);
  if (verdict === 'cleared' && mayRepeat) return yield* clickOption(action, shown, args, resultOf, false);
  if (verdict === 'unproven') action.markUnverified(UNPROVEN);
  const staysOpen = !matches(shown, '[role=listbox]') && isListOpen(shown) && isAttached(option) && isVisible(option);
  if (staysOpen) action.notes.add(STILL_OPEN);
  if (verdict === 'chosen' || verdict === 'unproven') return { selected, choice };
  const message = `"${selected.text}" was clicked, but ${briefDescriptionOf(shown)} does not show it as chosen.`;
  throw new ToolError('value_rejected', message, {
    actual: rawValueOf(shown) ?? excerpt(foldSpace(renderedTextOf(shown)), 200, ''),
  }).because({ code: 'choice_not_shown', text: selected.text, elements: [factsOf(shown)] });
}

/** Chooses an option in a custom drop-down, which is any that is not a `<select>`. */
export function* choose(action: Action, widget: Element, args: SelectArgs, matched: number, resultOf: ResultOf) {
  try {
    return yield* clickOption(action, widget, args, resultOf);
  } catch (error) {
    // An open list would cover the page for the next call.
    if (isAttached(widget) && isListOpen(widget) && hasCode(error, 'no_match', 'not_actionable')) {
      yield* action.perform({ kind: 'keys', keys: [ESCAPE] }, widget);
      yield* action.settle();
    }
    throw withDetails(error, { matched });
  }
}

/** A custom drop-down with nothing to type into. An outline shows it like a select, so `fill` accepts it. */
export function takesOnlyChoices(element: Element): boolean {
  if (!matches(element, WIDGETS)) return false;
  if (fieldKindOf(element)) return fieldKindOf(element) === 'text' && isReadOnly(element);
  return !selectEverywhere('input:read-write', element).some(isVisible);
}

const displayedTextOf = (widget: Element) => rawValueOf(widget) || foldSpace(renderedTextOf(widget));

/** The counterpart of `FieldFill` for a custom drop-down. */
export class DropdownFill {
  readonly isRejected = false;
  #shown = '';

  /** Throws, with the page unchanged, if the drop-down cannot be opened now. */
  constructor(
    readonly element: Element,
    readonly matched: number,
    private readonly target: FieldEntry,
  ) {
    prepareClick(element);
    authorizeEntry(element, target);
  }

  *write(action: Action): Steps<void> {
    const { partialResult } = action;
    action.partialResult = undefined;
    const args = { ...this.target, option: this.target.entry.text };
    yield* choose(action, this.element, args, this.matched, () => partialResult);
    this.#shown = displayedTextOf(this.element);
  }

  /** The choice was checked as it was made, but a later field may have undone it. */
  *verify(action: Action): Steps<{ actual?: string }> {
    if (!isAttached(this.element) || displayedTextOf(this.element) === this.#shown) return {};
    action.partialResult = undefined;
    yield* action.settle();
    const error = valueRejected(this.element, 'not_kept', 'did not keep the choice', displayedTextOf(this.element));
    throw error.with({ matched: this.matched });
  }
}
