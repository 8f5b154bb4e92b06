import { excerpt } from '../../core/excerpt.ts';
import { foldSpace, MASK } from '../../core/text.ts';
import { copiedTextOf, drawnTextOf } from './editors.ts';
import { attribute, closest, findUp, is, matches, selectAll, textContentOf } from './nodes.ts';
import { holdsPassword, withoutPasswords } from './passwords.ts';
import { isEditorRoot, roleOf, TOGGLE_ROLES } from './roles.ts';
import { surfaceOf } from './surfaces.ts';

export type TextField = HTMLInputElement | HTMLTextAreaElement;

const MAX_REPORTED_CHARS = 2_000;
const TYPED_INPUTS = /^(?:text|search|url|tel|email|password|number)$/;
const PICKED_INPUTS = /^(?:date|time|datetime-local|month|week|color|range)$/;

/** How a field takes a value. */
export type FieldKind = 'text' | 'picker' | 'editor' | 'select' | 'toggle' | 'segments';

/** The separately edited parts of a date or time field, such as its day, month and year. */
export function segmentsOf(element: Element): Element[] {
  return attribute(element, 'role') === 'group' ? selectAll(element, '[role=spinbutton][contenteditable]') : [];
}

export function fieldKindOf(element: Element): FieldKind | undefined {
  if (segmentsOf(element).length > 1) return 'segments';
  if (TOGGLE_ROLES.has(roleOf(element) ?? '')) return 'toggle';
  if (is(element, 'select')) return 'select';
  if (is(element, 'textarea')) return surfaceOf(element) ? 'editor' : 'text';
  if (!is(element, 'input')) return isEditorRoot(element) ? 'editor' : undefined;
  if (TYPED_INPUTS.test(element.type)) return 'text';
  return PICKED_INPUTS.test(element.type) ? 'picker' : undefined;
}

export function isTextField(element: Element): element is TextField {
  return (is(element, 'input') || is(element, 'textarea')) && fieldKindOf(element) === 'text';
}

const sensitive = new WeakSet<Element>();

export function markSensitive(element: Element): void {
  sensitive.add(element);
}

/** Whether the field holds a password or a secret. It stays sensitive when "show password" changes its type. */
export function isSensitive(element: Element): boolean {
  if ((is(element, 'input') || is(element, 'textarea')) && holdsPassword(element)) sensitive.add(element);
  return sensitive.has(element);
}

export function checkedStateOf(element: Element): boolean | null {
  if (is(element, 'input') && /^(?:checkbox|radio)$/.test(element.type)) return element.checked;
  const state = attribute(element, 'aria-checked');
  return state === null ? null : state === 'true';
}

/** The unmasked value, for comparisons only. Results must use `maskedValueOf`. */
export function rawValueOf(element: Element): string | null {
  const copied = copiedTextOf(element);
  if (copied !== undefined) return copied;
  // The field of a surface holds only scraps of its text.
  if (surfaceOf(element)) return null;
  if (isEditorRoot(element)) return drawnTextOf(element);
  const [first, ...others] = segmentsOf(element);
  const row = first && findUp(first, (holder) => others.every((other) => holder.contains(other)));
  if (row) return foldSpace(textContentOf(row).replace(/\p{Cf}/gu, ''));
  if (matches(element, 'input, textarea, select, option, button, output, progress, meter')) {
    return String((element as HTMLInputElement).value);
  }
  return attribute(element, 'aria-valuetext') ?? attribute(element, 'aria-valuenow');
}

export function maskIfSensitive(element: Element, value: string): string {
  return value && isSensitive(element) ? MASK : withoutPasswords(value);
}

/** What a result says that a field holds. */
export function reportedValueOf(element: Element, value: string): string {
  return excerpt(maskIfSensitive(element, value), MAX_REPORTED_CHARS);
}

export function maskedValueOf(element: Element): string | null {
  const value = rawValueOf(element);
  return value === null ? null : maskIfSensitive(element, value);
}

/** Why the element is disabled, or undefined if it is enabled. */
export function disabledReasonOf(element: Element) {
  const control = closest(element, 'button, input, select, textarea, option');
  if (control && matches(control, ':disabled')) {
    return attribute(control, 'disabled') === null && !is(control, 'option') ? 'disabled_by_fieldset' : 'disabled';
  }
  const blocker = closest(element, '[aria-disabled=true], [inert]');
  if (!blocker) return undefined;
  return attribute(blocker, 'inert') === null ? 'disabled_by_aria' : 'disabled_by_inert';
}

/** The decimal mark of the language that the page declares for the element. */
export function decimalMarkOf(element: Element): string {
  const holder = closest(element, '[lang]');
  try {
    return (0.5).toLocaleString((holder && attribute(holder, 'lang')) || 'en').includes(',') ? ',' : '.';
  } catch {
    // The attribute names no language.
    return '.';
  }
}

export function isReadOnly(element: Element): boolean {
  return matches(element, 'input[readonly], textarea[readonly], [aria-readonly=true]');
}
