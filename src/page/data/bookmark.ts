import { rectOf } from '../dom/nodes.ts';
import { boxOfPane } from './panes.ts';
import type { Cell, Row } from './source.ts';

const MAX_COMPARED_ROWS = 100;
const SAME_PLACE_PX = 4;

const textOf = (cells: Cell[]) => cells.map(({ text }) => text).join('\n');

/**
 * The last row that was read. It is kept in view, so what follows it after a scroll is new. Rows are never compared
 * with each other, so two that say the same are both kept.
 */
export class Bookmark {
  readonly #text: string;
  readonly #place: { x: number; y: number };

  constructor(
    readonly row: Row,
    cells: Cell[],
    private readonly pane: Element,
  ) {
    this.#text = textOf(cells);
    this.#place = this.#placeOf(row);
  }

  #placeOf({ element }: Row) {
    const { left, top } = rectOf(element);
    return { x: left + this.pane.scrollLeft, y: top - boxOfPane(this.pane).top + this.pane.scrollTop };
  }

  /** Its position among the rows that are drawn now, or -1. The list may have reused its element, or moved it. */
  findIn(rows: Row[]): number {
    const { index, element } = this.row;
    const last = rows.at(-1);
    if (index !== undefined && last?.index !== undefined) return rows.findIndex((row) => row.index === index);
    const measured = rows.map((row) => {
      const { x, y } = this.#placeOf(row);
      return { row, distance: Math.abs(x - this.#place.x) + Math.abs(y - this.#place.y) };
    });
    const nearest = measured.sort((a, b) => a.distance - b.distance).slice(0, MAX_COMPARED_ROWS);
    const inPlace = nearest.find(({ distance }) => distance < SAME_PLACE_PX)?.row;
    const likeliestFirst = [inPlace, rows.find((row) => row.element === element), ...nearest.map(({ row }) => row)];
    // A row whose figures are live says something else by now.
    const found = likeliestFirst.find((row) => row && textOf(row.read()) === this.#text) ?? inPlace;
    return found ? rows.indexOf(found) : -1;
  }
}
