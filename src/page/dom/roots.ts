import { memoized } from './memo.ts';
import { type Root, rectOf, selectAll, shadowOf, tagOf } from './nodes.ts';
import { isVisible } from './visibility.ts';

export function isFrame(element: Element): element is HTMLIFrameElement {
  const tag = tagOf(element);
  return tag === 'iframe' || tag === 'frame';
}

/** A frame's document if it is ours to read. Local files are approved one at a time, so a file's frames are not. */
export function readableDocumentOf(frame: HTMLIFrameElement): Document | undefined {
  const content = frame.contentDocument;
  return content?.documentElement && !content.URL.startsWith('file:') ? content : undefined;
}

const survey = memoized((top: Root | Element) => {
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
    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) enter(walker.currentNode as Element);
    selectAll<HTMLIFrameElement>(scope, 'iframe, frame').forEach(enterFrame);
  }
  return { scopes, frames };
});

/** `top`, and every open shadow root and same-origin frame below it. */
export function scopesIn(top: Root | Element = document): (Root | Element)[] {
  return survey(top).scopes;
}

export function selectEverywhere<Found extends Element = Element>(selector: string, top?: Root | Element): Found[] {
  return scopesIn(top).flatMap((scope) => selectAll<Found>(scope, selector));
}

/** Smaller frames are trackers and helpers, with nothing in them to read or press. */
const MIN_USEFUL_FRAME_PX = 10;

/** The visible frames that this document cannot look into. The host addresses them by their place in this list. */
export function foreignFrames(): HTMLIFrameElement[] {
  return survey(document).frames.filter((frame) => isVisible(frame) && rectOf(frame).height >= MIN_USEFUL_FRAME_PX);
}

/** The element that has the focus, through shadow roots and same-origin frames. */
export function focusedElement(): Element {
  let focused = document.activeElement ?? document.documentElement;
  for (;;) {
    const inner = (isFrame(focused) ? readableDocumentOf(focused) : shadowOf(focused))?.activeElement;
    if (!inner) return focused;
    focused = inner;
  }
}
