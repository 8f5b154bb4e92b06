import { ToolError } from '../../core/errors.ts';
import { abbreviate, foldSpace } from '../../core/text.ts';
import { disabledReasonOf } from '../dom/fields.ts';
import { nameOf } from '../dom/names.ts';
import { attribute, is, matches, renderedTextOf } from '../dom/nodes.ts';

const MAX_LISTED = 25;

export interface OptionDescription {
  value: string;
  text: string;
}

export function describeOption(option: Element): OptionDescription {
  if (is(option, 'option')) return { value: option.value, text: foldSpace(option.label) };
  const text = nameOf(option) || foldSpace(renderedTextOf(option));
  return { value: attribute(option, 'data-value') ?? attribute(option, 'value') ?? text, text };
}

/** By value, else by label, else by label in any case. */
export function pickOption<Option extends Element>(options: Option[], wanted: string): Option {
  const label = foldSpace(wanted);
  const described = options.map((option) => ({ option, ...describeOption(option) }));
  const found = (
    described.find(({ value }) => value === wanted) ??
    described.find(({ text }) => text === label) ??
    described.find(({ text }) => text.toLowerCase() === label.toLowerCase())
  )?.option;
  if (!found) {
    throw new ToolError('no_match', `No option has the value or label "${abbreviate(wanted, 80)}". See available.`, {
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

export function nativeOption(select: HTMLSelectElement, wanted: string): HTMLOptionElement {
  return pickOption([...select.options], wanted);
}
