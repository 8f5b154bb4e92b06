import { fireInputAndChange } from '../synthetic/editing.ts';
import { focus } from '../synthetic/focus.ts';
import { compareExactly } from './compare-values.ts';
import { nativeOption } from './options.ts';
import type { Writer } from './writers.ts';

/** One line for each option: its value, with its position where an earlier option has that value too. */
function keysOf(select: HTMLSelectElement): string[] {
  const seen = new Set<string>();
  return [...select.options].map(({ value }, index) => {
    const key = seen.has(value) ? `${value} (option ${index + 1})` : value;
    seen.add(value);
    return key.replaceAll('\n', ' ');
  });
}

export function keysOfOptions(select: HTMLSelectElement, options: Iterable<HTMLOptionElement>): string {
  const keys = keysOf(select);
  return [...options].map(({ index }) => keys[index]).join('\n');
}

/** A select's `value` tells neither which of two equal options is chosen, nor of any chosen one but the first. */
export const selectWriter: Writer = {
  normalise: (select: HTMLSelectElement, text, by) => keysOfOptions(select, [nativeOption(select, text, by)]),
  read: (select: HTMLSelectElement) => keysOfOptions(select, select.selectedOptions),
  compare: compareExactly,
  write(action, select: HTMLSelectElement, value) {
    return action.simulate(() => {
      focus(select);
      const wanted = value.split('\n');
      const chosen = keysOf(select).flatMap((key, index) => (wanted.includes(key) && select.options[index]) || []);
      select.selectedIndex = -1;
      for (const option of chosen) option.selected = true;
      fireInputAndChange(select);
    });
  },
};
