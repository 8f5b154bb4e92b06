import { decodingsOf } from './decoding.ts';

/** A shorter value occurs in any text by chance. */
export const MIN_SEARCHED_CHARS = 4;
/**
 * A long value is found by its parts, so that a line of a key is found without the rest. The parts do not overlap:
 * if they did, whoever knew one could learn the next letter from whether it is masked.
 */
const MIN_PART_CHARS = 16;
const MAX_PART_CHARS = 2 * MIN_PART_CHARS;
const BITS_PER_CHAR = 7;
const FILTER_SIZE = 2 ** (2 * BITS_PER_CHAR);
export const WEB_ORIGIN = /^https?:\/\/[\w.:-]+/;
const TOKEN_CHAR = /[^\s"'<>\\]/;

export interface Span {
  start: number;
  end: number;
}

/** Sorts spans by their starts, with the longer first where two start together. */
export const byPosition = (a: Span, b: Span) => a.start - b.start || b.end - a.end;

interface Needle {
  text: string;
  value: string;
  isPart: boolean;
  startsValue: boolean;
  endsValue: boolean;
}

export type Match = Span & Omit<Needle, 'text'>;

/** The value as it is, and as a form's query, a one-line field and an outline would change it. */
function formsOf(value: string): string[] {
  const changed = [
    value,
    value.replaceAll(' ', '+'),
    value.replace(/[\r\n]/g, ''),
    value.replace(/\[(e\d+)\]/g, '($1)'),
  ];
  const forms = [...new Set(changed)].flatMap(decodingsOf).map(({ text }) => text.trim());
  const minChars = Math.min(forms[0]?.length || 1, MIN_SEARCHED_CHARS);
  return [...new Set(forms)].filter((form) => form.length >= minChars);
}

/** The origin of a secret address is no secret, so it is never a part by itself. */
function partsOf(form: string): string[] {
  const originChars = WEB_ORIGIN.exec(form)?.[0].length ?? 0;
  const count = Math.max(1, Math.floor((form.length - originChars) / MIN_PART_CHARS));
  const boundary = (index: number) => index && originChars + Math.round((index * (form.length - originChars)) / count);
  return Array.from({ length: count }, (_, index) => form.slice(boundary(index), boundary(index + 1)));
}

/** Packs the few characters from `index` on into a number, which is cheaper to look up than a slice. */
function keyAt(text: string, index: number, length: number): number {
  let key = 1;
  for (let next = index; next < index + length; next++) {
    key = (key << BITS_PER_CHAR) | (text.charCodeAt(next) & ((1 << BITS_PER_CHAR) - 1));
  }
  return key;
}

/** Joins the parts of a value that touch. */
function joinParts(matches: Match[]): Match[] {
  const joined: Match[] = [];
  const latest = new Map<string, Match>();
  for (const match of matches) {
    const before = latest.get(match.value);
    const isNextCopy = before?.end === match.start && !match.isPart;
    if (!before || before.end < match.start || isNextCopy) {
      latest.set(match.value, match);
      joined.push(match);
      continue;
    }
    if (match.start === before.start) before.startsValue ||= match.startsValue;
    if (match.end > before.end) Object.assign(before, { end: match.end, endsValue: match.endsValue });
    else if (match.end === before.end) before.endsValue ||= match.endsValue;
  }
  return joined;
}

/** Where a value breaks off, the word around the break may hold a piece of the next part. */
function widen(match: Match, text: string): Match {
  let { start, end } = match;
  const isInToken = (index: number) => TOKEN_CHAR.test(text.charAt(index));
  while (!match.startsValue && match.start - start < MAX_PART_CHARS && isInToken(start - 1)) start--;
  while (!match.endsValue && end - match.end < MAX_PART_CHARS && isInToken(end)) end++;
  return { ...match, start, end };
}

/** Finds values of any length and number, however they are escaped or spaced, in time proportional to the text. */
export class ValueFinder {
  readonly #needles = new Map<number, Needle[]>();
  readonly #keyLengths = new Set<number>();
  /** Marks the first two characters of each needle. This rules out most places in a text, faster than the map can. */
  readonly #starts = new Uint8Array(FILTER_SIZE);

  /** With `inParts`, a long part of the value is found too. */
  add(value: string, { inParts = false } = {}): void {
    const known = new Map<string, Needle>();
    for (const form of formsOf(value)) {
      const parts = inParts ? partsOf(form) : [form];
      for (const [index, text] of parts.entries()) {
        const needle = known.get(text) ?? {
          text,
          value,
          isPart: parts.length > 1,
          startsValue: false,
          endsValue: false,
        };
        needle.startsValue ||= index === 0;
        needle.endsValue ||= index === parts.length - 1;
        known.set(text, needle);
      }
    }
    for (const needle of known.values()) {
      const keyLength = Math.min(needle.text.length, MIN_SEARCHED_CHARS);
      const key = keyAt(needle.text, 0, keyLength);
      this.#keyLengths.add(keyLength);
      this.#starts[keyAt(needle.text, 0, 2) % FILTER_SIZE] = 1;
      const withSameKey = this.#needles.get(key);
      if (withSameKey) withSameKey.push(needle);
      else this.#needles.set(key, [needle]);
    }
  }

  /** In the order of their starts. Matches of different values may overlap. */
  find(original: string): Match[] {
    if (this.#needles.size === 0) return [];
    const matches: Match[] = [];
    for (const { text, originalIndex } of decodingsOf(original)) {
      for (const keyLength of this.#keyLengths) {
        for (let index = 0; index + keyLength <= text.length; index++) {
          if (keyLength > 1 && !this.#starts[keyAt(text, index, 2) % FILTER_SIZE]) continue;
          const candidates = this.#needles.get(keyAt(text, index, keyLength));
          if (!candidates) continue;
          for (const { text: sought, ...needle } of candidates.filter((each) => text.startsWith(each.text, index))) {
            matches.push({ ...needle, start: originalIndex(index), end: originalIndex(index + sought.length) });
          }
        }
      }
    }
    const widened = joinParts(matches.sort(byPosition)).map((match) => widen(match, original));
    return widened.sort(byPosition);
  }
}

/** Replaces spans that are in the order of their starts. One that lies inside an earlier one is skipped. */
export function replaceSpans<Found extends Span>(
  text: string,
  spans: Found[],
  replace: (span: Found) => string,
): string {
  let replaced = '';
  let done = 0;
  for (const span of spans) {
    if (span.end <= done) continue;
    const start = Math.max(span.start, done);
    replaced += text.slice(done, start) + replace({ ...span, start });
    done = span.end;
  }
  return replaced + text.slice(done);
}

/** Whether the sticky pattern matches at this place. */
export function matchesAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}
