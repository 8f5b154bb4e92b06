import { ToolError } from '../core/errors.ts';
import { isErrorPage } from '../core/origins.ts';
import { fromBase64 } from './base64.ts';
import { alphaOf } from './dom/legibility.ts';
import { bodyOf, findUp } from './dom/nodes.ts';
import { styleOf } from './dom/visibility.ts';
import { needsDevTools } from './errors.ts';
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

export type Render = (subject: Area | Element, backgroundColor: string, density: number) => Promise<HTMLCanvasElement>;

let picture: (Size & { image: CanvasImageSource }) | undefined;

async function keepPicture(loading: Promise<HTMLCanvasElement | ImageBitmap>, limit?: Size): Promise<Size> {
  const image = await loading;
  const { width, height } = limit ?? image;
  const size = { width: Math.min(image.width, width), height: Math.min(image.height, height) };
  picture = { ...size, image };
  return size;
}

export function renderPicture(
  request: Partial<Target> & { promiseId: string; area: Area; density?: number },
  render: unknown,
) {
  const { area, density = 1 } = request;
  // Drawing the error page crashes its renderer process.
  if (isErrorPage(location.href)) {
    throw needsDevTools("The browser's own error page cannot be drawn from its DOM. Call snapshot to read it.");
  }
  const draw = render as Render;
  const element = hasSelector(request) ? locate(request).element : undefined;
  const backdrop = findUp(element ?? bodyOf(document), (each) => alphaOf(styleOf(each).backgroundColor) === 1);
  const drawing = draw(element ?? area, backdrop ? styleOf(backdrop).backgroundColor : '#fff', density);
  const limit = { width: area.width * density, height: area.height * density };
  return trackPromise(request.promiseId, keepPicture(drawing, limit));
}

/** Loads a PNG from the host, which has no image codec to scale it with. */
export function loadPicture({ promiseId, base64 }: { promiseId: string; base64: string }): PromiseState<Size> {
  return trackPromise(promiseId, keepPicture(createImageBitmap(new Blob([fromBase64(base64)]))));
}

export function encodePicture({ scale, format, quality }: Encoding): string {
  if (!picture) throw new ToolError('outcome_unknown', 'The page changed while its picture was taken. Try again.');
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(1, Math.round(picture.width * scale));
  canvas.height = Math.max(1, Math.round(picture.height * scale));
  canvas
    .getContext('2d')
    ?.drawImage(picture.image, 0, 0, picture.width, picture.height, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL(`image/${format}`, quality / 100).replace(/^.*?,/, '');
}
