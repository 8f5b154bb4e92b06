import { clipperAt } from '../dom/clipping.ts';
import { centerOf, elementsAt, isInside, topRectOf } from '../dom/geometry.ts';
import { alphaOf } from '../dom/legibility.ts';
import { labelsOf, visibleProxyOf } from '../dom/names.ts';
import {
  childElementsOf,
  contains,
  findUp,
  isHtml,
  matches,
  ownTextOf,
  parentOf,
  selectAll,
  tagOf,
  textContentOf,
  viewOf,
} from '../dom/nodes.ts';
import { isControl } from '../dom/roles.ts';
import { isFrame } from '../dom/roots.ts';
import { visibleTextOf } from '../dom/text.ts';
import { isVisible, layoutOf, styleOf } from '../dom/visibility.ts';
import type { Point } from '../protocol.ts';

const SHAPES = 'rect, circle, ellipse, path, polygon';
/** A shape may have a caption and a badge beside its label. One that spans more texts is a backdrop or a cover. */
const MAX_OTHER_LABELS = 2;

const ignoresPointer = (element: Element) => styleOf(element).pointerEvents === 'none';
const takesClicks = (element: Element) => isControl(element) || matches(element, '[onclick], [onmousedown]');
const hasText = (element: Element) => visibleTextOf(element, 1).trim() !== '';

/** The child of `outer` that is or holds `inner`. */
function branchOf(outer: Element, inner: Element): Element {
  return findUp(inner, (each) => parentOf(each) === outer) ?? inner;
}

/** Whether the element is or lies in something that takes clicks itself, below `outer`. */
function hasOwnReceiver(element: Element, outer: Element): boolean {
  return findUp(element, (each) => each === outer || takesClicks(each)) !== outer;
}

/** Whether `pointer-events: none` sets the element apart from others like it, as it does an item that is turned off. */
function isSingledOut(element: Element): boolean {
  const outermost = findUp(element, (each) => !ignoresPointer(parentOf(each) ?? each)) ?? element;
  const siblings = childElementsOf(parentOf(outermost) ?? outermost);
  return siblings.some((each) => tagOf(each) === tagOf(outermost) && !ignoresPointer(each) && hasText(each));
}

/** What lies at the point, topmost first. An animation makes the element count, and changes nothing in the DOM. */
function stackAt(point: Point, element: Element): Element[] {
  const forced = Element.prototype.animate.call(element, { pointerEvents: ['auto', 'auto'] }, { fill: 'both' });
  const stack = elementsAt(point, element);
  forced.cancel();
  return stack;
}

/** The text or icon of a control or a card often leaves its clicks to what is around it. */
function isContentOf(ancestor: Element, element: Element, at: Point): boolean {
  // The input of a custom widget is no receiver of its own, as it leaves its clicks to the widget.
  if (hasOwnReceiver(element, ancestor) && !matches(element, 'input:not([type=button], [type=submit])')) return false;
  if (findUp(ancestor, isControl)) return true;
  const isClickable = styleOf(ancestor).cursor === 'pointer' || findUp(ancestor, takesClicks) !== undefined;
  if (!isClickable || matches(ancestor, 'html, body')) return false;
  return ignoresPointer(element) ? !isSingledOut(element) : stackAt(at, element).includes(element);
}

/** A tinted box over HTML is how a page shows that it is busy, whereas an SVG shape is often tinted for its looks. */
function isSeeThrough(shape: Element): boolean {
  const { opacity, backgroundColor, backgroundImage, fill, fillOpacity } = styleOf(shape);
  if (!isHtml(shape)) return alphaOf(fill) * Number(fillOpacity) * Number(opacity) < 1;
  const isUnpainted = alphaOf(backgroundColor) === 0 && backgroundImage === 'none';
  return opacity === '0' || (isUnpainted && !matches(shape, 'img, canvas, video'));
}

function isDrawnOver(shape: Element, label: Element, at: Point): boolean {
  if (!ignoresPointer(label)) return true;
  const stack = stackAt(at, label);
  if (stack.includes(label)) return stack.indexOf(shape) < stack.indexOf(label);
  return Boolean(label.compareDocumentPosition(shape) & Node.DOCUMENT_POSITION_FOLLOWING);
}

function spansOtherContent(shape: Element, label: Element, group: Element): boolean {
  const box = topRectOf(shape);
  if (layoutOf(shape).position === 'fixed' || box.width * box.height > (innerWidth * innerHeight) / 2) return true;
  const others = selectAll(group, '*')
    .filter((each) => each !== shape && !contains(label, each) && (ownTextOf(each).trim() || isControl(each)))
    .filter((each) => isInside(centerOf(topRectOf(each)), box) && isVisible(each));
  return others.length > MAX_OTHER_LABELS || others.some(isControl);
}

/** Whether the element is a label that is drawn over or under a wordless shape, which takes the clicks for both. */
function isLabelOf(shape: Element, label: Element, at: Point): boolean {
  const group = findUp(shape, (each) => contains(each, label));
  if (!group || viewOf(shape) !== viewOf(label) || isFrame(shape)) return false;
  if (!textContentOf(label).trim() || hasOwnReceiver(label, group)) return false;
  // Either would belong to another pair if its own branch had the other half.
  if (hasText(branchOf(group, shape)) || selectAll(branchOf(group, label), SHAPES).length > 0) return false;
  if (spansOtherContent(shape, label, group)) return false;
  if (!isDrawnOver(shape, label, at)) return true;
  const isCursorHidden = styleOf(label).cursor === 'pointer' && styleOf(shape).cursor !== 'pointer';
  return isSeeThrough(shape) && !isCursorHidden && !matches(group, 'html, body');
}

/** Whether a click at the point, which lands on `hit`, activates `element`. */
export function hitsTarget(hit: Element, element: Element, at: Point): boolean {
  if (contains(element, hit)) return true;
  const label = [...labelsOf(element), visibleProxyOf(element)].find((each) => each && contains(each, hit));
  if (label) {
    const control = findUp(hit, isControl);
    return !control || !contains(label, control);
  }
  if (clipperAt(element, at)) return false;
  return contains(hit, element) ? isContentOf(hit, element, at) : isLabelOf(hit, element, at);
}
