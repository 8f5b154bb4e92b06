import type { View } from '../../dom/nodes.ts';
import { shimObserver } from './observers.ts';
import { type Context, type FrameStep, instanceOf } from './shim.ts';

const NO_BOX = { inset: 0, content: 0, border: 0 };
const SIDES = { width: ['left', 'right'], height: ['top', 'bottom'] } as const;

/** From the computed style, which has the fractions that `offsetWidth` lacks and, unlike a rectangle, no transform. */
function lengthsAlong(target: Element, style: CSSStyleDeclaration, axis: keyof typeof SIDES) {
  const pixels = (property: string) => Number.parseFloat(style.getPropertyValue(property)) || 0;
  const [start, end] = SIDES[axis];
  const padding = pixels(`padding-${start}`) + pixels(`padding-${end}`);
  const borders = pixels(`border-${start}-width`) + pixels(`border-${end}-width`);
  const { offsetWidth = 0, offsetHeight = 0, clientWidth, clientHeight } = target as HTMLElement;
  const outsideClient = axis === 'width' ? offsetWidth - clientWidth : offsetHeight - clientHeight;
  const hasScrollbars = /auto|scroll/.test(style.overflow) && target !== target.ownerDocument.documentElement;
  const scrollbar = hasScrollbars ? Math.max(0, Math.round(outsideClient - borders)) : 0;
  const around = padding + borders + scrollbar;
  const content = Math.max(0, pixels(axis) - (style.boxSizing === 'border-box' ? around : 0));
  return { inset: pixels(`padding-${start}`), content, border: content + around };
}

function boxOf(target: Element, style: CSSStyleDeclaration) {
  if (target.getClientRects().length === 0) return { across: NO_BOX, down: NO_BOX };
  if ((target as SVGElement).ownerSVGElement && 'getBBox' in target) {
    const { width, height } = (target as SVGGraphicsElement).getBBox();
    return { across: { inset: 0, content: width, border: width }, down: { inset: 0, content: height, border: height } };
  }
  const isInlineText = style.display === 'inline' && target.clientWidth === 0 && target.clientHeight === 0;
  if (isInlineText) return { across: NO_BOX, down: NO_BOX };
  return { across: lengthsAlong(target, style, 'width'), down: lengthsAlong(target, style, 'height') };
}

function entryFor(view: View, target: Element): ResizeObserverEntry {
  const style = view.getComputedStyle(target);
  const { across, down } = boxOf(target, style);
  const [inline, block] = /^(?:vertical|sideways)/.test(style.writingMode) ? [down, across] : [across, down];
  const sizeOf = (inlineSize: number, blockSize: number) => [
    instanceOf(view.ResizeObserverSize, { inlineSize, blockSize }),
  ];
  const inDevicePixels = (length: number) => Math.round(length * view.devicePixelRatio);
  return instanceOf(view.ResizeObserverEntry, {
    target,
    contentRect: new view.DOMRectReadOnly(across.inset, down.inset, across.content, down.content),
    contentBoxSize: sizeOf(inline.content, block.content),
    borderBoxSize: sizeOf(inline.border, block.border),
    devicePixelContentBoxSize: sizeOf(inDevicePixels(inline.content), inDevicePixels(block.content)),
  });
}

export function shimResizeObserver(context: Context): FrameStep {
  return shimObserver<ResizeObserver, ResizeObserverEntry, ResizeObserverOptions>(context, {
    name: 'ResizeObserver',
    measurer: () => (target) => entryFor(context.view, target),
    stateOf(entry, _, options) {
      const [size] = options?.box === 'border-box' ? entry.borderBoxSize : entry.contentBoxSize;
      return [size?.inlineSize ?? 0, size?.blockSize ?? 0];
    },
  });
}
