import { isTextField } from '../dom/fields.ts';
import { attribute, contains, findUp, matches, rootOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import { walk } from '../outline/walk.ts';

const SUGGESTS = '[role=combobox], [aria-haspopup=listbox], [aria-autocomplete=list], [aria-autocomplete=both]';

export const isTypedCombobox = (element: Element) => isTextField(element) && matches(element, SUGGESTS);

function listsNamedBy(widget: Element): Element[] {
  const ids = `${attribute(widget, 'aria-controls') ?? ''} ${attribute(widget, 'aria-owns') ?? ''}`.trim().split(/\s+/);
  return ids.flatMap((id) => rootOf(widget).getElementById(id) ?? []);
}

/** Not every library says `aria-expanded`. */
export function isListOpen(widget: Element): boolean {
  const expanded = attribute(widget, 'aria-expanded');
  return expanded === null ? listsNamedBy(widget).some(isVisible) : expanded === 'true';
}

/** The options on show: the widget's own, those of the list that it names, or any that came since it opened. */
export function optionsOf(widget: Element, shownBefore: Set<Element>): Element[] {
  const lists = [widget, ...listsNamedBy(widget)];
  const own = lists.flatMap((list) => selectEverywhere('[role=option]', list)).filter(isVisible);
  if (own.length > 0) return own;
  return selectEverywhere('[role=option]').filter((option) => !shownBefore.has(option) && isVisible(option));
}

/** What can be pressed in the pop-up that holds the widget's list, where the list itself is only for screen readers. */
export function clickablesBesideList(widget: Element): Element[] {
  const popups = listsNamedBy(widget).flatMap((list) => findUp(list, isVisible) ?? []);
  const lines = walk(popups.filter((popup) => !contains(popup, widget)));
  return lines.filter((line) => line.role === 'clickable' && line.name).map((line) => line.element);
}
