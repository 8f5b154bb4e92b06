import { excerpt } from '../../core/excerpt.ts';
import { MASK } from '../../core/text.ts';
import { mayDrawInPart } from './editors.ts';
import {
  checkedStateOf,
  disabledReasonOf,
  fieldKindOf,
  isSensitive,
  maskedValueOf,
  maskIfSensitive,
} from './fields.ts';
import { topRectOf } from './geometry.ts';
import { nameOf } from './names.ts';
import { attributesOf, is, tagOf, textContentOf } from './nodes.ts';
import { withoutPasswords } from './passwords.ts';
import { isControl, isEditorRoot } from './roles.ts';
import { surfaceOf } from './surfaces.ts';
import { reportedTextOf } from './text.ts';
import { isVisible } from './visibility.ts';

const MAX_VALUE_CHARS = 2_000;

export function roundedBoxOf(element: Element) {
  const { x, y, width, height } = topRectOf(element);
  return { x: Math.round(x), y: Math.round(y), w: Math.round(width), h: Math.round(height) };
}

/** How a result describes an element. A long value is cut; `execute_javascript` can read the whole of it. */
export function describe(element: Element, verbose = false, wholeValue?: string) {
  const isMasked = isSensitive(element);
  const value = wholeValue === undefined ? maskedValueOf(element) : maskIfSensitive(element, wholeValue);
  const isPart = wholeValue === undefined && isEditorRoot(element) && mayDrawInPart(element);
  const attributes = [...attributesOf(element)]
    .filter(({ name }) => name !== 'style')
    .map(({ name, value: text }) => [
      name,
      isMasked && name === 'value' ? MASK : excerpt(withoutPasswords(text), verbose ? 200 : 120),
    ]);
  const isNamedByUnseenText = () => isControl(element) && !fieldKindOf(element) && textContentOf(element).trim();
  const text =
    (!isMasked && reportedTextOf(element, 400).trim()) || (isNamedByUnseenText() && nameOf(element)) || value;
  return {
    tag: tagOf(element),
    text: text ? excerpt(text, verbose ? 400 : 200, '') : null,
    value: value === null ? null : excerpt(value, MAX_VALUE_CHARS, ''),
    href: is(element, 'a') && typeof element.href === 'string' && element.href ? element.href : null,
    visible: isVisible(surfaceOf(element) ?? element),
    disabled: disabledReasonOf(element) !== undefined,
    checked: checkedStateOf(element),
    attrs: Object.fromEntries(attributes) as Record<string, string>,
    rect: verbose ? roundedBoxOf(element) : undefined,
    truncated: isPart || (value !== null && value.length > MAX_VALUE_CHARS) ? true : undefined,
  };
}
