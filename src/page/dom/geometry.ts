import type { Point } from '../protocol.ts';
import { contains, rectOf, selfAndAncestorsOf, shadowOf, type View, viewOf } from './nodes.ts';
import { isFrame, readableDocumentOf } from './roots.ts';
import { styleOf } from './visibility.ts';

/** Where a frame's content begins, in our viewport. */
export function contentOriginOf(frame: Element): Point {
  const { left, top } = inTopViewport(frame, rectOf(frame));
  const { paddingLeft, paddingTop } = styleOf(frame);
  return {
    x: left + frame.clientLeft + Number.parseFloat(paddingLeft),
    y: top + frame.clientTop + Number.parseFloat(paddingTop),
  };
}

/** Where a same-origin frame's viewport begins, in ours. */
export function originOfView(view: View): Point {
  const frame = view === window ? null : view.frameElement;
  return frame ? contentOriginOf(frame) : { x: 0, y: 0 };
}

/** An engine without `currentCSSZoom` gives a zoomed element's box in that element's own, zoomed pixels. */
function unappliedZoomOf(element: Element): number {
  if ('currentCSSZoom' in Element.prototype) return 1;
  const inDocument = [...selfAndAncestorsOf(element)].filter((each) => viewOf(each) === viewOf(element));
  return inDocument.reduce((zoom, each) => zoom * (Number(styleOf(each).zoom) || 1), 1);
}

export function inTopViewport(element: Element, rect: DOMRect): DOMRect {
  const origin = originOfView(viewOf(element));
  const zoom = unappliedZoomOf(element);
  return new DOMRect(rect.x * zoom + origin.x, rect.y * zoom + origin.y, rect.width * zoom, rect.height * zoom);
}

export function centerOf(rect: DOMRect): Point {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

/** `elementFromPoint` through shadow roots and same-origin frames. */
export function elementAt(point: Point): Element | undefined {
  let hit = document.elementFromPoint(point.x, point.y);
  while (hit) {
    const scope = isFrame(hit) ? readableDocumentOf(hit) : shadowOf(hit);
    const origin = originOfView(scope && 'defaultView' in scope ? (scope.defaultView as View) : viewOf(hit));
    const inner = scope?.elementFromPoint(point.x - origin.x, point.y - origin.y);
    if (!inner || inner === hit || !contains(hit, inner)) return hit;
    hit = inner;
  }
  return undefined;
}

export function isOnTop(element: Element): boolean {
  const hit = elementAt(centerOf(inTopViewport(element, rectOf(element))));
  return hit !== undefined && contains(element, hit);
}
