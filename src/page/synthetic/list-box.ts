import { closest, is, matches } from '../dom/nodes.ts';
import { fireInputAndChange } from './editing.ts';
import { modifierInit } from './modifiers.ts';

/** Where a range that is chosen with Shift begins. */
const anchors = new WeakMap<Element, HTMLOptionElement>();

/** What the browser does for a press on an option of a `<select>` that is shown as a list. */
export function pressOption(element: Element): void {
  if (!is(element, 'option') || matches(element, ':disabled')) return;
  const select = closest(element, 'select:enabled');
  if (!select || !is(select, 'select') || !(select.multiple || select.size > 1)) return;
  const { shiftKey, ctrlKey, metaKey } = select.multiple ? modifierInit() : {};
  const togglesOne = (ctrlKey || metaKey) && !shiftKey;
  const anchor = shiftKey ? (anchors.get(select) ?? select.selectedOptions[0] ?? element) : element;
  anchors.set(select, anchor);

  const [first, last] = [Math.min(anchor.index, element.index), Math.max(anchor.index, element.index)];
  const isInRange = (option: HTMLOptionElement) =>
    option.index >= first && option.index <= last && !matches(option, ':disabled');
  const changing = togglesOne ? [element] : [...select.options].filter((each) => each.selected !== isInRange(each));
  for (const option of changing) option.selected = togglesOne ? !option.selected : isInRange(option);
  if (changing.length > 0) fireInputAndChange(select);
}
