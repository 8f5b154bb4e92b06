import { hasCode, ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { foldSpace, includesIgnoringCase } from '../../core/text.ts';
import { isReadOnly, isTextField, rawValueOf } from '../dom/fields.ts';
import { factsOf, mention } from '../dom/names.ts';
import { closest, is, isLive, lineageOf, matches, renderedTextOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import type { Target } from '../protocol.ts';
import { locate } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { notActionable, withLocated } from './aim.ts';
import { aimToClick, clickElement } from './click.ts';
import { replaceText } from './entry.ts';
import { Filling } from './field.ts';
import { clickablesBesideList, isListOpen, optionsOf } from './lists.ts';
import { describeOption, nativeOption, type OptionDescription, pickOption } from './options.ts';

export const WIDGETS = 'select, [role=combobox], [role=listbox], [aria-haspopup=listbox]';
/** A list that is going to open by a click does so within this time; after it, typing is tried. */
const OPENING_MS = 300;

const ESCAPE: Key = { key: 'Escape', code: 'Escape', keyCode: 27, modifiers: [] };

type SelectArgs = Target & { option: string };
/** What can be reported if the page leaves as the option is clicked. */
type SoFar = (selected: OptionDescription) => object | undefined;

function widgetMeantBy(element: Element): Element {
  const labelled = is(element, 'label') ? element.control : undefined;
  const inside = selectEverywhere(WIDGETS, element);
  const widget = closest(labelled ?? element, WIDGETS) ?? inside.find(isVisible);
  if (!widget) throw notActionable(element, 'wrong_kind', 'not a select, a listbox or a combobox');
  return widget;
}

/** Whether the widget shows the option as chosen, in itself or just beside it. */
function showsChoice(widget: Element, option: Element, text: string, wasTyped: boolean): boolean {
  if (isLive(option) && matches(option, '[aria-selected=true], [aria-checked=true]')) return true;
  if (matches(widget, '[role=listbox]')) return false;
  const isStillOpen = isLive(option) && isVisible(option);
  const value = foldSpace(rawValueOf(widget) ?? '');
  if (value && (includesIgnoringCase(value, text) || text.startsWith(value))) return !(wasTyped && isStillOpen);
  const around = [...lineageOf(widget)].slice(0, is(widget, 'input') ? 4 : 1);
  return !isStillOpen && around.some((holder) => foldSpace(renderedTextOf(holder)).includes(text));
}

function* clickOption(action: Action, widget: Element, args: SelectArgs, soFar: SoFar): Steps<OptionDescription> {
  const activity = action.touch(widget, args);
  const isOpen = matches(widget, '[role=listbox]') || isListOpen(widget);
  const shownBefore = new Set(isOpen ? [] : selectEverywhere('[role=option]').filter(isVisible));
  const find = () => {
    const marked = optionsOf(widget, shownBefore);
    if (marked.length > 0) return pickOption(marked, args.option);
    // Some lists give their role only to a hidden twin that is there for screen readers.
    const beside = clickablesBesideList(widget);
    return pickOption(beside.length > 0 ? beside : (action.baseline?.newClickables() ?? []), args.option);
  };
  if (!isOpen) yield* clickElement(action, activity, widget, aimToClick(widget));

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
    return { option: found, ...aimToClick(found) };
  });
  const selected = describeOption(option);
  const takesMany = [widget, option].some((part) => closest(part, '[aria-multiselectable=true]'));
  const isChosen = takesMany && matches(option, '[aria-selected=true]');
  action.soFar = soFar(selected);
  if (!isChosen) yield* clickElement(action, activity, option, { at });
  yield* action.settle();

  const shown = isLive(widget) ? widget : widgetMeantBy(locate(args).element);
  if (showsChoice(shown, option, selected.text, wasTyped)) return selected;
  const message = `"${selected.text}" was clicked, but ${mention(shown)} does not show it as chosen.`;
  throw new ToolError('value_rejected', message, {
    actual: rawValueOf(shown) ?? foldSpace(renderedTextOf(shown)).slice(0, 200),
  }).because({ code: 'choice_not_shown', text: selected.text, elements: [factsOf(shown)] });
}

/** Chooses in a list that the page draws itself. */
export function* choose(action: Action, widget: Element, args: SelectArgs, matched: number, soFar: SoFar) {
  try {
    return yield* clickOption(action, widget, args, soFar);
  } catch (error) {
    // An open list would cover the page for the next call.
    if (isLive(widget) && isListOpen(widget) && hasCode(error, 'no_match', 'not_actionable')) {
      yield* action.perform({ kind: 'keys', keys: [ESCAPE] }, widget);
      yield* action.settle();
    }
    throw error instanceof ToolError ? error.with({ matched }) : error;
  }
}

export function* select(action: Action, args: SelectArgs): Steps<object> {
  const { widget, matched, filling } = yield* action.waitFor(() => {
    const located = locate(args);
    return withLocated(located, (element) => {
      const widget = widgetMeantBy(element);
      if (is(widget, 'select')) return { widget, filling: Filling.prepare(located, args, { text: args.option }) };
      return { widget, ...aimToClick(widget), filling: undefined };
    });
  });
  if (!filling) {
    return { selected: yield* choose(action, widget, args, matched, (selected) => ({ selected, matched })), matched };
  }
  const result = { selected: describeOption(nativeOption(widget as HTMLSelectElement, args.option)), matched };
  action.soFar = result;
  yield* filling.write(action);
  yield* action.settle();
  yield* filling.verify(action);
  return result;
}
