import { matches } from '../dom/nodes.ts';
import { fireOnce } from './fire-once.ts';

/** Only modal ones, since a page can hide another by its attribute, for which no event is due. */
const openDialogs = new Set<Element>();

function forget({ target, isTrusted }: Event): void {
  if (isTrusted) openDialogs.delete(target as Element);
}

export function watchIfModal(element: Element): void {
  if (!matches(element, 'dialog:modal')) return;
  openDialogs.add(element);
  element.addEventListener('close', forget);
}

/** Chromium fires a dialog's `close` event with the next frame. Gives true if one was due. */
export function announceClosedDialogs(): boolean {
  const closed = [...openDialogs].filter((dialog) => !matches(dialog, '[open]'));
  for (const dialog of closed) {
    openDialogs.delete(dialog);
    fireOnce(dialog, new Event('close'));
  }
  return closed.length > 0;
}
