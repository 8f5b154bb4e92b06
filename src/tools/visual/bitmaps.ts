import pixelmatch from 'pixelmatch';
import type { Area, Size } from '../../page/pictures.ts';
import type { Bitmap } from './png.ts';

/** Colours that are closer than this count as the same, where black and white are 1 apart. */
const COLOUR_THRESHOLD = 0.05;
const EXPORT_SCALES = [2, 3, 4];
const RED = Buffer.from([255, 0, 0, 255]);
const WHITE = 0xffffff;

export interface Difference {
  pixels: number;
  /** The smallest box that holds them all. */
  area?: Area;
  /** The expected picture, faded, with those pixels in red. */
  picture: Bitmap;
}

export const haveSameSize = (a: Size, b: Size) => a.width === b.width && a.height === b.height;

/** By how much a design was enlarged when it was exported. A side of the page's may have been rounded up. */
export function exportScaleOf(picture: Size, page: Size): number | undefined {
  const sides = ['width', 'height'] as const;
  return EXPORT_SCALES.find((scale) => sides.every((side) => Math.ceil(picture[side] / scale) === page[side]));
}

/** Makes one pixel of each square of `factor` pixels. A transparent pixel adds no colour. */
export function shrink(source: Bitmap, factor: number): Bitmap {
  if (factor === 1) return source;
  const [width, height] = [Math.ceil(source.width / factor), Math.ceil(source.height / factor)];
  const data = Buffer.alloc(width * height * 4);
  const channel = (at: number) => source.data[at] as number;
  for (let index = 0; index < width * height; index++) {
    const [left, top] = [(index % width) * factor, Math.floor(index / width) * factor];
    let [red, green, blue, alpha, count] = [0, 0, 0, 0, 0];
    for (let y = top; y < Math.min(top + factor, source.height); y++) {
      for (let x = left; x < Math.min(left + factor, source.width); x++) {
        const at = (y * source.width + x) * 4;
        const weight = channel(at + 3);
        red += channel(at) * weight;
        green += channel(at + 1) * weight;
        blue += channel(at + 2) * weight;
        alpha += weight;
        count++;
      }
    }
    data[index * 4] = Math.round(red / alpha);
    data[index * 4 + 1] = Math.round(green / alpha);
    data[index * 4 + 2] = Math.round(blue / alpha);
    data[index * 4 + 3] = Math.round(alpha / count);
  }
  return { width, height, data };
}

/** The colour that the page has most of where the picture is transparent. */
function backgroundOf(picture: Bitmap, page: Bitmap): number {
  const counts = new Map<number, number>();
  let [commonest, most] = [WHITE, 0];
  for (let at = 0; at < picture.data.length; at += 4) {
    if (picture.data[at + 3] !== 0) continue;
    const colour = page.data.readUIntBE(at, 3);
    const count = (counts.get(colour) ?? 0) + 1;
    counts.set(colour, count);
    if (count > most) [commonest, most] = [colour, count];
  }
  return commonest;
}

/** To leave transparent pixels out would also overlook whatever the page has put there by mistake. */
function onBackgroundOf(page: Bitmap, picture: Bitmap): Bitmap {
  const background = Buffer.alloc(3);
  background.writeUIntBE(backgroundOf(picture, page), 0, 3);
  const data = Buffer.from(picture.data);
  for (let at = 0; at < data.length; at += 4) {
    const opacity = (data[at + 3] as number) / 255;
    if (opacity === 1) continue;
    for (let channel = 0; channel < 3; channel++) {
      const blend = (data[at + channel] as number) * opacity + (background[channel] as number) * (1 - opacity);
      data[at + channel] = Math.round(blend);
    }
    data[at + 3] = 255;
  }
  return { ...picture, data };
}

function topLeftOf(source: Bitmap, { width, height }: Size): Bitmap {
  if (haveSameSize(source, { width, height })) return source;
  const data = Buffer.alloc(width * height * 4, RED);
  const rowBytes = Math.min(width, source.width) * 4;
  for (let y = 0; y < Math.min(height, source.height); y++) {
    source.data.copy(data, y * width * 4, y * source.width * 4, y * source.width * 4 + rowBytes);
  }
  return { width, height, data };
}

function redAreaOf({ width, height, data }: Bitmap): Area {
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let index = 0; index < width * height; index++) {
    if (data[index * 4] !== 255 || data[index * 4 + 1] !== 0) continue;
    const [x, y] = [index % width, Math.floor(index / width)];
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  return { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
}

/** Pictures of different sizes are laid on each other at the top left, and what only one of them has is red. */
export function differenceBetween(expected: Bitmap, actual: Bitmap): Difference {
  const [width, height] = [Math.min(expected.width, actual.width), Math.min(expected.height, actual.height)];
  const page = topLeftOf(actual, { width, height });
  const wanted = onBackgroundOf(page, topLeftOf(expected, { width, height }));
  const shared = { width, height, data: Buffer.alloc(width * height * 4) };
  const options = { threshold: COLOUR_THRESHOLD, checkerboard: false };
  const pixels = pixelmatch(wanted.data, page.data, shared.data, width, height, options);
  const whole = { width: Math.max(expected.width, actual.width), height: Math.max(expected.height, actual.height) };
  // A wide picture and a tall one would together span far more than either.
  const isDrawable = whole.width * whole.height * 4 <= expected.data.length + actual.data.length;
  return {
    pixels,
    area: pixels > 0 ? redAreaOf(shared) : undefined,
    picture: isDrawable ? topLeftOf(shared, whole) : shared,
  };
}
