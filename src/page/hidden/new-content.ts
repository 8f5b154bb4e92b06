import { bodyOf, isLaidOut, type Root, selectAll } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { focus } from '../synthetic/focus.ts';

let hasAutofocused = false;
const loadedFrames = new WeakSet<Element>();

/** As in the browser, this happens once in a document, and not if something has the focus already. */
function autofocus(root: Root): void {
  const field = hasAutofocused ? undefined : selectAll(root, '[autofocus]').find(isLaidOut);
  if (!field) return;
  hasAutofocused = true;
  if (focusedElement() === bodyOf(document)) focus(field);
}

/** WebKit loads such a frame only once it has been drawn near the viewport. */
function loadLazyFrames(root: Root): void {
  for (const frame of selectAll<HTMLIFrameElement>(root, 'iframe[loading=lazy]')) {
    if (loadedFrames.has(frame) || !isLaidOut(frame)) continue;
    loadedFrames.add(frame);
    frame.loading = 'eager';
    frame.loading = 'lazy';
  }
}

/** Does what the browser does for new elements when it first draws them. */
export function activateNewContent(root: Root): void {
  autofocus(root);
  loadLazyFrames(root);
}
