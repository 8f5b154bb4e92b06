import { unescaped } from '../../privacy/decoding.ts';
import {
  byPosition,
  type Match,
  MIN_SEARCHED_CHARS,
  matchesAt,
  type Span,
  type ValueFinder,
} from '../../privacy/finder.ts';
import { cssRegions } from './syntax/css.ts';
import { formRegions, isJson, jsonRegions, lineRegions } from './syntax/data.ts';
import { htmlRegions, xmlRegions } from './syntax/markup.ts';
import type { Context, Place, Region, RegionReader, Syntax } from './syntax/region.ts';
import { scriptRegions } from './syntax/script.ts';

const READERS: Record<Syntax, RegionReader> = {
  script: scriptRegions,
  css: cssRegions,
  html: htmlRegions,
  xml: xmlRegions,
  json: jsonRegions,
  lines: lineRegions,
  form: formRegions,
  opaque: () => undefined,
};
const MAX_NESTING = 8;
const MAX_WORD_CHARS = 12;
/** What must come before and after a value for it to stand alone. */
const PARAMETER = [/(?<=(?:^|[?&])[\w%.-]{1,100}=)/y, /(?![^&#\s"])/y] as const;
const JSON_VALUE = [/(?<=":\s?")/y, /(?=")/y] as const;
const WORD = [/(?<![A-Za-z\d](?<!%[\dA-F]{2}|\\[nrt]|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}))/y, /(?![A-Za-z\d])/y] as const;
/** In a text of no known syntax, these are the places of a name. */
const NAMES = [
  [/(?<=[?&])/y, /(?==)/y],
  [/(?<=[{,]\s?")/y, /(?=":)/y],
  [/(?<=\b(?:type=["']?|name="))/y, /(?![\w-])/y],
] as const;
const LABEL = /([\w-]+)["']?\s?[:=]\s?["']?$/;

/** A private value in a text, and what it is to the syntax around it. */
export interface Occurrence extends Span {
  value: string;
  place: Place;
  /** Set if the value is the whole of what is kept under this name. */
  label?: string;
  isInScript?: boolean;
  /** The value runs on outside this region. */
  isPiece?: boolean;
}

type Surroundings = Context & { isInScript?: boolean; depth?: number };

function isBetween([before, after]: readonly [RegExp, RegExp], text: string, { start, end }: Span): boolean {
  return matchesAt(before, text, start) && matchesAt(after, text, end);
}

/** A value that could be part of something else counts only as a whole word. */
function standsAlone(match: Match, text: string): boolean {
  const { value } = match;
  const isWord = value.length <= MAX_WORD_CHARS && /^(?:[a-z]+|\d+)$/i.test(value);
  return (!isWord && value.length >= MIN_SEARCHED_CHARS) || isBetween(WORD, text, match);
}

/** A password may look like markup, or like a little JSON. */
function guessSyntax(text: string, [first]: Match[]): Syntax {
  const isOneValue = first !== undefined && first.end - first.start >= text.trim().length;
  if (isJson(text) && !(isOneValue && (text.length <= MAX_WORD_CHARS || text.startsWith('"')))) return 'json';
  if (isOneValue) return 'opaque';
  return /^\s*<[a-z!?]/i.test(text) && text.trimEnd().endsWith('>') ? 'html' : 'lines';
}

function inPlainText(text: string, match: Match, context: Surroundings): Occurrence[] {
  const { value, start, end } = match;
  const { place = 'literal', isInScript } = context;
  const isWhole = text.slice(start, end).length === text.trim().length;
  const label = isWhole ? context.label : LABEL.exec(text.slice(Math.max(0, start - 100), start))?.[1];
  const isWholeValue = (isWhole && label) || isBetween(PARAMETER, text, match) || isBetween(JSON_VALUE, text, match);
  if (value.length < MIN_SEARCHED_CHARS && !isWholeValue) return [];
  if (place === 'number' && !isWhole) return [];
  const isName = NAMES.some((around) => isBetween(around, text, match));
  // Inside a longer string of a script, a short number is most often a size or a coordinate.
  const isNumber = isInScript && !isWhole && /^\d{1,8}$/.test(value);
  const placeOfValue = isNumber ? 'number' : place;
  return [{ value, start, end, place: isName ? 'name' : placeOfValue, label, isInScript }];
}

/** A string is taken whole, so that no escape is cut in two. */
function piecesOf({ value, start, end }: Match, regions: Region[]): Occurrence[] {
  const values = regions.filter(({ place, syntax }) => place !== 'name' && place !== 'number' && !syntax);
  return values.map((region) => {
    const clipped = { start: Math.max(start, region.start), end: Math.min(end, region.end) };
    const span = region.escapes === 'backslash' ? { start: region.start, end: region.end } : clipped;
    return { ...span, value, place: 'text', isPiece: true };
  });
}

function inRegion(text: string, region: Region, finder: ValueFinder, outer: Surroundings): Occurrence[] {
  const { start, end, escapes, syntax, label, place = outer.place } = region;
  const decoded = unescaped(text.slice(start, end), escapes);
  const inner = { syntax, label, place, isInScript: outer.isInScript, depth: (outer.depth ?? 0) + 1 };
  return occurrencesIn(decoded.text, finder, inner).map((found) => ({
    ...found,
    start: start + decoded.originalIndex(found.start),
    end: start + decoded.originalIndex(found.end),
  }));
}

/** The occurrences of the matches that lie in no single region. */
function acrossRegions(matches: Match[], regions: Region[], syntax: Syntax): Occurrence[] {
  let first = 0;
  return matches.flatMap((match): Occurrence[] => {
    const { value, start, end } = match;
    while ((regions[first]?.end ?? Infinity) <= start) first++;
    let last = first;
    while ((regions[last]?.start ?? Infinity) < end) last++;
    const touched = regions.slice(first, last);
    if (touched.some((region) => region.start <= start && end <= region.end)) return [];
    if (syntax === 'form' || syntax === 'lines') return [{ value, start, end, place: 'text' }];
    const isCode = syntax === 'script' && end - start <= MAX_WORD_CHARS;
    const pieces = isCode ? [] : piecesOf(match, touched);
    return pieces.length > 0 ? pieces : [{ value, start, end, place: 'code' }];
  });
}

function regionsAround(matches: Match[], text: string, syntax: Syntax): Region[] | undefined {
  const isMatched = new Uint8Array(text.length);
  for (const { start, end } of matches) isMatched.fill(1, start, end);
  const isWanted = ({ start, end }: Span) => isMatched.subarray(start, end).includes(1);
  return READERS[syntax](text, isWanted)?.filter(isWanted);
}

/** Finds the values in a text, and in the texts that are nested in it. Only a text that holds one is parsed. */
export function occurrencesIn(text: string, finder: ValueFinder, context: Surroundings): Occurrence[] {
  const matches = finder.find(text).filter((match) => standsAlone(match, text));
  if (matches.length === 0) return [];
  const syntax = context.syntax ?? guessSyntax(text, matches);
  const mayNest = context.place !== 'name' && (context.depth ?? 0) < MAX_NESTING;
  const regions = mayNest && regionsAround(matches, text, syntax);
  const isMislabelled = !regions && mayNest && context.syntax && context.syntax !== 'opaque';
  if (isMislabelled) return occurrencesIn(text, finder, { ...context, syntax: undefined });
  if (!regions) return matches.flatMap((match) => inPlainText(text, match, context));

  const surroundings = { ...context, isInScript: context.isInScript || syntax === 'script' };
  const found = regions.flatMap((region) => inRegion(text, region, finder, surroundings));
  return [...found, ...acrossRegions(matches, regions, syntax)].sort(byPosition);
}
