import { hasCode, ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { foldSpace, includesIgnoringCase } from '../../core/text.ts';
import { isReadOnly, isTextField, rawValueOf } from '../dom/fields.ts';
import { briefDescriptionOf, factsOf } from '../dom/names.ts';
import { closest, is, isAttached, matches, renderedTextOf, selfAndAncestorsOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import type { Target } from '../protocol.ts';
import { locate } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { notActionable, withLocated } from './actionability.ts';
import { clickElement, prepareClick } from './click.ts';
import { FieldFill } from './field.ts';
import { reportField } from './field-hint.ts';
import { clickablesBesideList, isListOpen, optionsOf } from './lists.ts';
import { describeOption, nativeOption, type OptionDescription, pickOption } from './options.ts';
import { replaceText } from './text-input.ts';

export const WIDGETS = 'select, [role=combobox], [role=listbox], [aria-haspopup=listbox]';
/** A list that opens on a click does so within this time. After it, we try typing. */
const OPENING_MS = 300;

const ESCAPE: Key = { key: 'Escape', code: 'Escape', keyCode: 27, modifiers: [] };

type SelectArgs = Target & { option: string };
/** Builds the result to report if the page navigates when the option is clicked. */
type PartialResultOf = (selected: OptionDescription) => object | undefined;

function resolveWidget(element: Element): Element {
  const labelled = is(element, 'label') ? element.control : undefined;
  const inside = selectEverywhere(WIDGETS, element);
  const widget = closest(labelled ?? element, WIDGETS) ?? inside.find(isVisible);
  if (!widget) throw notActionable(element, 'wrong_kind', 'not a select, a listbox or a combobox');
  return widget;
}

/** Whether the widget shows the option as chosen, in itself or just beside it. */
function showsChoice(widget: Element, option: Element, text: string, wasTyped: boolean): boolean {
  if (isAttached(option) && matches(option, '[aria-selected=true], [aria-checked=true]')) return true;
  if (matches(widget, '[role=listbox]')) return false;
  const isStillOpen = isAttached(option) && isVisible(option);
  const value = foldSpace(rawValueOf(widget) ?? '');
  if (value && (includesIgnoringCase(value, text) || text.startsWith(value))) return !(wasTyped && isStillOpen);
  const around = [...selfAndAncestorsOf(widget)].slice(0, is(widget, 'input') ? 4 : 1);
  return !isStillOpen && around.some((holder) => foldSpace(renderedTextOf(holder)).includes(text));
}

function* clickOption(
  action: Action,
  widget: Element,
  args: SelectArgs,
  partialResult: PartialResultOf,
): Steps<OptionDescription> {
  const activity = action.beforeInput(widget, args);
  const isOpen = matches(widget, '[role=listbox]') || isListOpen(widget);
  const shownBefore = new Set(isOpen ? [] : selectEverywhere('[role=option]').filter(isVisible));
  const find = () => {
    const marked = optionsOf(widget, shownBefore);
    if (marked.length > 0) return pickOption(marked, args.option);
    // Some libraries put `role=option` only on a hidden copy for screen readers.
    const beside = clickablesBesideList(widget);
    return pickOption(beside.length > 0 ? beside : (action.baseline?.newClickables() ?? []), args.option);
  };
  if (!isOpen) yield* clickElement(action, activity, widget, prepareClick(widget));

  let wasTyped = false;
  if (isTextField(widget) && !isReadOnly(widget)) {
    const before = widget.value;
    try {
      yield* action.waitFor(find, OPENING_MS);
    } catch (unlisted) {
      if (!hasCode(unlisted, 'no_match')) throw unlisted;
      wasTyped = true;
      yield* replaceText(action, widget, args.option);
      try {
        yield* action.waitFor(find);
      } catch (error) {
        yield* replaceText(action, widget, before);
        throw hasCode(error, 'no_match') && error.details.total === 0 ? unlisted : error;
      }
    }
  }
  const { option, at } = yield* action.waitFor(() => {
    const found = find();
    return { option: found, ...prepareClick(found) };
  });
  const selected = describeOption(option);
  const takesMany = [widget, option].some((part) => closest(part, '[aria-multiselectable=true]'));
  const isChosen = takesMany && matches(option, '[aria-selected=true]');
  action.partialResult = partialResult(selected);
  if (!isChosen) yield* clickElement(action, activity, option, { at });
  yield* action.settle();

  const shown = isAttached(widget) ? widget : resolveWidget(locate(args).element);
  if (showsChoice(shown, option, selected.text, wasTyped)) return selected;
  const message = `"${selected.text}" was clicked, but ${briefDescriptionOf(shown)} does not show it as chosen.`;
  throw new ToolError('value_rejected', message, {
    actual: rawValueOf(shown) ?? foldSpace(renderedTextOf(shown)).slice(0, 200),
  }).because({ code: 'choice_not_shown', text: selected.text, elements: [factsOf(shown)] });
}

/** Chooses an option in a custom drop-down, which is any that is not a `<select>`. */
export function* choose(
  action: Action,
  widget: Element,
  args: SelectArgs,
  matched: number,
  partialResult: PartialResultOf,
) {
  try {
    return yield* clickOption(action, widget, args, partialResult);
  } catch (error) {
    // An open list would cover the page for the next call.
    if (isAttached(widget) && isListOpen(widget) && hasCode(error, 'no_match', 'not_actionable')) {
      yield* action.perform({ kind: 'keys', keys: [ESCAPE] }, widget);
      yield* action.settle();
    }
    throw error instanceof ToolError ? error.with({ matched }) : error;
  }
}

export function* select(action: Action, args: SelectArgs): Steps<object> {
  const { widget, matched, fieldFill } = yield* action.waitFor(() => {
    const located = locate(args);
    return withLocated(located, (element) => {
      const widget = resolveWidget(element);
      reportField(args, located, args.option, !is(element, 'select'));
      if (is(widget, 'select')) return { widget, fieldFill: FieldFill.prepare(located, args, { text: args.option }) };
      return { widget, ...prepareClick(widget), fieldFill: undefined };
    });
  });
  if (!fieldFill) {
    return { selected: yield* choose(action, widget, args, matched, (selected) => ({ selected, matched })), matched };
  }
  const result = { selected: describeOption(nativeOption(widget as HTMLSelectElement, args.option)), matched };
  action.partialResult = result;
  yield* fieldFill.write(action);
  yield* action.settle();
  yield* fieldFill.verify(action);
  return result;
}
