import { type Options, parse, type Token, tokTypes } from 'acorn';
import type { Span } from '../../../privacy/finder.ts';
import type { Region, RegionReader } from './region.ts';

/** Reads a classic script, a module and the body of an event handler alike. */
const OPTIONS: Options = {
  ecmaVersion: 'latest',
  allowImportExportEverywhere: true,
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
};
const CONTEXT_CHARS = 80;
const LABEL = /([\w$-]+)(?:["'\]]*\s*(?::|[!=]?==?)|["']\s*,)\s*$/;
const TAKES_CODE = /\b(?:eval|Function)\(\s*$/;
/** What comes before a string that names something of the language or the browser. */
const BEFORE_NAME = [
  /[\w$)\].]\[\s*$/,
  /\b(?:from|import|import\(|require\()\s*$/,
  /(?:\btypeof\b[^=;,&|]*|\.(?:type|key|code|method|tagName|nodeName|readyState)\s*)[!=]?==?\s*$/,
  /\b(?:type|method)\s*:\s*$/,
  /(?:EventListener|Event|Element\w*|Selector(?:All)?|Attribute|\.(?:on|closest|matches|getContext))\(\s*$/,
];
const AFTER_NAME = /^\s*(?:in\b|[!=]==?\s*typeof\b)/;
/** Captures the runs of a regular expression that stand for themselves. */
const PATTERN_PART = /\\[^./+]|\[(?:\\.|[^\]\\])*\]|\{[\d,]+\}|((?:[\w@.-]|\\[./+])+)/g;

function stringRegion(source: string, token: Span, content: Span): Region {
  const before = source.slice(Math.max(0, token.start - CONTEXT_CHARS), token.start);
  const after = source.slice(token.end, token.end + CONTEXT_CHARS);
  const isKey = /[{,]\s*$/.test(before) && /^\s*[:(]/.test(after);
  const isDirective = /^use \w+$/.test(source.slice(content.start, content.end));
  const isName = isKey || isDirective || AFTER_NAME.test(after) || BEFORE_NAME.some((each) => each.test(before));
  return {
    ...content,
    escapes: 'backslash',
    place: isName ? 'name' : 'literal',
    label: LABEL.exec(before)?.[1],
    syntax: TAKES_CODE.test(before) ? 'script' : undefined,
  };
}

function patternRegions(source: string, { start }: Span, end: number): Region[] {
  const runs = [...source.slice(start, end).matchAll(PATTERN_PART)].filter(([, run]) => run);
  return runs.map(({ index, 0: run }) => ({ start: start + index, end: start + index + run.length, place: 'name' }));
}

function regionsOfToken(source: string, token: Token): Region[] {
  const { type, start, end } = token;
  if (type === tokTypes.string) return [stringRegion(source, token, { start: start + 1, end: end - 1 })];
  if (type === tokTypes.template || type === tokTypes.invalidTemplate) {
    return [stringRegion(source, { start: start - 1, end: end + 1 }, { start, end })];
  }
  if (type === tokTypes.regexp) return patternRegions(source, token, source.lastIndexOf('/', end - 1));
  if (type !== tokTypes.num) return [];
  const label = LABEL.exec(source.slice(Math.max(0, start - CONTEXT_CHARS), start))?.[1];
  return [{ start, end, place: 'number', label }];
}

/** Only a parser can tell a regular expression from a division, so the tokens are taken from a full parse. */
export const scriptRegions: RegionReader = (source, isWanted) => {
  const regions: Region[] = [];
  const onToken = (token: Token) => {
    if (isWanted(token)) regions.push(...regionsOfToken(source, token));
  };
  const onComment = (isBlock: boolean, comment: string, _start: number, commentEnd: number) => {
    const end = isBlock ? commentEnd - '*/'.length : commentEnd;
    regions.push({ start: end - comment.length, end, place: 'literal' });
  };
  try {
    parse(source, { ...OPTIONS, onToken, onComment });
  } catch {
    return undefined;
  }
  return regions.sort((a, b) => a.start - b.start);
};
