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

/** Not every library sets `aria-expanded`. */
export function isListOpen(widget: Element): boolean {
  const expanded = attribute(widget, 'aria-expanded');
  return expanded === null ? listsNamedBy(widget).some(isVisible) : expanded === 'true';
}

/** The visible options: those in the widget or the list that it names, or else any that appeared since it opened. */
export function optionsOf(widget: Element, shownBefore: Set<Element>): Element[] {
  const lists = [widget, ...listsNamedBy(widget)];
  const own = lists.flatMap((list) => selectEverywhere('[role=option]', list)).filter(isVisible);
  if (own.length > 0) return own;
  return selectEverywhere('[role=option]').filter((option) => !shownBefore.has(option) && isVisible(option));
}

/** The clickable elements in the widget's pop-up, for libraries whose listbox is a hidden copy for screen readers. */
export function clickablesBesideList(widget: Element): Element[] {
  const popups = listsNamedBy(widget).flatMap((list) => findUp(list, isVisible) ?? []);
  const lines = walk(popups.filter((popup) => !contains(popup, widget)));
  return lines.filter((line) => line.role === 'clickable' && line.name).map((line) => line.element);
}
