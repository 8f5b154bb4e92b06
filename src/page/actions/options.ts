import { ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { disabledReasonOf, isTextField } from '../dom/fields.ts';
import { nameOf } from '../dom/names.ts';
import { attribute, contains, findUp, is, matches, renderedTextOf, rootOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import { clickablesIn } from '../outline/lines.ts';
import { walk } from '../outline/walk.ts';
import type { Baseline } from './changes.ts';

const MAX_LISTED = 25;
const ITEM_ROLES = /^(?:link|button|menuitem\w*)$/;
const HAS_SUGGESTIONS = '[role=combobox], [aria-haspopup=listbox], [aria-autocomplete=list], [aria-autocomplete=both]';

export const isTypedCombobox = (element: Element) => isTextField(element) && matches(element, HAS_SUGGESTIONS);

function listsNamedBy(widget: Element): Element[] {
  const ids = `${attribute(widget, 'aria-controls') ?? ''} ${attribute(widget, 'aria-owns') ?? ''}`.trim().split(/\s+/);
  return ids.flatMap((id) => rootOf(widget).getElementById(id) ?? []);
}

/** Not every library sets `aria-expanded`. */
export function isListOpen(widget: Element): boolean {
  const expanded = attribute(widget, 'aria-expanded');
  return expanded === null ? listsNamedBy(widget).some(isVisible) : expanded === 'true';
}

/** The visible options: those in the widget or the list that it names, or else any that appeared since it opened. */
function markedOptionsOf(widget: Element, shownBefore: Set<Element>): Element[] {
  const lists = [widget, ...listsNamedBy(widget)];
  const own = lists.flatMap((list) => selectEverywhere('[role=option]', list)).filter(isVisible);
  if (own.length > 0) return own;
  return selectEverywhere('[role=option]').filter((option) => !shownBefore.has(option) && isVisible(option));
}

/** Some libraries put `role=option` only on a hidden copy for screen readers, so what is clickable counts too. */
export function optionsOf(widget: Element, shownBefore: Set<Element>, baseline?: Baseline): Element[] {
  const marked = markedOptionsOf(widget, shownBefore);
  if (marked.length > 0) return marked;
  const popups = listsNamedBy(widget).flatMap((list) => findUp(list, isVisible) ?? []);
  const lines = walk(popups.filter((popup) => !contains(popup, widget)));
  const clickables = clickablesIn(lines);
  if (clickables.length > 0) return clickables;
  const items = lines.filter(({ role, name }) => name && ITEM_ROLES.test(role ?? '')).map(({ element }) => element);
  return items.length > 0 ? items : (baseline?.newClickables() ?? []);
}

export type OptionDescription = { value: string; text: string };

export function describeOption(option: Element): OptionDescription {
  if (is(option, 'option')) return { value: option.value, text: foldSpace(option.label) };
  const text = nameOf(option) || foldSpace(renderedTextOf(option));
  return { value: attribute(option, 'data-value') ?? attribute(option, 'value') ?? text, text };
}

/** What an option's name is compared with. Without it, a value wins over a label. */
export type OptionsBy = 'label' | 'value';

/** The only option whose first line reads so. What follows that line describes the option. */
function onlyOneHeaded<Described extends { option: Element }>(options: Described[], label: string) {
  const headingOf = (option: Element) => foldSpace(renderedTextOf(option).trim().split('\n')[0] ?? '');
  const headed = options.filter(({ option }) => headingOf(option).toLowerCase() === label.toLowerCase());
  return headed.length === 1 ? headed[0] : undefined;
}

function candidatesAmong<Option extends Element>(options: Option[], wanted: string) {
  const label = foldSpace(wanted);
  const described = options.map((option) => ({ option, ...describeOption(option) }));
  return {
    value: described.find(({ value }) => value === wanted),
    label:
      described.find(({ text }) => text === label) ??
      described.find(({ text }) => text.toLowerCase() === label.toLowerCase()) ??
      onlyOneHeaded(
        described.filter(({ option }) => !is(option, 'option')),
        label,
      ),
  };
}

/** Names both options if `wanted` is the value of one and the label of another. */
export function clashNote(options: Element[], wanted: string, by?: OptionsBy): string | undefined {
  const { value, label } = candidatesAmong(options, wanted);
  if (by || !value || !label || value.text === label.text) return undefined;
  const describe = (option: OptionDescription) =>
    `"${excerpt(option.text, 80)}" (value "${excerpt(option.value, 80)}")`;
  return `Two options match. ${describe(value)} was chosen; for ${describe(label)}, call select_option with by: "label".`;
}

export function pickOption<Option extends Element>(options: Option[], wanted: string, by?: OptionsBy): Option {
  const candidates = candidatesAmong(options, wanted);
  const found = (by ? candidates[by] : (candidates.value ?? candidates.label))?.option;
  if (!found) {
    const message = `No option has the ${by ?? 'value or label'} "${excerpt(wanted, 80)}". See available.`;
    throw new ToolError('no_match', message, {
      available: options.slice(0, MAX_LISTED).map(describeOption),
      total: options.length,
    });
  }
  if (disabledReasonOf(found) || matches(found, 'optgroup:disabled > *')) {
    const { text } = describeOption(found);
    throw new ToolError('not_actionable', `The option "${text}" is disabled.`).because({
      code: 'option_disabled',
      text,
    });
  }
  return found;
}

export function nativeOption(select: HTMLSelectElement, wanted: string, by?: OptionsBy): HTMLOptionElement {
  return pickOption([...select.options], wanted, by);
}
