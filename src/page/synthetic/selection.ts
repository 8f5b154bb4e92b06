import { isTextField, type TextField } from '../dom/fields.ts';
import { pointInView } from '../dom/geometry.ts';
import { closest, documentOf, fire, is, isText, parentOf, rectOf, rootOf, viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import { styleOf } from '../dom/visibility.ts';
import type { Point } from '../protocol.ts';
import { fireSelectionChange, isEditable } from './editing.ts';

type Span = [start: number, end: number];

/** Extends the selection that a press began to another point. */
export type ExtendSelection = (to: Point) => void;

function caretAt(element: Element, at: Point): { node: Node; offset: number } | undefined {
  const { x, y } = pointInView(viewOf(element), at);
  const [owner, root] = [documentOf(element), rootOf(element)];
  if (owner.caretPositionFromPoint) {
    const caret = owner.caretPositionFromPoint(x, y, { shadowRoots: 'host' in root ? [root] : [] });
    return caret ? { node: caret.offsetNode, offset: caret.offset } : undefined;
  }
  const range = owner.caretRangeFromPoint(x, y);
  return range ? { node: range.startContainer, offset: range.startOffset } : undefined;
}

/** For an engine that gives no caret inside a field. It takes the text to start at the left and not to wrap. */
function measuredOffsetIn(field: TextField, at: Point): number {
  const { x, y } = pointInView(viewOf(field), at);
  const { fontStyle, fontWeight, fontSize, fontFamily, lineHeight, paddingLeft, paddingTop } = styleOf(field);
  const box = rectOf(field);
  const left = x - box.left - field.clientLeft - Number.parseFloat(paddingLeft) + field.scrollLeft;
  const top = y - box.top - field.clientTop - Number.parseFloat(paddingTop) + field.scrollTop;
  const linePx = Number.parseFloat(lineHeight) || Number.parseFloat(fontSize) * 1.2;
  const lines = field.value.split('\n').slice(0, Math.max(0, Math.floor(top / linePx)) + 1);
  const line = lines.at(-1) ?? '';
  const ruler = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D;
  ruler.font = `${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`;
  let offset = lines.join('\n').length - line.length;
  let start = 0;
  for (const character of line) {
    const { width } = ruler.measureText(character);
    if (start + width / 2 > left) break;
    start += width;
    offset += character.length;
  }
  return offset;
}

function wordAround(text: string, offset: number): Span {
  const words = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(text);
  const word = [words.containing(offset), words.containing(offset - 1)].find((each) => each?.isWordLike);
  const { index, segment } = word ?? words.containing(offset) ?? { index: offset, segment: '' };
  return [index, index + segment.length];
}

function lineAround(text: string, offset: number): Span {
  return [text.slice(0, offset).lastIndexOf('\n') + 1, `${text}\n`.indexOf('\n', offset)];
}

function selectInField(field: TextField, at: Point, clicks: number): ExtendSelection | undefined {
  // A field for a number or an email address can only be selected whole, and a password has no words.
  if (field.selectionStart === null || (is(field, 'input') && field.type === 'password' && clicks > 1)) {
    if (clicks > 1) field.select();
    return undefined;
  }
  const offsetAt = (point: Point) => {
    const caret = 'caretPositionFromPoint' in Document.prototype ? caretAt(field, point) : undefined;
    return caret?.node === field ? caret.offset : measuredOffsetIn(field, point);
  };
  const anchor = offsetAt(at);
  const span: Span = clicks === 1 ? [anchor, anchor] : (clicks === 2 ? wordAround : lineAround)(field.value, anchor);
  field.setSelectionRange(...span);
  return (to) => {
    const end = offsetAt(to);
    field.setSelectionRange(Math.min(anchor, end), Math.max(anchor, end), end < anchor ? 'backward' : 'forward');
  };
}

function selectInDocument(element: Element, at: Point, clicks: number): ExtendSelection | undefined {
  const selection = documentOf(element).getSelection();
  const caret = caretAt(element, at);
  if (!selection || !caret) return undefined;
  const { node, offset } = caret;
  const holder = isText(node) ? parentOf(node) : (node as Element);
  // The nearest caret may be in an editor beside the element, which would take the focus.
  if (!holder || isEditable(holder) !== isEditable(element)) return undefined;
  if (!fire(node, new Event('selectstart', { bubbles: true, cancelable: true }))) return undefined;

  const [start, end] = clicks === 2 && isText(node) ? wordAround(node.data, offset) : [offset, offset];
  selection.setBaseAndExtent(node, start, node, end);
  if (clicks === 3) {
    selection.modify('move', 'backward', 'paragraphboundary');
    selection.modify('extend', 'forward', 'paragraphboundary');
  }
  fireSelectionChange(element);
  return (to) => {
    const reached = caretAt(element, to);
    // The page clears the selection if it wants none.
    if (!reached || selection.rangeCount === 0) return;
    selection.extend(reached.node, reached.offset);
    fireSelectionChange(element);
  };
}

export function isSelectable(element: Element): boolean {
  if (isEditable(element)) return true;
  const { userSelect, webkitUserSelect } = styleOf(element);
  return (userSelect || webkitUserSelect) !== 'none' && !closest(element, 'button, input, select, canvas, img, video');
}

/** What a press does to the selection: one click places the caret, two select a word and three a paragraph. */
export function selectAt(element: Element, at: Point, clicks: number): ExtendSelection | undefined {
  const focused = focusedElement();
  if (isTextField(element)) return focused === element ? selectInField(element, at, clicks) : undefined;
  const hasPageMovedFocus = isEditable(focused) && !isEditable(element);
  return isSelectable(element) && !hasPageMovedFocus ? selectInDocument(element, at, clicks) : undefined;
}

/** How many characters are selected in the element's document. */
export function selectedCharsAround(element: Element): number {
  const focused = focusedElement();
  if (isTextField(focused)) return (focused.selectionEnd ?? 0) - (focused.selectionStart ?? 0);
  return String(documentOf(element).getSelection() ?? '').trim().length;
}
