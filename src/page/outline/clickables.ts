import { foldSpace } from '../../core/text.ts';
import { memoized } from '../dom/cache.ts';
import { centerOf, isInside } from '../dom/geometry.ts';
import { hasWording, iconOf, tooltipOf } from '../dom/icons.ts';
import {
  attribute,
  contains,
  hasAttributes,
  is,
  matches,
  parentOf,
  type Root,
  rectOf,
  rootOf,
  selectAll,
  shadowOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { visibleTextOf } from '../dom/text.ts';
import { isVisible, layoutOf, styleOf } from '../dom/visibility.ts';
import type { Line } from './lines.ts';

const MAX_ICON_PX = 48;
const CONTROLS = 'input, button, select, a[href], [role=button], [onclick]';
const NATIVE_CONTROLS = 'input, button, select, a[href]';
const ROW_LIKE_CONTROLS = /^(?:button|option|tab|treeitem)$/;
const DRAG_CURSORS = new Set(['move', 'grab', 'all-scroll', 'crosshair']);
const DECORATIVE_ICON = /chevron|caret|angle|arrow|spinner/;

/** What an element inherits from the controls around it. */
export interface Surroundings {
  /** The nearest container line, which may not have been written yet. */
  parent?: Line;
  /** Inside a control or a clickable, whose pointer cursor is inherited. */
  isPointer: boolean;
  /** The card or row that this is in, if that is clickable and may hold controls of its own. */
  card?: Element;
}

function onlyWrapsControl(element: Element): boolean {
  return selectAll(element, NATIVE_CONTROLS).length === 1 && !foldSpace(textContentOf(element));
}

/** A component such as `<ui-button>`, which draws a native control around all that it is given. */
function drawsOneControl(element: Element): boolean {
  const shadow = shadowOf(element);
  if (!shadow) return false;
  const [control, another] = selectAll(shadow, NATIVE_CONTROLS);
  if (!control || another || !selectAll(shadow, 'slot').every((slot) => contains(control, slot))) return false;
  return hasMiddleOf(control, element);
}

function hasMiddleOf(element: Element, outer: Element): boolean {
  return isInside(centerOf(rectOf(outer)), rectOf(element));
}

function isAllThatShowsIn(element: Element, outer: Element): boolean {
  if (hasWording(textContentOf(outer))) return false;
  return selectAll(outer, '*').every((part) => contains(part, element) || contains(element, part) || !isVisible(part));
}

function hasClickAttribute(element: Element): boolean {
  if (!hasAttributes(element)) return false;
  const tabIndex = Number(attribute(element, 'tabindex') ?? -1);
  return attribute(element, 'onclick') !== null || attribute(element, 'draggable') === 'true' || tabIndex >= 0;
}

/** Such as the line between two groups in a menu, which is built like the items around it. */
function isDecoration(element: Element): boolean {
  return matches(element, '[role=presentation], [role=none]') && !hasWording(textContentOf(element));
}

/** Notes in `around` that the element has a pointer cursor, which its children then inherit. */
export function looksClickable(element: Element, style: CSSStyleDeclaration, around: Surroundings): boolean {
  if (around.isPointer || style.cursor !== 'pointer') {
    return hasClickAttribute(element) && !drawsOneControl(element) && !isDecoration(element);
  }
  around.isPointer = true;
  const outer = around.parent?.isActionable ? around.parent.element : undefined;
  if (outer && hasMiddleOf(element, outer) && isAllThatShowsIn(element, outer)) return false;
  return !onlyWrapsControl(element) && !drawsOneControl(element);
}

/** Whether the element itself has a cursor that invites a drag. A crosshair does so only on a handle, such as a port. */
export function isDraggable(element: Element, { cursor }: CSSStyleDeclaration): boolean {
  if (!DRAG_CURSORS.has(cursor) || styleOf(parentOf(element) ?? element).cursor === cursor) return false;
  return cursor !== 'crosshair' || isIconSized(element);
}

/** Whether a control is more like a row than like a button, so that it may have controls of its own. */
export function mayHoldControls(element: Element, role: string): boolean {
  if (role === 'link') return layoutOf(element).display !== 'inline';
  return ROW_LIKE_CONTROLS.test(role) && !is(element, 'button') && !is(element, 'summary');
}

function pointerSelectorsIn(rules: CSSRuleList): string[] {
  return [...rules].flatMap((rule) => {
    const { selectorText, style, cssRules } = rule as CSSStyleRule;
    if (!selectorText) return cssRules ? pointerSelectorsIn(cssRules) : [];
    // A rule for everything in a box says no more than inheritance does.
    return style.cursor === 'pointer' && !/\*(?:,|$)/.test(selectorText) ? selectorText.replaceAll(':hover', '') : [];
  });
}

const scannedSheets = new WeakMap<CSSStyleSheet, { ruleCount: number; selectors: string[] }>();

function pointerSelectorsOf(sheet: CSSStyleSheet): string[] {
  try {
    const ruleCount = sheet.cssRules.length;
    const known = scannedSheets.get(sheet);
    const selectors = known?.ruleCount === ruleCount ? known.selectors : pointerSelectorsIn(sheet.cssRules);
    scannedSheets.set(sheet, { ruleCount, selectors });
    return selectors;
  } catch {
    // The rules of a cross-origin sheet cannot be read.
    return [];
  }
}

/** Matches what is given a pointer cursor itself. A computed style does not tell that from inheriting one. */
const ownPointerSelector = memoized((root: Root) => {
  const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(pointerSelectorsOf);
  return `:is(${['[style*="cursor"][style*="pointer"]', ...selectors].join()})`;
});

function isIconSized(element: Element): boolean {
  const { width, height } = rectOf(element);
  return width <= MAX_ICON_PX && height <= MAX_ICON_PX;
}

function precedesAllText(element: Element, outer: Element): boolean {
  const texts = document.createTreeWalker(outer, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    if (!hasWording(textContentOf(texts.currentNode))) continue;
    return Boolean(element.compareDocumentPosition(texts.currentNode) & Node.DOCUMENT_POSITION_FOLLOWING);
  }
  return false;
}

/**
 * Whether an element inside something clickable, such as a card or a tab, is a control of its own. An icon with no
 * other sign of that must follow the text, since one before it is there to illustrate.
 */
export function isInnerControl(element: Element, outer: Element): boolean {
  if (element.namespaceURI?.endsWith('svg') && tagOf(element) !== 'svg') return false;
  const hasOwnPointer = matches(element, ownPointerSelector(rootOf(element)));
  if (!hasOwnPointer && !isIconSized(element)) return false;
  if (isIconSized(outer) || selectAll(element, CONTROLS).length > 0) return false;

  const text = foldSpace(visibleTextOf(element, 0));
  if (text ? text === foldSpace(visibleTextOf(outer, 0)) : isAllThatShowsIn(element, outer)) return false;
  if (hasOwnPointer) return true;
  // A few icons side by side are no larger than one big one.
  if (element.childElementCount > 1 && tagOf(element) !== 'svg') return false;
  const isLigature = matches(element, '[class*=icon], [class*=symbols]') && /^[a-z_]+$/.test(text);
  if (!isLigature && /[\p{L}\p{N}]/u.test(text)) return false;
  if (tooltipOf(element)) return !matches(element, 'img:not([title]), :has(> img:not([title]))');
  const icon = iconOf(element) || (isLigature || /^[×✕✖⋮⋯☆★]$/.test(text) ? text : '');
  const mayAct = !precedesAllText(element, outer) && tagOf(outer) !== 'a';
  return mayAct && icon !== '' && !DECORATIVE_ICON.test(icon);
}
