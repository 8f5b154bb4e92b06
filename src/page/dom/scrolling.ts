import { clearDomCaches } from './cache.ts';
import { modalLayersOf } from './modal.ts';
import { documentOf, findUp, fire, isPageHidden, rectOf, rootElementOf, selectAll } from './nodes.ts';
import { scopesIn } from './roots.ts';
import { isVisible, scrollsAlong, styleOf } from './visibility.ts';

function rootPaneOf(owner: Document): Element {
  return owner.scrollingElement ?? rootElementOf(owner);
}

function isRootPane(element: Element): boolean {
  return element === rootPaneOf(documentOf(element));
}

export function isPane(element: Element): boolean {
  if (!isRootPane(element)) return element.scrollHeight > element.clientHeight + 1 && scrollsAlong(element, 'y');
  return element.scrollHeight > element.clientHeight + 1 && !/hidden|clip/.test(styleOf(element).overflowY);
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
export function fireScrollIfHidden(pane: Element): void {
  if (!isPageHidden()) return;
  const isRoot = isRootPane(pane);
  fire(isRoot ? documentOf(pane) : pane, new Event('scroll', { bubbles: isRoot }));
  clearDomCaches();
}

export function scrollPane(pane: Element, top: number): void {
  const before = pane.scrollTop;
  pane.scrollTo({ top, behavior: 'instant' });
  if (pane.scrollTop !== before) fireScrollIfHidden(pane);
}
