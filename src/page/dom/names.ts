import { computeAccessibleName } from 'dom-accessibility-api';
import { foldSpace } from '../../core/text.ts';
import { memoized } from './cache.ts';
import { isSensitive } from './fields.ts';
import {
  attribute,
  bodyOf,
  firstElementIn,
  flatChildrenOf,
  isElement,
  isLaidOut,
  isText,
  matches,
  parentOf,
  type Root,
  rootOf,
  selectAll,
  shadowOf,
  tagOf,
  textContentOf,
} from './nodes.ts';
import { withoutPasswords } from './passwords.ts';
import { FIELD_ROLES, roleOf } from './roles.ts';
import { surfaceOf } from './surfaces.ts';
import { isVisible, layoutOf, styleOf } from './visibility.ts';

const NAMED_BY_CONTENT = /^(?:button|link|heading|option|tab|menuitem|cell|columnheader|treeitem)$/;

const PLAIN_PART =
  ':is(span, div, p, b, i, em, strong, code, time, h1, h2, h3, h4):not([role], [title], [hidden], [aria-hidden], [aria-label], [aria-labelledby], [aria-owns])';
const MAX_PLAIN_DEPTH = 4;
export const ARIA_LABELLED = '[aria-label], [aria-labelledby]';

const labelsByControl = memoized((root: Root) => {
  const index = new Map<Element, HTMLLabelElement[]>();
  for (const label of selectAll<HTMLLabelElement>(root, 'label')) {
    if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
  }
  return index;
});

/** `element.labels` searches the whole document each time, which is quadratic over a long table. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  return labelsByControl(rootOf(element)).get(element) ?? [];
}

/** A name for an element whose role gives it none. */
export function labelOrTitleOf(element: Element): string {
  return foldSpace(attribute(element, 'aria-label') ?? attribute(element, 'title') ?? '');
}

function isOftenRestyled(element: Element): boolean {
  return tagOf(element) === 'input' && /^(?:checkbox|radio|file)$/.test((element as HTMLInputElement).type);
}

/** Custom sliders and comboboxes are drawn around an input that is kept transparent or clipped. */
function isInsideCustomWidget(element: Element): boolean {
  if (tagOf(element) !== 'input' || !isLaidOut(element)) return false;
  const isTransparent = isOftenRestyled(element) && styleOf(element).opacity === '0';
  return isTransparent || /^(?:slider|combobox)$/.test(roleOf(element) ?? '');
}

/** The label, wrapper or surface that a user sees and clicks in place of an input that CSS hides. */
export function visibleProxyOf(element: Element): Element | undefined {
  const label = isOftenRestyled(element) ? labelsOf(element).find(isVisible) : surfaceOf(element);
  if (label || !isInsideCustomWidget(element) || isVisible(element)) return label;
  const wrapper = parentOf(element);
  return wrapper && wrapper !== bodyOf(document) && isVisible(wrapper) ? wrapper : undefined;
}

/** Whether the element or its visible proxy can be seen. */
export function isShown(element: Element): boolean {
  return isVisible(element) || visibleProxyOf(element) !== undefined;
}

const HIDDEN_STYLE = { getPropertyValue: () => 'none' } as unknown as CSSStyleDeclaration;

function computeName(element: Element): string {
  // Gives the library our faster `labels`. The page cannot see a property that is set in the isolated world.
  Object.defineProperty(element, 'labels', { value: labelsOf(element), configurable: true });
  try {
    return computeAccessibleName(element, {
      computedStyleSupportsPseudoElements: false,
      hidden: !isLaidOut(element),
      // The value of a field inside a label becomes part of the name, so a password field is treated as hidden.
      getComputedStyle: (node) => (node !== element && isSensitive(node) ? HIDDEN_STYLE : styleOf(node)),
    });
  } catch {
    // The computation recurses and trusts DOM properties, so a very deep or clobbered tree can defeat it.
    return textContentOf(element);
  } finally {
    Reflect.deleteProperty(element, 'labels');
  }
}

/** The text of an element whose parts are all displayed, and give nothing but their text. */
function plainTextOf(element: Element, depth = 0): string | undefined {
  if (shadowOf(element) || depth > MAX_PLAIN_DEPTH) return undefined;
  if (!firstElementIn(element)) return textContentOf(element);
  let text = '';
  for (const child of flatChildrenOf(element)) {
    if (isText(child)) text += child.data;
    if (!isElement(child)) continue;
    const { display } = layoutOf(child);
    const isPlain = matches(child, PLAIN_PART) && display !== 'none' && styleOf(child).visibility === 'visible';
    const part = isPlain ? plainTextOf(child, depth + 1)?.trim() : undefined;
    if (part === undefined) return undefined;
    text += display === 'inline' ? part : ` ${part} `;
  }
  return text;
}

/** A fast path for names that do not need the full computation. */
function plainNameOf(element: Element, role: string): string | undefined {
  if (attribute(element, 'aria-labelledby') !== null) return undefined;
  const label = attribute(element, 'aria-label')?.trim();
  if (label) return label;
  if (!NAMED_BY_CONTENT.test(role) || labelsOf(element).length > 0) return undefined;
  return plainTextOf(element)?.trim() || undefined;
}

export const nameOf = memoized((element: Element): string => {
  const role = roleOf(element) ?? '';
  const name = foldSpace(withoutPasswords(plainNameOf(element, role) ?? computeName(element)));
  if (name || !FIELD_ROLES.has(role)) return name;
  return foldSpace(attribute(element, 'placeholder') ?? attribute(element, 'aria-placeholder') ?? '');
});
