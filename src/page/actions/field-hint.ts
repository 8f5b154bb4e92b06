import { fieldKindOf } from '../dom/fields.ts';
import { is } from '../dom/nodes.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import type { ListInput, Target, TargetHint, TextEntry } from '../protocol.ts';
import { addHint } from '../result-extras.ts';
import { sightingOf } from '../selectors/hints.ts';
import type { Action } from './action.ts';
import { nativeOption, type OptionsBy } from './options.ts';

type FieldTarget = Target & { by?: OptionsBy; entry?: TextEntry };

/** Returns nothing for a date that is entered in parts, and for an editor that draws its own text. */
function hintedKindOf(element: Element): TargetHint['field'] {
  if (is(element, 'select')) return 'select';
  const kind = surfaceOf(element) ? undefined : fieldKindOf(element);
  if (kind === 'toggle') return 'checkbox';
  return kind === 'text' || kind === 'picker' || kind === 'editor' ? 'text' : undefined;
}

/** The values of the options, unless Playwright would pick the same ones by the names as they are. */
function valuesToChoose(select: HTMLSelectElement, names: string[], by?: OptionsBy): string[] | undefined {
  const literalOption = (name: string) =>
    [...select.options].find((option) => (by ? option[by] === name : option.value === name || option.label === name));
  const options = names.map((name) => nativeOption(select, name, by));
  const isLiteral = names.every((name, index) => literalOption(name) === options[index]);
  return isLiteral ? undefined : options.map(({ value }) => value);
}

/** Tells the host what kind of field is about to get a value or these options, so that a saved flow can keep that. */
export function reportField({ selector, by, entry }: FieldTarget, field: Element, names: string[], isCustom: boolean) {
  const values = is(field, 'select') && !entry?.secrets ? valuesToChoose(field, names, by) : undefined;
  addHint(selector, { field: isCustom ? 'dropdown' : hintedKindOf(field), choices: values && [{ names, values }] });
}

export function clickOn(option: Element, keepsOthers: boolean): ListInput | undefined {
  const on = sightingOf(option);
  return on && { kind: keepsOthers ? 'toggle' : 'click', on };
}

/** Tells the host of more input that goes into a choice, which an exported test can then repeat. */
export function reportListInput(
  action: Action,
  { selector, entry, option, options }: FieldTarget & { option?: string; options?: string[] },
  ...added: (ListInput | undefined)[]
): void {
  if (entry?.secrets) return;
  const all = [...(action.listInputs.get(selector) ?? []), ...added];
  action.listInputs.set(selector, all);
  const inputs = all.filter((input) => input !== undefined);
  addHint(selector, { choices: inputs.length === all.length ? [{ names: options ?? [option ?? ''], inputs }] : [] });
}
