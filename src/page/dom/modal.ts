import { foldSpace } from '../../core/text.ts';
import { memoized } from './cache.ts';
import { elementAt, isOnTop } from './geometry.ts';
import { attribute, bodyOf, contains, documentOf, findUp, matches, rectOf, textContentOf } from './nodes.ts';
import { selectEverywhere } from './roots.ts';
import { isVisible, styleOf } from './visibility.ts';

const DIALOGS = 'dialog[open], [aria-modal=true], [role=dialog], [role=alertdialog]';
const POPUPS = '[role=listbox], [role=menu], [role=dialog], [role=alert], [role=status], [role=tooltip], :popover-open';

function hasBackdrop(dialog: Element): boolean {
  if (styleOf(documentOf(dialog).body).pointerEvents === 'none') return true;
  const corner = elementAt({ x: 2, y: 2 });
  const fillsViewport = (element: Element) => {
    const { width, height } = rectOf(element);
    return styleOf(element).position === 'fixed' && width >= innerWidth * 0.95 && height >= innerHeight * 0.95;
  };
  const backdrop = corner && findUp(corner, fillsViewport);
  // An app's full-window shell has text of its own; a backdrop has none.
  return backdrop !== undefined && ['', foldSpace(textContentOf(dialog))].includes(foldSpace(textContentOf(backdrop)));
}

function isModal(dialog: Element): boolean {
  return matches(dialog, ':modal') || attribute(dialog, 'aria-modal') === 'true' || hasBackdrop(dialog);
}

/** A document's open modal, followed by the pop-ups above it. Empty if no modal is open. */
export const modalLayersOf = memoized((owner: Document): Element[] => {
  const inOwner = (element: Element) => documentOf(element) === owner && isVisible(element);
  const modals = selectEverywhere(DIALOGS).filter((dialog) => inOwner(dialog) && isModal(dialog));
  const modal = modals.findLast(isOnTop) ?? modals.at(-1);
  if (!modal) return [];

  const layers = [modal];
  for (const popup of selectEverywhere(POPUPS)) {
    const isApart = layers.every((layer) => !contains(layer, popup) && !contains(popup, layer));
    if (isApart && inOwner(popup) && isOnTop(popup)) layers.push(popup);
  }
  return layers;
});

export function isBehindModal(element: Element): boolean {
  const layers = modalLayersOf(documentOf(element));
  return layers.length > 0 && !layers.some((layer) => contains(layer, element));
}

/** Where a document's outline starts: at its open modal if it has one, as nothing behind that can be used. */
export function topElementsOf(owner: Document): Element[] {
  const layers = modalLayersOf(owner);
  return layers.length > 0 ? layers : [bodyOf(owner)];
}
