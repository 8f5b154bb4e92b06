import { attribute, rectOf } from '../dom/nodes.ts';
import { library } from './library.ts';

export interface Cell {
  text: string;
}

export interface Row<Content extends Cell = Cell> {
  element: Element;
  /** Its number in the whole list, if the page gives one. */
  index: number | undefined;
  /** It is no part of the body that scrolls. */
  edge?: 'head' | 'foot';
  /** Measuring text is slow, so it is done only for the rows that are wanted. */
  read(): Content[];
  /** The cells that say which column they are in. Only a grid that has these can draw some columns and not others. */
  numberedCells?: Element[];
}

/** A table, a grid or a repeated block. */
export interface Source<Content extends Cell = Cell> {
  kind: 'table' | 'list';
  top: Element;
  /** A selector picked its rows, so that others are missing is no surprise. */
  isPart?: boolean;
  /** The rows that are drawn now, in the order in which they are shown. */
  rows(): Row<Content>[];
  /** Puts cells into columns, and gives rows of equal length. */
  layOut(records: Content[][]): Iterable<string[]>;
}

export function numberIn(element: Element, name: string): number | undefined {
  const value = attribute(element, name);
  return value && /^\d{1,15}$/.test(value) ? Number(value) : undefined;
}

export const isBlank = (cells: Cell[]) => cells.every(({ text }) => text === '');

/** Virtual lists reuse their elements in any order. Numbers that are missing or repeated are taken off. */
export function inShownOrder<Item extends Pick<Row, 'element' | 'index'>>(rows: Item[]): Item[] {
  const indexes = new Set(rows.map(({ index }) => index));
  const isNumbered = indexes.size === rows.length && !indexes.has(undefined);
  if (!isNumbered) for (const row of rows) row.index = undefined;
  const last = rows.at(-1)?.element;
  if (isNumbered && last?.matches('[aria-rowindex], [aria-posinset]')) {
    return rows.sort((a, b) => Number(a.index) - Number(b.index));
  }
  if (!last || library.styleOf(last).position !== 'absolute') return rows;
  const forwards = library.styleOf(last).direction === 'rtl' ? -1 : 1;
  const placed = rows.map((row) => ({ row, box: rectOf(row.element) }));
  placed.sort((a, b) => Math.round(a.box.top - b.box.top) || forwards * (a.box.left - b.box.left));
  return placed.map(({ row }) => row);
}

/** How many rows the page says that there are, drawn or not, headers included. */
export function declaredRowCountOf({ top, isPart }: Source, rows: Row[]): number | undefined {
  if (isPart) return undefined;
  const last = rows.at(-1)?.element;
  return numberIn(top, 'aria-rowcount') ?? (last && numberIn(last, 'aria-setsize'));
}
