import { MARGINS } from '../core/excerpt.ts';
import { foldSpace, MASK } from '../core/text.ts';
import { MIN_SEARCHED_CHARS, replaceSpans, type Span, ValueFinder, WEB_ORIGIN } from './finder.ts';

/** Outlines write any `[e1]` in a page's text as `(e1)`, so in one this is always a ref. */
export const OUTLINE_REF = /\[e\d+\]/g;
/** The tags that leave a word whole on the screen. */
const INLINE_TAGS =
  /(<\/?(?:a|abbr|b|cite|code|del|em|font|i|ins|kbd|mark|s|samp|small|span|strong|su[bp]|u|var|wbr)(?:\s(?:"[^"]*"|[^"<>])*)?>)/;

export function isTooShortToMask(value: string): boolean {
  return foldSpace(value).length < MIN_SEARCHED_CHARS;
}

/** For spans in the order of their starts, gives a test of whether one holds `inner`. Ask it in that order too. */
function containment(outers: Span[]): (inner: Span) => boolean {
  let next = 0;
  let farthestEnd = -1;
  return (inner) => {
    for (let outer = outers[next]; outer && outer.start <= inner.start; outer = outers[++next]) {
      farthestEnd = Math.max(farthestEnd, outer.end);
    }
    return inner.end <= farthestEnd;
  };
}

/** `split` gives the text at the even places, and what its pattern captured at the odd ones. */
const isEven = (_: string, index: number) => index % 2 === 0;

/** Takes values out of text. */
export class Masker {
  readonly #finder = new ValueFinder();

  constructor(values: string[]) {
    for (const value of values) if (!isTooShortToMask(value)) this.#finder.add(value, { inParts: true });
  }

  #spansIn(text: string, spared?: RegExp): Span[] {
    const found = this.#finder.find(text);
    if (!spared || found.length === 0) return found;
    const spans = [...text.matchAll(spared)].map(({ index, 0: match }) => ({
      start: index,
      end: index + match.length,
    }));
    const isSpared = containment(spans);
    return found.filter((span) => !isSpared(span));
  }

  /** A value that lies wholly inside a match of `spared` is there by chance, and stays. */
  mask(text: string, spared?: RegExp): string {
    const plain = this.dropMargins(text);
    return replaceSpans(plain, this.#spansIn(plain, spared), () => MASK);
  }

  /** Leaves the origin, without which nothing could use the address. */
  maskAddress(url: string): string {
    return this.mask(url, new RegExp(WEB_ORIGIN, 'g'));
  }

  /** A value may run over several lines. Their number stays the same, since it is what pages are counted in. */
  maskOutline(lines: string[]): string[] {
    const text = lines.join('\n');
    const maskEachLine = ({ start, end }: Span) => text.slice(start, end).replace(/\S.*/g, MASK);
    return lines.length === 0 ? [] : replaceSpans(text, this.#spansIn(text, OUTLINE_REF), maskEachLine).split('\n');
  }

  /** Masks the values that run over an edge of a piece. */
  #maskSplitValues(pieces: string[]): string[] {
    const spans = this.#finder.find(pieces.join(''));
    let start = 0;
    let firstOpen = 0;
    return pieces.map((piece) => {
      const [from, to] = [start, start + piece.length];
      start = to;
      while ((spans[firstOpen]?.end ?? Number.POSITIVE_INFINITY) <= from) firstOpen++;
      const split: Span[] = [];
      for (let next = firstOpen, span = spans[next]; span && span.start < to; span = spans[++next]) {
        const crossesEdge = span.end > from && (span.start < from || span.end > to);
        if (crossesEdge) split.push({ start: span.start - from, end: span.end - from });
      }
      return piece && replaceSpans(piece, split, () => MASK);
    });
  }

  /** Drops the margins of excerpts, and masks what they show to be a piece of a value. Other values stay. */
  dropMargins(text: string): string {
    const pieces = text.split(MARGINS);
    if (pieces.length === 1) return text;
    return this.#maskSplitValues(pieces).filter(isEven).join('');
  }

  /** Masks a value that tags divide, as a search's highlight does. Other values stay. */
  maskAcrossTags(html: string): string {
    const pieces = html.split(INLINE_TAGS);
    const texts = this.#maskSplitValues(pieces.filter(isEven));
    return pieces.map((piece, index) => (index % 2 === 0 ? texts[index / 2] : piece)).join('');
  }
}
