import { parseSelector } from '../../core/selectors.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { nameOf } from '../dom/names.ts';
import { is } from '../dom/nodes.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import type { Target, TargetHint } from '../protocol.ts';
import { extras } from '../result-extras.ts';
import { hitsOf } from '../selectors/engines.ts';
import type { Located } from '../selectors/locate.ts';
import { nativeOption, type OptionsBy } from './options.ts';

/** Returns nothing for a label or a wrapper, and for a date that is entered in parts. */
function hintedKindOf(element: Element, value: string, by?: OptionsBy): TargetHint['field'] {
  if (is(element, 'select')) {
    const literal = [...element.options].find((option) =>
      by ? option[by] === value : option.value === value || option.label === value,
    );
    return literal === nativeOption(element, value, by) ? 'select' : 'dropdown';
  }
  const kind = surfaceOf(element) ? undefined : fieldKindOf(element);
  if (kind === 'toggle') return 'checkbox';
  return kind === 'text' || kind === 'picker' || kind === 'editor' ? 'text' : undefined;
}

/** Playwright's `getByLabel` also matches part of a label, so "Password" would find "Confirm password" too. */
function sharesItsLabel(element: Element, selector: string): boolean {
  if (!parseSelector(selector).some(({ engine }) => engine === 'label' || engine === 'ref')) return false;
  const value = nameOf(element).replace(/[\s*:]+$/, '');
  return value !== '' && hitsOf({ engine: 'label', value, isQuoted: false }, document).length > 1;
}

/** Tells the host what kind of field is about to get `value`, so that a saved flow can keep that. */
export function reportField(
  { selector, by }: Target & { by?: OptionsBy },
  { element, matched }: Located,
  value: string | string[],
  isCustom: boolean,
) {
  const kinds = isCustom ? ['dropdown' as const] : [value].flat().map((each) => hintedKindOf(element, each, by));
  const field = kinds.includes('dropdown') ? 'dropdown' : kinds[0];
  const unique = matched === 1 && !sharesItsLabel(element, selector);
  extras.fieldHints = { ...extras.fieldHints, [selector]: { field, unique } };
}
