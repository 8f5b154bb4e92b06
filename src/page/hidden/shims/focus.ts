import { IS_WEBKIT } from '../../dom/engine.ts';
import { type Context, type FrameStep, wrap } from './shim.ts';

function focusedIn(root: Document | ShadowRoot): Element | null {
  const focused = root.activeElement;
  if (focused === focused?.ownerDocument.body) return null;
  return (focused?.shadowRoot && focusedIn(focused.shadowRoot)) ?? focused;
}

/** Fires the focus events that follow from the page's own calls, which Chromium withholds and WebKit does not. */
export function shimFocus({ view, isActive }: Context): FrameStep {
  /** Where the focus was before the page moved it with no session at work. The next frame tells the page. */
  let untold: { from: Element | null } | undefined;

  function fire(target: Element | null, types: [string, string], relatedTarget: Element | null): void {
    target?.dispatchEvent(new view.FocusEvent(types[0], { composed: true, view, relatedTarget }));
    target?.dispatchEvent(new view.FocusEvent(types[1], { composed: true, view, relatedTarget, bubbles: true }));
  }

  function tell(from: Element | null): boolean {
    const to = focusedIn(view.document);
    if (to === from) return false;
    fire(from, ['blur', 'focusout'], to);
    // A listener may have moved the focus again.
    if (focusedIn(view.document) === to) fire(to, ['focus', 'focusin'], from);
    return true;
  }

  function moveFocus(callOriginal: (...args: unknown[]) => unknown, _: unknown, args: unknown[]): unknown {
    if (!document.hidden || document.hasFocus()) return callOriginal(...args);
    const from = focusedIn(view.document);
    const result = callOriginal(...args);
    if (isActive()) tell(from);
    else untold ??= { from };
    return result;
  }

  if (!IS_WEBKIT) {
    for (const name of ['focus', 'blur', 'showPopover', 'hidePopover', 'select', 'show', 'showModal', 'close']) {
      const { HTMLElement, SVGElement, HTMLInputElement, HTMLTextAreaElement, HTMLDialogElement } = view;
      for (const type of [HTMLElement, SVGElement, HTMLInputElement, HTMLTextAreaElement, HTMLDialogElement]) {
        wrap(type.prototype, name, moveFocus);
      }
    }
  }

  return () => {
    const move = untold;
    untold = undefined;
    return move !== undefined && tell(move.from);
  };
}
