import { snapdom } from '@zumer/snapdom';
import type { Render } from '../pictures.ts';

/** Draws a part of the page from its DOM, for a tab that the browser itself does not draw. It may draw more, to the right. */
export const render: Render = (subject, backgroundColor, density) => {
  // To compress an image it would call `decode`, which never ends in a tab that has not been drawn.
  const options = { dpr: density, fast: true, backgroundColor, compress: false };
  if ('nodeType' in subject) return snapdom.toCanvas(subject, options);
  // It misplaces an area that lies wholly in the overflow of a right-to-left page, so the area is widened.
  const width = subject.x < 0 ? Math.max(subject.width, innerWidth - subject.x) : subject.width;
  return snapdom.toCanvas(document.documentElement, { ...options, clip: { ...subject, width } });
};
