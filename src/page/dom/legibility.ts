import { cached, inherited } from './cache.ts';
import { documentOf, findUp, parentInDocument, rectOf, selectAll, tagOf } from './nodes.ts';
import { isOpenEnded, isWithinReach } from './reach.ts';
import { layoutOf, styleOf } from './visibility.ts';

const SVG_TEXT = new Set(['text', 'tspan', 'textPath']);
const MIN_OPACITY = 0.05;
const MIN_TEXT_HEIGHT_PX = 3;

/** A computed colour has its alpha last, and only if that is not 1. */
export function alphaOf(color: string): number {
  if (color.startsWith('rgb(')) return 1;
  return color === 'none' ? 0 : Number(/(?:^rgba\(.*,|\/) ([\d.e-]+)\)$/.exec(color)?.[1] ?? 1);
}

const opacityOf = inherited(parentInDocument, (element, outer: number = 1) => {
  const { filter } = styleOf(element);
  const own = outer * Number(layoutOf(element).opacity);
  return filter === 'none' ? own : own * Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
});

/** A document viewer draws its pages on canvases, and lays the same words over them, transparent, to be selected. */
function isTextLayer(element: Element): boolean {
  const word = findUp(element, (each) => styleOf(each).display !== 'inline');
  const layer = word && styleOf(word).position === 'absolute' && word.parentElement;
  if (!layer || styleOf(layer).position === 'static') return false;
  const { width, height } = rectOf(layer);
  const hasSameSize = (box: DOMRect) => Math.abs(box.width - width) + Math.abs(box.height - height) < 4;
  return selectAll(layer.parentElement ?? layer, 'canvas')
    .map(rectOf)
    .some(hasSameSize);
}

function isStrong(color: string, opacity: number): boolean {
  return alphaOf(color) * opacity >= MIN_OPACITY;
}

function hasInk(element: Element): boolean {
  const style = styleOf(element);
  const opacity = opacityOf(element);
  if (opacity < MIN_OPACITY) return false;
  if (SVG_TEXT.has(tagOf(element))) {
    const { fill, fillOpacity, stroke, strokeOpacity } = style;
    return isStrong(fill, opacity * Number(fillOpacity)) || isStrong(stroke, opacity * Number(strokeOpacity));
  }
  if (isStrong(style.webkitTextFillColor, opacity)) return true;
  const isOutlined = style.webkitTextStrokeWidth !== '0px' && isStrong(style.webkitTextStrokeColor, opacity);
  const showsBackground = findUp(element, (each) => styleOf(each).backgroundClip.includes('text')) !== undefined;
  return isOutlined || showsBackground || style.textShadow !== 'none' || isTextLayer(element);
}

/** Every range slows the page's later changes until it is collected, so one serves a whole document. */
const ranges = new WeakMap<Document, Range>();

export function boxOfText(text: Text, holder: Element): DOMRect {
  const owner = documentOf(holder);
  let range = ranges.get(owner);
  if (!range) {
    range = owner.createRange();
    ranges.set(owner, range);
  }
  range.selectNodeContents(text);
  return range.getBoundingClientRect();
}

/** Measuring is slow, and what follows legible text in the same element is legible too, unless it may be cut off. */
const openHolders = cached(() => new Map<Element, Text>());

/** Whether a person could read a text in a visible element: it has a size and a colour, and is not clipped away. */
export function isLegible(text: Text, holder: Element): boolean {
  const known = openHolders();
  const earlier = known.get(holder);
  if (earlier && earlier.compareDocumentPosition(text) & earlier.DOCUMENT_POSITION_FOLLOWING) return true;
  const box = boxOfText(text, holder);
  if (box.height < MIN_TEXT_HEIGHT_PX) return false;
  // A combining mark or a joiner in a node of its own has no width.
  if (box.width === 0) return text.length <= 2;
  if (!hasInk(holder) || !isWithinReach(box, holder)) return false;
  if (text.nextSibling && isOpenEnded(holder)) known.set(holder, text);
  return true;
}
