import { snapdom } from '@zumer/snapdom';
import type { Area } from '../pictures.ts';

/** Draws a part of the page from its DOM, for a tab that the browser itself does not draw. */
export function render(subject: Area | Element): Promise<HTMLCanvasElement> {
  const options = { dpr: 1, fast: true, backgroundColor: '#fff' };
  if ('nodeType' in subject) return snapdom.toCanvas(subject, options);
  return snapdom.toCanvas(document.documentElement, { ...options, clip: subject });
}
