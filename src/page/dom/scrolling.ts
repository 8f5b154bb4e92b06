import { clearDomCaches } from './cache.ts';
import { modalLayersOf } from './modal.ts';
import { findUp, isPageHidden, rectOf, selectAll } from './nodes.ts';
import { scopesIn } from './roots.ts';
import {
  fireScroll,
  hasScrolledFrom,
  isRootPane,
  rootPaneOf,
  scrollIntoView,
  scrollPositionOf,
} from './scroll-position.ts';
import { isVisible, scrollsAlong, styleOf } from './visibility.ts';

export function isPane(element: Element): boolean {
  if (element.scrollHeight <= element.clientHeight + 1) return false;
  return isRootPane(element) ? !/hidden|clip/.test(styleOf(element).overflowY) : scrollsAlong(element, 'y');
}

/** The scroll container that a user would scroll: that of an open modal, or else the page or the largest one. */
export function mainPane(): Element {
  const root = rootPaneOf(document);
  const [modal] = modalLayersOf(document);
  if (!modal && isPane(root) && root.scrollHeight > root.clientHeight * 1.2) return root;

  const within = scopesIn(modal ?? document).flatMap((scope) => selectAll(scope, '*'));
  const panes = [...(modal ? [modal] : []), ...within].filter(
    (pane) => pane !== root && isPane(pane) && isVisible(pane),
  );
  const areaOf = (pane: Element) => Math.min(rectOf(pane).width, innerWidth) * Math.min(pane.clientHeight, innerHeight);
  const [largest] = panes.sort((a, b) => areaOf(b) - areaOf(a));
  const dominates = largest && (modal || !isPane(root) || areaOf(largest) > (innerWidth * innerHeight) / 2);
  return dominates ? largest : ((modal && findUp(modal, isPane)) ?? root);
}

/** A hidden tab fires no scroll events of its own. */
function fireScrollIfHidden(pane: Element): void {
  if (!isPageHidden()) return;
  fireScroll(pane);
  clearDomCaches();
}

export function scrollPane(pane: Element, to: ScrollToOptions): void {
  const before = scrollPositionOf(pane);
  Element.prototype.scrollTo.call<Element, [ScrollToOptions], void>(pane, { ...to, behavior: 'instant' });
  if (hasScrolledFrom(before)) fireScrollIfHidden(pane);
}

/** Gives true if anything moved. */
export function scrollToElement(element: Element, block: ScrollLogicalPosition): boolean {
  const moved = scrollIntoView(element, { block, inline: 'nearest' });
  for (const { pane } of moved) fireScrollIfHidden(pane);
  return moved.length > 0;
}
