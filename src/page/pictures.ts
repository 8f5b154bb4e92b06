import { ToolError } from '../core/errors.ts';
import { isErrorPage } from '../core/origins.ts';
import { inTopViewport } from './dom/geometry.ts';
import { rectOf } from './dom/nodes.ts';
import { crossOriginFrames } from './dom/roots.ts';
import { boxOf, isVisible } from './dom/visibility.ts';
import { needsDevTools, notActionable } from './errors.ts';
import type { Point, Target } from './protocol.ts';
import { type PromiseState, trackPromise } from './scripts/promises.ts';
import { hasSelector, locate } from './selectors/locate.ts';

export interface Size {
  width: number;
  height: number;
}

/** In CSS pixels, from the top left of the document. */
export type Area = Point & Size;

export interface Encoding {
  scale: number;
  format: 'png' | 'jpeg';
  quality: number;
}

let picture: HTMLCanvasElement | ImageBitmap | undefined;

export function pictureArea(request: Partial<Target> & { fullPage: boolean }) {
  const { scrollWidth, scrollHeight } = document.documentElement;
  const viewport = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  const common = { viewport, pixelRatio: devicePixelRatio, frameUrls: crossOriginFrames().map((frame) => frame.src) };
  if (!hasSelector(request)) {
    const whole = { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) };
    return { ...common, area: request.fullPage ? whole : viewport, matched: undefined };
  }
  const { element, matched } = locate(request);
  if (!isVisible(element)) throw notActionable(element, 'hidden').with({ matched });
  const { x, y, width, height } = inTopViewport(element, boxOf(element) ?? rectOf(element));
  return { ...common, area: { x: x + scrollX, y: y + scrollY, width, height }, matched };
}

async function keepPicture(loading: Promise<HTMLCanvasElement | ImageBitmap>): Promise<Size> {
  picture = await loading;
  return { width: picture.width, height: picture.height };
}

export function renderPicture(request: Partial<Target> & { promiseId: string; area: Area }, render: unknown) {
  // Drawing the error page crashes its renderer process.
  if (isErrorPage(location.href)) {
    throw needsDevTools("The browser's own error page cannot be drawn from its DOM. Call snapshot to read it.");
  }
  const draw = render as (subject: Area | Element) => Promise<HTMLCanvasElement>;
  const subject = hasSelector(request) ? locate(request).element : request.area;
  return trackPromise(request.promiseId, keepPicture(draw(subject)));
}

/** Loads a PNG from the host, which has no image codec to scale it with. */
export function loadPicture({ promiseId, base64 }: { promiseId: string; base64: string }): PromiseState<Size> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return trackPromise(promiseId, keepPicture(createImageBitmap(new Blob([bytes]))));
}

export function encodePicture({ scale, format, quality }: Encoding): string {
  if (!picture) throw new ToolError('outcome_unknown', 'The page changed while its picture was taken. Try again.');
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(1, Math.round(picture.width * scale));
  canvas.height = Math.max(1, Math.round(picture.height * scale));
  canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL(`image/${format}`, quality / 100).replace(/^.*?,/, '');
}
