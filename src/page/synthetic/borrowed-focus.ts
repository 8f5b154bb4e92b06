import { isEditor } from '../dom/editors.ts';
import { documentOf, fire, isHtml, isPageHidden, viewOf } from '../dom/nodes.ts';
import { focusedElement, isFrame } from '../dom/roots.ts';
import { scrollBackTo, scrollPositionsAround } from '../dom/scroll-position.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import { runFrame } from '../hidden/supply.ts';

const FOCUS_EVENTS = ['focus', 'blur', 'focusin', 'focusout'];

/** An editor ignores keys until it has heard of its focus, and a tab in the background may never have told it. */
export function announceFocus(editor: Element, type: 'focus' | 'blur' = 'focus'): void {
  if (surfaceOf(editor)) fire(editor, new (viewOf(editor).FocusEvent)(type));
}

/** The page's listeners do not hear of it, so its menus stay open and its fields are not validated. */
function moveFocusSilently(from: Element, to: Element): void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  for (const view of new Set([viewOf(from), viewOf(to)])) {
    for (const type of FOCUS_EVENTS) view.addEventListener(type, (event) => event.stopImmediatePropagation(), options);
  }
  if (isHtml(to)) HTMLElement.prototype.focus.call(to, { preventScroll: true });
  if (focusedElement() !== to && isHtml(from)) HTMLElement.prototype.blur.call(from);
  listening.abort();
}

/** Gives a function that puts back the document's selection, and the scrolling around the editor. */
function rememberView(editor: Element, focused: Element): () => void {
  const positions = scrollPositionsAround(editor);
  const selection = documentOf(focused).getSelection();
  const hasOwnSelection = focused === editor || 'selectionStart' in focused;
  const range = !hasOwnSelection && selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
  return () => {
    if (!hasOwnSelection) selection?.removeAllRanges();
    if (range) selection?.addRange(range);
    // An editor scrolls to its caret in the next frame.
    if (isPageHidden()) runFrame();
    else requestAnimationFrame(() => scrollBackTo(positions));
    scrollBackTo(positions);
  };
}

/** Runs `work` with the focus in the editor, and gives the focus back. Gives nothing if the focus cannot be had. */
export function withBorrowedFocus<Result>(editor: Element, work: () => Result): Result | undefined {
  const owner = focusedElement();
  // A cross-origin frame would hear that it lost the focus.
  if (isFrame(owner)) return undefined;
  const restoreView = rememberView(editor, owner);
  if (owner !== editor) moveFocusSilently(owner, editor);
  try {
    if (isEditor(editor) && focusedElement() !== editor) return undefined;
    announceFocus(editor);
    return work();
  } finally {
    if (owner !== editor) {
      moveFocusSilently(editor, owner);
      announceFocus(editor, 'blur');
    }
    restoreView();
  }
}
