import { snapdom } from '@zumer/snapdom';
import type { Area } from '../pictures.ts';

/** Draws a part of the page from its DOM, for a tab that the browser itself does not draw. */
export function render(area: Area): Promise<HTMLCanvasElement> {
  return snapdom.toCanvas(document.documentElement, { clip: area, dpr: 1, fast: true, backgroundColor: '#fff' });
}
