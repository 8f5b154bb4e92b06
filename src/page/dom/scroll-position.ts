import { documentOf, fire, rootElementOf, selfAndAncestorsOf } from './nodes.ts';

// The data bundle has a copy of this file, so it must keep no state.

export interface ScrollPosition {
  pane: Element;
  left: number;
  top: number;
}

export function rootPaneOf(owner: Document): Element {
  return owner.scrollingElement ?? rootElementOf(owner);
}

export function isRootPane(element: Element): boolean {
  return element === rootPaneOf(documentOf(element));
}

/** The root passes its overflow on to the window, and the body does too if the root has none. */
export function passesOverflowToWindow(element: Element): boolean {
  const { documentElement, body } = documentOf(element);
  return element === documentElement || (element === body && getComputedStyle(documentElement).overflow === 'visible');
}

export function scrollPositionOf(pane: Element): ScrollPosition {
  return { pane, left: pane.scrollLeft, top: pane.scrollTop };
}

export function scrollPositionsAround(element: Element): ScrollPosition[] {
  return [...selfAndAncestorsOf(element)].map(scrollPositionOf);
}

export function hasScrolledFrom({ pane, left, top }: ScrollPosition): boolean {
  return pane.scrollLeft !== left || pane.scrollTop !== top;
}

export function scrollBackTo(positions: ScrollPosition[]): void {
  for (const { pane, left, top } of positions.filter(hasScrolledFrom))
    pane.scrollTo({ left, top, behavior: 'instant' });
}

/** Gives where the panes that had to move were before. */
export function scrollIntoView(element: Element, options: ScrollIntoViewOptions): ScrollPosition[] {
  const before = scrollPositionsAround(element);
  Element.prototype.scrollIntoView.call(element, { ...options, behavior: 'instant' });
  return before.filter(hasScrolledFrom);
}

export function fireScroll(pane: Element): void {
  const isRoot = isRootPane(pane);
  fire(isRoot ? documentOf(pane) : pane, new Event('scroll', { bubbles: isRoot }));
}
