import type { View } from '../../dom/nodes.ts';
import { shimObserver } from './observers.ts';
import { type Context, type FrameStep, instanceOf, parentOf } from './shim.ts';

interface Edges {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

function overlap(one: Edges, other: Edges): Edges {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

const areaOf = ({ left, top, right, bottom }: Edges) => (right - left) * (bottom - top);

function viewportOf(owner: Document): Edges {
  const { clientWidth, clientHeight } = owner.scrollingElement ?? owner.documentElement;
  return { left: 0, top: 0, right: clientWidth, bottom: clientHeight };
}

function paddingBoxOf(element: Element): Edges {
  const box = element.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop, clientWidth, clientHeight } = element as HTMLElement;
  const [scaleX, scaleY] = [box.width / offsetWidth || 1, box.height / offsetHeight || 1];
  const [left, top] = [box.left + clientLeft * scaleX, box.top + clientTop * scaleY];
  return { left, top, right: left + clientWidth * scaleX, bottom: top + clientHeight * scaleY };
}

/** What an element's overflow lets through, if it clips at all. */
function clipOf(element: Element): Edges | undefined {
  const { overflowX, overflowY, contain, display } = getComputedStyle(element);
  const { body, documentElement } = element.ownerDocument;
  const isViewports =
    element === documentElement || (element === body && getComputedStyle(documentElement).overflow === 'visible');
  const clips = (overflow: string) => overflow !== 'visible' || /paint|content|strict/.test(contain);
  if (isViewports || display === 'inline' || !(clips(overflowX) || clips(overflowY))) return undefined;
  const { left, top, right, bottom } = paddingBoxOf(element);
  return { ...EVERYWHERE, ...(clips(overflowX) && { left, right }), ...(clips(overflowY) && { top, bottom }) };
}

/** A positioned element escapes the ancestors between itself and this one, and is not clipped by them. */
function containingBlockOf(element: Element): Element | undefined {
  const { position } = getComputedStyle(element);
  const isOutOfFlow = position === 'absolute' || position === 'fixed';
  if (isOutOfFlow && element.matches(':modal, :popover-open')) return undefined;
  for (let parent = parentOf(element); parent; parent = parentOf(parent)) {
    const style = getComputedStyle(parent);
    if (style.display === 'contents') continue;
    if (!isOutOfFlow || (position === 'absolute' && style.position !== 'static')) return parent;
    const hasEffect = [style.transform, style.translate, style.perspective, style.filter].some(
      (each) => each !== 'none',
    );
    if (hasEffect || /paint|layout|content|strict|transform/.test(style.contain + style.willChange)) return parent;
  }
  return undefined;
}

function withMargin(box: Edges, margin: string): Edges {
  const [top = 0, right = 0, bottom = 0, left = 0] = margin.split(' ').map((length, side) => {
    const whole = side % 2 === 0 ? box.bottom - box.top : box.right - box.left;
    return Number.parseFloat(length) * (length.endsWith('%') ? whole / 100 : 1);
  });
  return { left: box.left - left, top: box.top - top, right: box.right + right, bottom: box.bottom + bottom };
}

/** An area of a frame's parent, in the frame's own coordinates. */
function seenFrom(frame: Element, area: Edges): Edges {
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const box = paddingBoxOf(frame);
  const [x, y] = [box.left + Number.parseFloat(paddingLeft), box.top + Number.parseFloat(paddingTop)];
  return { left: area.left - x, top: area.top - y, right: area.right - x, bottom: area.bottom - y };
}

function measurer(view: View, observer: IntersectionObserver, time: number) {
  const root = observer.root ?? document;
  const ownBox = 'documentElement' in root ? viewportOf(root) : clipOf(root) && paddingBoxOf(root);
  const rootBox = withMargin(ownBox ?? (root as Element).getBoundingClientRect(), observer.rootMargin);
  /** Targets mostly share their ancestors. */
  const areasInside = new Map<Element, Edges | undefined>();

  /** Where an element could be seen from the root. It gives nothing for one that is not inside the root. */
  function areaAround(element: Element): Edges | undefined {
    const block = containingBlockOf(element);
    if (block) return areaInside(block);
    const owner = element.ownerDocument;
    if (owner === root) return rootBox;
    const frame = observer.root ? undefined : owner.defaultView?.frameElement;
    const outer = frame?.checkVisibility() && areaAround(frame);
    return frame && outer ? overlap(viewportOf(owner), seenFrom(frame, outer)) : undefined;
  }

  function areaInside(block: Element): Edges | undefined {
    if (block === root) return rootBox;
    if (!areasInside.has(block)) {
      const outer = areaAround(block);
      areasInside.set(block, outer && overlap(outer, clipOf(block) ?? EVERYWHERE));
    }
    return areasInside.get(block);
  }

  const toRect = ({ left, top, right, bottom }: Edges) =>
    new view.DOMRectReadOnly(left, top, right - left, bottom - top);

  return (target: Element): IntersectionObserverEntry => {
    const box = target.getBoundingClientRect();
    const area = target.checkVisibility() ? areaAround(target) : undefined;
    const seen = area && overlap(box, area);
    // Edges that only touch count too, which is how a sentinel with no height is seen.
    const touches = seen !== undefined && seen.left <= seen.right && seen.top <= seen.bottom;
    const ratioIfTouching = touches && areaOf(box) > 0 ? areaOf(seen) / areaOf(box) : 1;
    return instanceOf(view.IntersectionObserverEntry, {
      target,
      time,
      boundingClientRect: toRect(area ? box : NOWHERE),
      rootBounds: toRect(area ? rootBox : NOWHERE),
      intersectionRect: toRect(touches ? seen : NOWHERE),
      intersectionRatio: touches ? ratioIfTouching : 0,
      isIntersecting: touches && ratioIfTouching >= (observer.thresholds[0] ?? 0),
    });
  };
}

export function shimIntersectionObserver(context: Context): FrameStep {
  return shimObserver<IntersectionObserver, IntersectionObserverEntry, never>(context, {
    name: 'IntersectionObserver',
    measurer: (observer, time) => measurer(context.view, observer, time),
    stateOf: ({ isIntersecting, intersectionRatio }, { thresholds }) => [
      isIntersecting ? thresholds.filter((threshold) => threshold <= intersectionRatio).length : 0,
    ],
  });
}
