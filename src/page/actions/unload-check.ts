import type { Dialog } from '../../core/dialogs.ts';
import { fire, type View } from '../dom/nodes.ts';

/*
 * Without DevTools nothing can answer the browser's question before a page is left, and it stops the tab. So the page
 * is asked first, with an event of our own, and is then either not left or kept from objecting.
 */

export const leavingDialog = (answer: Dialog['answer']): Dialog => ({ type: 'beforeunload', message: '', answer });

/** A browser asks only for a page that has had real input. WebKit counts our scripts as that. */
export function mayAskBeforeLeaving(): boolean {
  return navigator.userActivation?.hasBeenActive ?? true;
}

export function objectsToLeaving(views: View[]): boolean {
  const objects = (view: View) => {
    const event = Document.prototype.createEvent.call(view.document, 'BeforeUnloadEvent');
    event.initEvent('beforeunload', false, true);
    return !fire(view, event) || Boolean(event.returnValue);
  };
  return mayAskBeforeLeaving() && views.some(objects);
}
