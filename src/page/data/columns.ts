import type { Cell } from './source.ts';

/** A piece of a repeated block, with what tells it from the other pieces. */
export interface Part extends Cell {
  tag: string;
  /** Its classes, and the other names that the page's code has for it. */
  marks: string[];
  /** Those of the elements between it and the block. */
  outerMarks: string[];
}

/** Aligning takes time in proportion to the number of columns. */
const MAX_COLUMNS = 200;
const PLAIN_NAME = /^[a-z][\w-]{0,39}$/i;

/** From 0 to 1. */
export function shareInCommon(a: string[], b: string[]): number {
  const shared = a.filter((mark) => b.includes(mark)).length;
  return shared === 0 ? Number(a.length + b.length === 0) : shared / (a.length + b.length - shared);
}

/** "$12.50" and "$8.00" have one shape, and "Sale" another. */
const shapeOf = (text: string) =>
  text
    .slice(0, 40)
    .replace(/\p{L}[\p{L} ]*/gu, 'a')
    .replace(/\d[\d,.]*/g, '9')
    .slice(0, 3);

/** It is 0 for parts that cannot share a column. */
function likenessOf(a: Part, b: Part): number {
  const own = shareInCommon(a.marks, b.marks);
  const outer = shareInCommon(a.outerMarks, b.outerMarks);
  const sharesMark = own > 0 && a.marks.length > 0;
  if (!sharesMark) {
    const isMarkedApart = a.marks.length > 0 && b.marks.length > 0;
    const isPlacedApart = outer === 0 && a.outerMarks.length > 0 && b.outerMarks.length > 0;
    if (a.tag !== b.tag || isMarkedApart || isPlacedApart) return 0;
  }
  const isSameLabel = !sharesMark && a.text === b.text;
  const wording = Number(shapeOf(a.text) === shapeOf(b.text)) + Number(isSameLabel);
  // Squared, so that one sure match counts for more than two doubtful ones.
  return (1 + 4 * own + 2 * outer + Number(a.tag === b.tag) + wording / 2) ** 2;
}

/** For each part, the column that it belongs in, if any: the best pairing that keeps the order of both. */
function align(parts: Part[], columns: Part[]): (Part | undefined)[] {
  const width = columns.length + 1;
  const best = new Float64Array((parts.length + 1) * width);
  const isPaired = new Uint8Array(best.length);
  const bestAt = (at: number) => best[at] as number;
  for (let part = parts.length - 1; part >= 0; part--) {
    for (let column = columns.length - 1; column >= 0; column--) {
      const at = part * width + column;
      const likeness = likenessOf(parts[part] as Part, columns[column] as Part);
      const paired = likeness + bestAt(at + width + 1);
      const unpaired = Math.max(bestAt(at + 1), bestAt(at + width));
      isPaired[at] = Number(likeness > 0 && paired >= unpaired);
      best[at] = Math.max(paired, unpaired);
    }
  }
  let column = 0;
  return parts.map((_, part) => {
    for (; column < columns.length; column++) {
      const at = part * width + column;
      if (isPaired[at]) return columns[column++];
      if (bestAt(at + width) >= bestAt(at + 1)) break;
    }
    return undefined;
  });
}

/** A column is named as the page's code names it. A long list of classes is about looks, so the tag serves instead. */
function headerOf(columns: Part[]): string[] {
  const uses = new Map<string, number>();
  return columns.map(({ tag, marks }) => {
    const mark = marks.length <= 2 ? marks.find((each) => PLAIN_NAME.test(each)) : undefined;
    const name = mark?.replace(/.*__(?=.)/, '') ?? tag;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use === 1 ? name : `${name} ${use}`;
  });
}

/** Gives a header and a line for each block. A column is known by the first part that was put into it. */
export function* layOutParts(records: Part[][]): Iterable<string[]> {
  const columns: Part[] = [];
  const overflow: Part = { text: '', tag: 'more', marks: [], outerMarks: [] };
  const lines = records.map((parts) => ({ parts, texts: new Map<Part, string>() }));
  const used = new Set<Part>();
  // The fullest blocks go first, since they show which parts are different things.
  for (const { parts, texts } of lines.toSorted((a, b) => b.parts.length - a.parts.length)) {
    const paired = align(parts, columns);
    let next = 0;
    for (const [place, part] of parts.entries()) {
      let column = paired[place];
      if (column) next = columns.indexOf(column, next) + 1;
      else if (columns.length < MAX_COLUMNS) columns.splice(next++, 0, part);
      else column = overflow;
      column ??= part;
      if (!part.text) continue;
      texts.set(column, `${texts.get(column) ?? ''} ${part.text}`.trimStart());
      used.add(column);
    }
  }
  const kept = [...columns, overflow].filter((column) => used.has(column));
  if (kept.length > 0) yield headerOf(kept);
  for (const { texts } of lines) yield kept.map((column) => texts.get(column) ?? '');
}
