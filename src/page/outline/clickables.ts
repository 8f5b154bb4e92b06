import { foldSpace } from '../../core/text.ts';
import { memoized } from '../dom/cache.ts';
import { hasWording, iconOf, tooltipOf } from '../dom/icons.ts';
import {
  attribute,
  hasAttributes,
  matches,
  type Root,
  rectOf,
  rootOf,
  selectAll,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { visibleTextOf } from '../dom/text.ts';

const MAX_ICON_PX = 48;
const CONTROLS = 'input, button, select, a[href], [role=button], [onclick]';
const DECORATIVE_ICON = /chevron|caret|angle|arrow|spinner/;

export function onlyWrapsControl(element: Element): boolean {
  return selectAll(element, 'input, button, select, a[href]').length === 1 && !foldSpace(textContentOf(element));
}

export function hasClickAttribute(element: Element): boolean {
  if (!hasAttributes(element)) return false;
  const tabIndex = Number(attribute(element, 'tabindex') ?? -1);
  return attribute(element, 'onclick') !== null || attribute(element, 'draggable') === 'true' || tabIndex >= 0;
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
  const isAlone = outer.childElementCount === 1 && !outer.firstElementChild?.children[1];
  if (text === foldSpace(visibleTextOf(outer, 0)) && (text || isAlone)) return false;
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
