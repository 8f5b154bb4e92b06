import { copiedTextOf, copiedTexts } from './editors.ts';
import { isLegible } from './legibility.ts';
import { flatChildrenOf, is, isElement, isLaidOut, isText, nextElementOf, renderedTextOf, tagOf } from './nodes.ts';
import { withoutPasswords } from './passwords.ts';
import { isFrame, readableDocumentOf, scopesIn } from './roots.ts';
import { hidesContent, isInHiddenSubtree, layoutOf, styleOf } from './visibility.ts';

/** Their children are code, a field's first value, or a fallback that is not drawn. */
const SHOWS_NO_CHILDREN =
  /^(?:script|style|template|noscript|head|defs|title|desc|metadata|textarea|canvas|video|audio)$/;

const KEEPS_SPACE = /^(?:pre|pre-wrap|break-spaces|preserve.*)$/;
/** Measuring text takes ten times as long as reading it, so past this length it is done only for what was asked for. */
const MAX_COUNTED_CHARS = 5_000;

/** The child nodes that the element offers for drawing, through shadow roots and same-origin frames. */
function offeredChildrenOf(element: Element): Node[] {
  if (copiedTexts.has(element)) return [];
  if (isFrame(element)) return [readableDocumentOf(element)?.body ?? []].flat();
  if (SHOWS_NO_CHILDREN.test(tagOf(element)) || styleOf(element).contentVisibility === 'hidden') return [];
  const children = flatChildrenOf(element);
  const isFolded = is(element, 'details') && !element.open;
  return isFolded ? children.filter((child) => isElement(child) && is(child, 'summary')) : children;
}

function isDrawn(child: Node): boolean {
  if (!isElement(child)) return isText(child);
  return !hidesContent(child) && !(isFrame(child) && styleOf(child).visibility !== 'visible');
}

/** The child nodes that are drawn. Each is judged when it is reached, as a reader may stop early in a long table. */
export function* drawnChildrenOf(element: Element): Generator<Node> {
  for (const child of offeredChildrenOf(element)) if (isDrawn(child)) yield child;
}

/** What a person reads of one text node in a drawn element. */
export function shownTextOf(text: Text, holder: Element): string {
  const { data } = text;
  if (!data.trim()) return data;
  const isShown = styleOf(holder).visibility === 'visible' && isLegible(text, holder);
  return isShown ? withoutPasswords(data, holder) : '';
}

function inCase(text: string, textTransform: string): string {
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'lowercase') return text.toLowerCase();
  return textTransform === 'capitalize' ? text.replace(/(?<=^|\s)\p{Ll}/gu, (first) => first.toUpperCase()) : text;
}

/** Joins text as `innerText` does, which itself neither enters shadow roots nor knows what is unseen. */
class TextLayout {
  text = '';
  #breaks = 0;
  #hasSpace = false;
  #isLineStart = true;

  breakLine(count: number): void {
    this.#breaks = Math.max(this.#breaks, count);
  }

  write(piece: string): void {
    if (!piece) return;
    if (this.#breaks > 0) this.text += this.text && '\n'.repeat(this.#breaks);
    else if (this.#hasSpace && !this.#isLineStart && !/^[\n\t]/.test(piece)) this.text += ' ';
    this.text += piece;
    this.#breaks = 0;
    this.#hasSpace = false;
    this.#isLineStart = piece.endsWith('\n') || piece.endsWith('\t');
  }

  writeNode(text: Text, holder: Element): void {
    const shown = shownTextOf(text, holder);
    if (!shown) return;
    const { whiteSpace, textTransform } = styleOf(holder);
    const cased = inCase(shown, textTransform);
    if (KEEPS_SPACE.test(whiteSpace)) {
      this.write(cased);
      return;
    }
    const folded = cased.replace(whiteSpace === 'pre-line' ? /[ \t]+/g : /[ \t\r\n]{2,}|[\t\r\n]/g, ' ');
    const startsWithSpace = folded.startsWith(' ');
    const endsWithSpace = folded.endsWith(' ');
    this.#hasSpace ||= startsWithSpace;
    this.write(folded.slice(startsWithSpace ? 1 : 0, endsWithSpace ? -1 : undefined));
    this.#hasSpace ||= endsWithSpace;
  }
}

/** Options have no boxes, yet a person can open the list. */
function listedOptionsOf(element: Element): string {
  if (!is(element, 'select') || styleOf(element).visibility !== 'visible') return '';
  return [...element.options].map((option) => option.label).join('\n');
}

function lineBreaksAround(element: Element): number {
  if (is(element, 'p')) return 2;
  if (is(element, 'select') || isFrame(element)) return 1;
  return /^(?:inline|contents|ruby|math|table-cell)/.test(layoutOf(element).display) ? 0 : 1;
}

/** The text that a person can see in an element. The reading stops some way past `enoughChars`. */
export function visibleTextOf(top: Element, enoughChars = Number.POSITIVE_INFINITY): string {
  const copied = copiedTextOf(top);
  if (copied !== undefined) return withoutPasswords(copied);
  const list = is(top, 'option') ? top.closest('select') : null;
  if (isInHiddenSubtree(list ?? top)) return '';
  if (list) return (top as HTMLOptionElement).label;
  const layout = new TextLayout();
  /** The elements that are being read, outermost first. A page can nest deeper than the call stack. */
  const open: { element: Element; children: Iterator<Node>; breaks: number }[] = [];
  const enter = (element: Element) => {
    const breaks = lineBreaksAround(element);
    if (is(element, 'br')) layout.write('\n');
    layout.breakLine(breaks);
    layout.write(copiedTexts.get(element) ?? listedOptionsOf(element));
    open.push({ element, children: is(element, 'select') ? [].values() : drawnChildrenOf(element), breaks });
  };
  enter(top);
  // The spare characters let a cut be checked for secrets.
  for (let inner = open.at(-1); inner && layout.text.length < enoughChars + 1_000; inner = open.at(-1)) {
    const { value: child, done } = inner.children.next();
    if (done) {
      if (layoutOf(inner.element).display === 'table-cell' && nextElementOf(inner.element)) layout.write('\t');
      layout.breakLine(inner.breaks);
      open.pop();
    } else if (isText(child)) layout.writeNode(child, inner.element);
    else enter(child as Element);
  }
  return withoutPasswords(layout.text);
}

/** At least the first `enoughChars` of the visible text, and its length. That of a long text may include unseen parts. */
export function startOfText(top: Element, enoughChars = 0): { text: string; length: number } {
  // The browser's own count leaves out shadow roots, frames and the lines that editors do not draw.
  const limit =
    scopesIn(top).length > 1 || copiedTexts.size > 0
      ? Number.POSITIVE_INFINITY
      : Math.max(enoughChars, MAX_COUNTED_CHARS);
  const text = visibleTextOf(top, limit).trim();
  const isWhole = text.length <= limit;
  return { text, length: isWhole ? text.length : Math.max(text.length, renderedTextOf(top).trim().length) };
}

/** For a result that also says whether the element is visible: one that is not displayed is known by its markup's text. */
export function reportedTextOf(element: Element, enoughChars?: number): string {
  const isDisplayed = isLaidOut(element) || styleOf(element).display === 'contents';
  return isDisplayed ? visibleTextOf(element, enoughChars) : withoutPasswords(renderedTextOf(element), element);
}
