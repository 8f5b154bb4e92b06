import { BUSY, LOADING_WORDS } from '../dom/loading-signs.ts';
import { isAttached, matches, parentOf, rectOf, renderedTextOf } from '../dom/nodes.ts';
import { Bookmark } from './bookmark.ts';
import { library } from './library.ts';
import { boxOfPane, hasUndrawnRows, isPinned, paneOf, rememberScrolling, roomBeyond, scrollPaneTo } from './panes.ts';
import { type Cell, declaredRowCountOf, isBlank, numberIn, type Row, type Source } from './source.ts';

/** How long the end of a list is watched for more rows, and how long if something says that they are on their way. */
const QUIET_MS = 1_500;
const LOADING_MS = 8_000;
/** How long a grid gets to fill in a cell. */
const DRAWING_MS = 300;
const MAX_ROWS_A_STEP = 1_000;
const MAX_ROWS = 200_000;

export type StopReason = 'time' | 'size' | 'undrawn' | 'loading' | 'changed';

type Steps<Result> = Generator<boolean, Result>;

function isPlaceholder({ element }: Row, cells: Cell[]): boolean {
  const texts = cells.map(({ text }) => text).filter(Boolean);
  return matches(element, BUSY) || (texts.length > 0 && texts.every((text) => LOADING_WORDS.test(text)));
}

function* until(holds: () => boolean, limitMs: number): Steps<boolean> {
  const endsAt = Date.now() + limitMs;
  while (!holds()) {
    if (Date.now() > endsAt) return false;
    yield false;
  }
  return true;
}

/** Scrolls through a list from its top, once for each screenful of its columns, and keeps every row that goes by. */
export class Scan {
  /** Why rows are missing. */
  stopReason: StopReason | undefined;
  /** The host knows of a request that may bring more rows. */
  hasPendingRequests = false;
  declaredRowCount: number | undefined;
  restoreScrolling = () => {};
  readonly #records = { head: [] as Cell[][], body: [] as Cell[][], foot: [] as Cell[][] };
  readonly #seenColumns = new Set<number | undefined>();
  #fewestTexts = Number.POSITIVE_INFINITY;
  #firstRowCount = 0;
  #acceptsBlanks = false;

  constructor(
    public source: Source,
    /** For a page that replaces the whole list as it scrolls. */
    private readonly findSource: () => Source,
  ) {}

  get records(): Cell[][] {
    return Object.values(this.#records).flat();
  }

  /** Scrolling has brought rows that were not there at first. */
  get hasGrown(): boolean {
    return this.records.length > this.#firstRowCount;
  }

  get blankRowCount(): number {
    return this.#records.body.filter(isBlank).length;
  }

  *run(): Steps<void> {
    const rows = this.#rows();
    this.#firstRowCount = rows.length;
    const body = rows.filter(({ edge }) => !edge);
    const middle = body[body.length >> 1];
    const cells = middle?.numberedCells ?? [];
    const pane = middle && (paneOf(middle.element, 'y') ?? this.#rootIfWide(cells));
    if (!pane) return this.#keep('body', 0, rows);
    const sidePane = cells.map((cell) => paneOf(cell, 'x')).find((found) => found !== undefined);
    this.restoreScrolling = rememberScrolling([pane, sidePane ?? pane]);
    // A list that watches for its end to come into view does so only while it is on screen.
    pane.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    if (sidePane?.scrollLeft) yield* this.#scrollAcross(sidePane, 0);
    do yield* this.#readDownwards(pane);
    while (!this.stopReason && sidePane && (yield* this.#showNextColumns(sidePane)));
  }

  /** A short grid may still have more columns than it draws. */
  #rootIfWide(cells: Element[]): Element | undefined {
    return cells.some((cell) => paneOf(cell, 'x'))
      ? (cells[0]?.ownerDocument.scrollingElement ?? undefined)
      : undefined;
  }

  #rows(): Row[] {
    if (!isAttached(this.source.top)) this.source = this.findSource();
    const rows = this.source.rows();
    this.declaredRowCount = declaredRowCountOf(this.source, rows);
    return rows;
  }

  /** The rows that are drawn now, with those that do not scroll set apart. */
  #drawn(pane: Element): Record<'head' | 'body' | 'foot', Row[]> {
    const drawn = { head: [] as Row[], body: [] as Row[], foot: [] as Row[] };
    let group: Element | undefined;
    let isGroupPinned = false;
    for (const row of this.#rows()) {
      const parent = parentOf(row.element) ?? pane;
      if (parent !== group) isGroupPinned = isPinned(parent, pane, 'y');
      group = parent;
      const isApart = isGroupPinned || row.edge === 'foot' || (row.edge === 'head' && drawn.body.length === 0);
      drawn[isApart ? (drawn.body.length === 0 ? 'head' : 'foot') : 'body'].push(row);
    }
    return drawn;
  }

  /** A later pass adds its columns to the records of the first. */
  #keep(part: 'head' | 'body' | 'foot', start: number, rows: Row[], read = rows.map((row) => row.read())): void {
    const records = this.#records[part];
    for (const [step, cells] of read.entries()) records[start + step] = [...(records[start + step] ?? []), ...cells];
    for (const cell of rows.at(-1)?.numberedCells ?? []) {
      if (part === 'body') this.#seenColumns.add(numberIn(cell, 'aria-colindex'));
    }
  }

