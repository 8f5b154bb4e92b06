import { stringify } from 'csv-stringify/sync';
import { pageOfText, type TextPage, type TextRange } from './paging.ts';

const STARTS_FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
/** With a sign, and perhaps a currency, groups of digits, an exponent or a per cent sign. A lone sign stands for none. */
const SIGNED_NUMBER =
  /^[+-](?:\p{Sc}? ?(?:\d+(?:[,.' \u00a0\u202f]\d{3}|,\d\d(?=,))*(?:[.,]\d+)?|[.,]\d+)(?:e[+-]?\d+)?(?:[ \u00a0\u202f]?[%\p{Sc}])?)?$/iu;
const MAX_NUMBER_CHARS = 100;

function isFormula(text: string): boolean {
  return STARTS_FORMULA.test(text) && !(text.length <= MAX_NUMBER_CHARS && SIGNED_NUMBER.test(text));
}

/**
 * A file as spreadsheets expect it: without the byte order mark, Excel does not take it for UTF-8. The library's own
 * escaping of formulas would also turn negative numbers into text.
 */
export function csvFileOf(lines: string[][]): string {
  const cast = { string: (text: string) => (isFormula(text) ? `'${text}` : text) };
  return stringify(lines, { bom: true, record_delimiter: 'windows', quoted_match: /[;\t\r\n]/, cast });
}

/** A part of the CSV that ends with a row, unless a single row is longer than the range. */
export function pageOfCsv(lines: string[][], range: TextRange): TextPage & { cutsRow: boolean } {
  const rows = lines.map((line) => stringify([line], { quoted_match: /\r/ }));
  let length = 0;
  let maxChars = 0;
  for (const row of rows) {
    length += row.length;
    if (length - range.offset > range.maxChars) break;
    maxChars = length - range.offset;
  }
  const page = pageOfText(rows.join(''), maxChars > 0 ? { ...range, maxChars } : range);
  return { ...page, cutsRow: page.truncated && maxChars <= 0 };
}
