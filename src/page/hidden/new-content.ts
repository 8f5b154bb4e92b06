import { bodyOf, is, isElement, isLaidOut, matches, type Root, selectAll } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { focus } from '../synthetic/focus.ts';
import { watchIfModal } from './dialogs.ts';

const WAITS_FOR_FRAME = '[autofocus], iframe[loading=lazy], dialog';

let hasAutofocused = false;

/** As in the browser, this happens once in a document, and not if something has the focus already. */
function autofocus(field: Element): void {
  if (!hasAutofocused && focusedElement() === bodyOf(document)) focus(field);
  hasAutofocused = true;
}

/** WebKit loads a lazy frame only once it has been drawn near the viewport. */
function load(frame: HTMLIFrameElement): void {
  if (frame.loading !== 'lazy' || frame.contentDocument?.URL !== 'about:blank') return;
  frame.loading = 'eager';
  frame.loading = 'lazy';
}

/** Does what the browser does for new elements when it first draws them. */
export function activateNewContent(scope: Root | Element): void {
  const own = isElement(scope) && matches(scope, WAITS_FOR_FRAME) ? [scope] : [];
  for (const element of [...own, ...selectAll(scope, WAITS_FOR_FRAME)].filter(isLaidOut)) {
    watchIfModal(element);
    if (is(element, 'iframe')) load(element);
    if (matches(element, '[autofocus]')) autofocus(element);
  }
}
