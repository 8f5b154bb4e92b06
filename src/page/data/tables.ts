import { attribute, closest, flatChildrenOf, isElement, matches, parentOf, selectAll, tagOf } from '../dom/nodes.ts';
import { CellReader } from './cell-text.ts';
import { library } from './library.ts';
import { type Cell, inShownOrder, numberIn, type Row, type Source } from './source.ts';

export const TABLE = 'table, [role=table], [role=grid], [role=treegrid]';
export const ROW = 'tr, [role=row]';
const CELL = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const HEADER_CELL = 'th:not([scope=row]), [role=columnheader]';
/** HTML's own limit. */
const MAX_COLUMN_SPAN = 1_000;

interface TableCell extends Cell {
  column: number;
}

/** A grid with pinned columns draws a row in several parts, which share an index. */
interface RowParts extends Pick<Row, 'element' | 'index' | 'edge'> {
  cells: Element[];
}

interface Span {
  cell: Element;
  start: number;
  end: number;
  rowsLeft: number;
}

/** The outermost matches. One that is merely transparent still takes its place, so only `display: none` is left out. */
function outermostIn(top: Element, selector: string): Element[] {
  const found: Element[] = [];
  const pending = flatChildrenOf(top).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (!isElement(next) || library.styleOf(next).display === 'none') continue;
    if (matches(next, selector)) found.push(next);
    // A grid may be built of plain tables, but a table in a table is another table.
    else if (!matches(next, TABLE) || tagOf(next) !== tagOf(top) || attribute(next, 'role') === 'presentation') {
      for (const child of flatChildrenOf(next).reverse()) pending.push(child);
    }
  }
  return found;
}

function edgeOf(row: Element, cells: Element[]): Row['edge'] {
  const group = tagOf(parentOf(row) ?? row);
  if (group === 'thead' || group === 'tfoot') return group === 'thead' ? 'head' : 'foot';
  return cells.every((cell) => attribute(cell, 'role') === 'columnheader') ? 'head' : undefined;
}

/** To keep its header in view, a page may put that into a table of its own, just before the table of the body. */
export function detachedHeaderOf(table: Element): Element | undefined {
  if (tagOf(table) !== 'table' || table.querySelector(HEADER_CELL)) return undefined;
  let around: Element | undefined = table;
  for (let depth = 0; around && depth < 4; depth++, around = parentOf(around)) {
    const before = around.previousElementSibling;
    const header = before && (matches(before, 'table') ? before : selectAll(before, 'table').at(-1));
    if (header) return header.querySelector('th') && !header.querySelector('td') ? header : undefined;
  }
  return undefined;
}

function rowPartsOf(table: Element): RowParts[] {
  const header = detachedHeaderOf(table);
  const elements = [...(header ? outermostIn(header, ROW) : []), ...outermostIn(table, ROW)];
  const rows: RowParts[] = [];
  const byIndex = new Map<number | undefined, RowParts>();
  for (const element of elements) {
    const cells = outermostIn(element, CELL);
    // An empty row of a table still counts in a `rowspan`.
    if (cells.length === 0 && tagOf(element) !== 'tr') continue;
    const index = numberIn(element, 'aria-rowindex') ?? (cells[0] && numberIn(cells[0], 'aria-rowindex'));
    const known = index === undefined ? undefined : byIndex.get(index);
    if (known && parentOf(known.element) !== parentOf(element)) {
      if (cells.length > known.cells.length) known.element = element;
      known.cells.push(...cells);
      continue;
    }
    const row = { element, index, cells, edge: cells.length > 0 ? edgeOf(element, cells) : undefined };
    rows.push(row);
    byIndex.set(index, row);
  }
  const isNumbered = rows.every(({ index }) => index !== undefined);
  if (isNumbered) return inShownOrder(rows);
  return (['head', undefined, 'foot'] as const).flatMap((edge) =>
    inShownOrder(rows.filter((row) => row.edge === edge)),
  );
}

/** Gives each row its cells and those that reach into it from above, each with the columns that it covers. */
function spansOf(rows: RowParts[]): Span[][] {
  let fromAbove: Span[] = [];
  return rows.map(({ element, cells }, place) => {
    const above = rows[place - 1]?.element;
    const startsGroup = tagOf(element) === 'tr' && above && parentOf(above) !== parentOf(element);
    const carried = startsGroup ? [] : fromAbove;
    const spans = [...carried];
    let start = (numberIn(element, 'aria-colindex') ?? 1) - 1;
    for (const cell of cells) {
      for (const span of carried) if (span.start <= start && start < span.end) start = span.end;
      start = (numberIn(cell, 'aria-colindex') ?? start + 1) - 1;
      const width = numberIn(cell, 'colspan') || numberIn(cell, 'aria-colspan') || 1;
      const height = numberIn(cell, 'rowspan') ?? numberIn(cell, 'aria-rowspan') ?? 1;
      const end = start + Math.min(width, MAX_COLUMN_SPAN);
      spans.push({ cell, start, end, rowsLeft: height || Number.POSITIVE_INFINITY });
      start = end;
    }
    fromAbove = spans.filter((span) => --span.rowsLeft > 0).sort((a, b) => a.start - b.start);
    return spans;
  });
}

function rowsOf(table: Element): Row<TableCell>[] {
  const rows = rowPartsOf(table);
  const spans = spansOf(rows);
  // A note across the table often spans more columns than there are.
  const lastColumn = spans.flat().reduce((last, { start }) => Math.max(last, start), 0);
  const reader = new CellReader(table);
  const cellsOf = ({ cell, start, end }: Span): TableCell[] => {
    const text = reader.textOrPictureOf(cell);
    return Array.from({ length: Math.min(end, lastColumn + 1) - start }, (_, step) => ({ text, column: start + step }));
  };
  const shown = rows.map(({ cells, ...row }, place) => ({
    ...row,
    read: () => (spans[place] ?? []).flatMap(cellsOf),
    numberedCells: cells.filter((cell) => attribute(cell, 'aria-colindex')),
  }));
  return shown.filter(({ element }) => !library.isInHiddenSubtree(element));
}

function* layOut(records: TableCell[][]): Iterable<string[]> {
  const used = new Set<number>();
  for (const cells of records) for (const { column } of cells) used.add(column);
  const places = new Map([...used].sort((a, b) => a - b).map((column, place) => [column, place]));
  for (const cells of records) {
    const line: string[] = Array(places.size).fill('');
    for (const { column, text } of cells) if (text) line[places.get(column) as number] = text;
    yield line;
  }
}

/** With `only`, just those of its rows are given. */
export function tableSource(top: Element, only?: () => Element[]): Source<TableCell> {
  const rows = () => {
    const wanted = only && new Set(only());
    return rowsOf(top).filter(({ element }) => wanted?.has(element) ?? true);
  };
  return { kind: 'table', top, isPart: only !== undefined, rows, layOut };
}

/** Some grids lay their rows out in a table that they call no table. */
export function tableAround(element: Element): Element | undefined {
  return closest(element, `:is(${TABLE}):not([role=presentation], [role=none])`) ?? closest(element, TABLE);
}
