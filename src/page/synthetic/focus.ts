import { IS_WEBKIT } from '../dom/engine.ts';
import { isBehindModal } from '../dom/modal.ts';
import { attribute, bodyOf, documentOf, findUp, fire, isHtml, isLaidOut, matches, viewOf } from '../dom/nodes.ts';
import { elementsInFlatOrder, focusedElement } from '../dom/roots.ts';
import { styleOf } from '../dom/visibility.ts';

const FOCUSABLE =
  'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]:not([contenteditable=false])';

export function focusableAround(element: Element): Element | undefined {
  return findUp(element, (candidate) => matches(candidate, FOCUSABLE) && !matches(candidate, ':disabled'));
}

function fireFocusEvents(element: Element, types: [string, string], relatedTarget: Element): void {
  const { FocusEvent } = viewOf(element);
  fire(element, new FocusEvent(types[0], { composed: true, relatedTarget }));
  fire(element, new FocusEvent(types[1], { composed: true, bubbles: true, relatedTarget }));
}

/** Focuses the element, or blurs if given none. An unfocused tab of Chromium's fires no focus events, so we fire them. */
export function focus(element: Element | undefined): void {
  const before = focusedElement();
  if (element === before) return;
  const browserFiresEvents = IS_WEBKIT || document.hasFocus();
  if (element) ((isHtml(element) ? HTMLElement : SVGElement).prototype.focus as HTMLElement['focus']).call(element);
  else if (isHtml(before)) HTMLElement.prototype.blur.call(before);

  const after = focusedElement();
  if (browserFiresEvents || after === before) return;
  if (before !== documentOf(before).body) fireFocusEvents(before, ['blur', 'focusout'], after);
  if (after !== documentOf(after).body) fireFocusEvents(after, ['focus', 'focusin'], before);
}

/** Where Tab, or Shift+Tab, leads from an element. */
export function nextTabStop(from: Element, isBackwards: boolean): Element | undefined {
  const orderOf = (element: Element) => Number(attribute(element, 'tabindex') ?? 0);
  const isStop = (element: Element) =>
    matches(element, FOCUSABLE) &&
    orderOf(element) >= 0 &&
    !matches(element, ':disabled, [inert], [inert] *') &&
    isLaidOut(element) &&
    styleOf(element).visibility === 'visible' &&
    !isBehindModal(element);
  const rankOf = (element: Element) => (orderOf(element) > 0 ? orderOf(element) : Number.MAX_SAFE_INTEGER);
  const stops = elementsInFlatOrder()
    .filter((element) => isStop(element) || (element === from && from !== bodyOf(document)))
    .sort((a, b) => rankOf(a) - rankOf(b));
  if (isBackwards) stops.reverse();
  return stops[stops.indexOf(from) + 1];
}
