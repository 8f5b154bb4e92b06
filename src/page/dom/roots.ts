import { memoized } from './cache.ts';
import {
  bodyOf,
  childElementsOf,
  type Root,
  rectOf,
  rootElementOf,
  selectAll,
  shadowOf,
  tagOf,
  type View,
} from './nodes.ts';
import { isVisible } from './visibility.ts';

export function isFrame(element: Element): element is HTMLIFrameElement {
  const tag = tagOf(element);
  return tag === 'iframe' || tag === 'frame';
}

/** A same-origin frame's document. The host approves local files one by one, so a `file:` frame is not readable. */
export function readableDocumentOf(frame: HTMLIFrameElement): Document | undefined {
  const content = frame.contentDocument;
  return content?.documentElement && !content.URL.startsWith('file:') ? content : undefined;
}

export function isUnreadableFrame(element: Element): boolean {
  return isFrame(element) && !readableDocumentOf(element);
}

/** The DOM allows no shadow root on these, and a large page is mostly made of them. */
const MAY_BE_HOST = ':not(td, a, tr, li, button, option, img, input, path, svg, br, b, i, code, th, label)';

const findScopes = memoized((top: Root | Element) => {
  const scopes = [top];
  const frames: HTMLIFrameElement[] = [];
  const enter = (element: Element) => {
    const shadow = shadowOf(element);
    if (shadow) scopes.push(shadow);
  };
  const enterFrame = (frame: HTMLIFrameElement) => {
    const content = readableDocumentOf(frame);
    if (content) scopes.push(content);
    else frames.push(frame);
  };
  if ('attributes' in top) {
    enter(top);
    if (isFrame(top)) enterFrame(top);
  }
  for (const scope of scopes) {
    const candidates = selectAll(scope, MAY_BE_HOST);
    candidates.forEach(enter);
    candidates.filter(isFrame).forEach(enterFrame);
  }
  return { scopes, frames };
});

/** `top`, and every open shadow root and same-origin frame below it. */
export function scopesIn(top: Root | Element = document): (Root | Element)[] {
  // Most reads start at the body, and have searched the document already.
  return top === bodyOf(document) && scopesIn().length === 1 ? [top] : findScopes(top).scopes;
}

/** This window, and that of every same-origin frame below it. */
export function viewsInPage(): View[] {
  return scopesIn().flatMap((scope) => (scope as Document).defaultView ?? []);
}

export function selectEverywhere<Found extends Element = Element>(selector: string, top?: Root | Element): Found[] {
  return scopesIn(top).flatMap((scope) => selectAll<Found>(scope, selector));
}

/** Smaller frames are trackers and helpers, with nothing to read or click. */
const MIN_USEFUL_FRAME_PX = 10;

/** The visible frames that this document cannot read. The host addresses them by their index in this list. */
export function crossOriginFrames(): HTMLIFrameElement[] {
  return findScopes(document).frames.filter((frame) => isVisible(frame) && rectOf(frame).height >= MIN_USEFUL_FRAME_PX);
}

/** The element that has the focus, through shadow roots and same-origin frames. */
export function focusedElement(): Element {
  let focused = document.activeElement ?? rootElementOf(document);
  for (;;) {
    const inner = (isFrame(focused) ? readableDocumentOf(focused) : shadowOf(focused))?.activeElement;
    if (!inner) return focused;
    focused = inner;
  }
}

/** Every element in the order of the flat tree, through shadow roots and same-origin frames. */
export function elementsInFlatOrder(): Element[] {
  const ordered: Element[] = [];
  const pending: Element[] = [rootElementOf(document)];
  for (let next = pending.pop(); next; next = pending.pop()) {
    ordered.push(next);
    const framed = isFrame(next) ? readableDocumentOf(next)?.documentElement : undefined;
    for (const child of framed ? [framed] : childElementsOf(next).reverse()) pending.push(child);
  }
  return ordered;
}