  *#readDownwards(pane: Element): Steps<void> {
    const isFirstPass = this.#records.body.length === 0;
    scrollPaneTo(pane, { top: -pane.scrollHeight });
    const showsFirstRow = () => {
      const { head, body } = this.#drawn(pane);
      const first = body[0];
      if (!first) return false;
      if (first.index !== undefined && first.index <= head.length + 1) return true;
      return roomBeyond(first.element, pane, 'top') < rectOf(first.element).height;
    };
    if (!(yield* until(showsFirstRow, QUIET_MS))) {
      const first = this.#drawn(pane).body[0];
      if (!first || hasUndrawnRows(first.element, pane, 'top')) this.stopReason = 'undrawn';
    }
    this.#keep('head', 0, this.#drawn(pane).head);
    let bookmark: Bookmark | undefined;
    for (let count = 0; isFirstPass || count < this.#records.body.length; ) {
      const fresh = yield* this.#rowsAfter(bookmark, pane, count);
      const last = fresh.at(-1);
      if (!last) break;
      const rows = fresh.map(({ row }) => row);
      const kept = fresh.map(({ row, cells }) => (isPlaceholder(row, cells) ? [] : cells));
      this.#keep('body', count, rows, kept);
      count += fresh.length;
      if (count >= MAX_ROWS) this.stopReason = 'size';
      if (this.stopReason) break;
      bookmark = new Bookmark(last.row, last.cells, pane);
      const { bottom, height } = rectOf(last.row.element);
      const distance = bottom - boxOfPane(pane).top - Math.min(height, pane.clientHeight / 2);
      if (distance > 0) scrollPaneTo(pane, { top: pane.scrollTop + distance });
      yield true;
    }
    this.#keep('foot', 0, this.#drawn(pane).foot);
  }

  /** Waits for rows after the bookmark, and gives none if the list has ended. */
  *#rowsAfter(bookmark: Bookmark | undefined, pane: Element, count: number): Steps<{ row: Row; cells: Cell[] }[]> {
    for (const startedAt = Date.now(); ; yield false) {
      const { head, body, foot } = this.#drawn(pane);
      const place = bookmark ? bookmark.findIn(body) : -1;
      const isLost = bookmark !== undefined && place < 0;
      const ahead = isLost ? [] : runFrom(body, place).map((row) => ({ row, cells: row.read() }));
      const waitedMs = Date.now() - startedAt;
      const ready = this.#readyPartOf(ahead, waitedMs);
      if (ready.length > 0) return ready;
      if (ahead.length > 0) continue;
      const last = body[place];
      const isLoading = this.#showsLoading(last);
      if (!isLoading && head.length + count + foot.length === this.declaredRowCount) return [];
      if (waitedMs < QUIET_MS) continue;
      const hasMore = last && hasUndrawnRows(last.element, pane, 'bottom');
      if ((isLoading || this.hasPendingRequests) && waitedMs < LOADING_MS) continue;
      if (isLost || hasMore || isLoading) this.stopReason = isLost ? 'changed' : hasMore ? 'undrawn' : 'loading';
      return [];
    }
  }

  /** The rows up to the first that the page may still be filling in. One that was waited for in vain is taken as it is. */
  #readyPartOf<Read extends { row: Row; cells: Cell[] }>(ahead: Read[], waitedMs: number): Read[] {
    const countOf = (cells: Cell[]) => cells.filter(({ text }) => text).length;
    const maxWaitMsFor = ({ row, cells }: Read) => {
      if (isPlaceholder(row, cells)) return this.#acceptsBlanks ? 0 : LOADING_MS;
      if (isBlank(cells)) return this.#acceptsBlanks ? 0 : row.index === undefined ? QUIET_MS : LOADING_MS;
      return countOf(cells) < this.#fewestTexts && this.#records.body.length > 0 ? DRAWING_MS : 0;
    };
    const end = ahead.findIndex((read, place) => maxWaitMsFor(read) > (place === 0 ? waitedMs : 0));
    const ready = end < 0 ? ahead : ahead.slice(0, end);
    for (const { row, cells } of ready) {
      if (isBlank(cells) || isPlaceholder(row, cells)) this.#acceptsBlanks = true;
      else this.#fewestTexts = Math.min(this.#fewestTexts, countOf(cells));
    }
    return ready;
  }

  #showsLoading(last: Row | undefined): boolean {
    const { top } = this.source;
    const neighbours = [last?.element.nextElementSibling, top.nextElementSibling];
    const saysSo = (element?: Element | null) =>
      element && library.isVisible(element) && LOADING_WORDS.test(renderedTextOf(element).trim());
    return neighbours.some(saysSo) || library.selectEverywhere(BUSY, parentOf(top)).some(library.isVisible);
  }

  #sampleCells(): Element[] {
    const body = this.#rows().filter(({ edge }) => !edge);
    return body[body.length >> 1]?.numberedCells ?? [];
  }

  /** Gives false if the grid draws the same columns as before. */
  *#scrollAcross(pane: Element, left: number): Steps<boolean> {
    const columns = () => this.#sampleCells().map((cell) => numberIn(cell, 'aria-colindex'));
    const before = columns();
    scrollPaneTo(pane, { left });
    return yield* until(() => columns().some((column) => !before.includes(column)), QUIET_MS);
  }

  /** Scrolls until the columns that were read have just left the pane. Gives false if there are no more. */
  *#showNextColumns(pane: Element): Steps<boolean> {
    const columnCount = numberIn(this.source.top, 'aria-colcount') ?? Number.POSITIVE_INFINITY;
    if (this.#seenColumns.size >= columnCount) return false;
    const forwards = library.styleOf(pane).direction === 'rtl' ? -1 : 1;
    const offsetOf = (box: DOMRect, side: 'start' | 'end') => {
      const { left, right } = boxOfPane(pane);
      if (forwards > 0) return (side === 'start' ? box.left : box.right) - left;
      return right - (side === 'start' ? box.right : box.left);
    };
    let [pinnedEnd, drawnEnd] = [0, 0];
    for (const cell of this.#sampleCells()) {
      const box = rectOf(cell);
      if (!isPinned(cell, pane, 'x')) drawnEnd = Math.max(drawnEnd, offsetOf(box, 'end'));
      else if (offsetOf(box, 'start') < pane.clientWidth / 2) pinnedEnd = Math.max(pinnedEnd, offsetOf(box, 'end'));
    }
    const scrolled = Math.abs(pane.scrollLeft);
    if (scrolled + Math.max(drawnEnd, pane.clientWidth) >= pane.scrollWidth - 1) return false;
    this.#fewestTexts = 0;
    return yield* this.#scrollAcross(pane, forwards * (scrolled + drawnEnd - pinnedEnd));
  }
}

/** The rows after `place`, up to one that is drawn far from the rest, as a grid does with the row that has the focus. */
function runFrom(rows: Row[], place: number): Row[] {
  const isFarFrom = ({ element, index }: Row, above: Row | undefined) => {
    if (above?.index === undefined || index === above.index + 1) return false;
    const { top, height } = rectOf(element);
    return library.styleOf(element).position === 'absolute' && top - rectOf(above.element).bottom > height / 2;
  };
  const end = rows.findIndex((row, at) => at > place && isFarFrom(row, rows[at - 1]));
  return rows.slice(place + 1, end < 0 ? undefined : end).slice(0, MAX_ROWS_A_STEP);
}
