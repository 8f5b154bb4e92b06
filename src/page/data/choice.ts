import {
  bodyOf,
  closest,
  contains,
  findUp,
  flatChildrenOf,
  isElement,
  matches,
  parentOf,
  renderedTextOf,
  selectAll,
  tagOf,
} from '../dom/nodes.ts';
import type { Selection } from '../reading/content.ts';
import { blockSource, blocksIn, regularityOf } from './blocks.ts';
import { library } from './library.ts';
import type { Source } from './source.ts';
import { detachedHeaderOf, ROW, TABLE, tableAround, tableSource } from './tables.ts';

const LIST = 'ul, ol, [role=list], [role=listbox], [role=feed]';
const ROW_GROUP = 'thead, tbody, tfoot, [role=rowgroup]';
const SURROUNDINGS = 'nav, aside, body > header, body > footer, [role=navigation], [role=menu], [role=contentinfo]';
const MIN_REGULARITY = 0.5;
/** A list that weighs less than this share of the main one is not worth a mention. */
const MIN_OTHER_SHARE = 0.1;
const WEIGHED_ROWS = 50;

interface Candidate {
  source: Source;
  weight: number;
}

export interface Choice {
  source: Source;
  /** The tables and lists that were passed over. */
  others: Source[];
  matched: number;
}

/** About how much there is to read, with more credit for many short rows than for a few long ones. */
function weightOf(top: Element, rows: Element[]): number {
  const sample = rows.slice(0, WEIGHED_ROWS).filter((row) => !library.isInHiddenSubtree(row));
  const lengths = sample.map((row) => renderedTextOf(row).trim().length || (row.querySelector('input') ? 10 : 0));
  const sampled = lengths.reduce((sum, length) => sum + Math.sqrt(Math.min(length, 400)), 0);
  const place = closest(top, SURROUNDINGS) ? 0.02 : closest(top, 'main, [role=main], dialog') ? 2 : 1;
  return sampled * Math.max(1, rows.length / WEIGHED_ROWS) * place;
}

/** A table that only lays a page out has no header, and has other tables for its content. */
function isLayout(table: Element): boolean {
  if (matches(table, '[role=presentation], [role=none]')) return true;
  if (!matches(table, 'table:not([role]):has(table):not(:has(> * > tr > th))')) return false;
  const cells = selectAll(table, ':scope > * > tr > td:has(table)');
  const nestedChars = cells.reduce((sum, cell) => sum + renderedTextOf(cell).length, 0);
  return cells.length <= 3 && nestedChars > renderedTextOf(table).length * 0.6;
}

function listCandidate(top: Element): Candidate | undefined {
  const blocks = blocksIn(top);
  const [first] = blocks;
  if (!first || blocks.length < 2 || matches(first, `${ROW}, ${ROW_GROUP}, td, ${TABLE}`)) return undefined;
  const regularity = matches(top, LIST) ? 1 : regularityOf(blocks);
  if (regularity < MIN_REGULARITY) return undefined;
  const isProse = tagOf(first) === 'p' || library.styleOf(first).display === 'inline';
  const holdsTables = blocks.slice(0, 2).some((block) => block.querySelector(TABLE));
  const richness = isProse || holdsTables ? 0.05 : first.querySelector('* + *') ? 1 : 0.5;
  return { source: blockSource(top, () => blocksIn(top)), weight: weightOf(top, blocks) * regularity * richness };
}

/** Every table and list in the element, the likeliest first. */
function candidatesIn(scope: Element): Candidate[] {
  const candidates: Candidate[] = [];
  const headers = new Set<Element | undefined>();
  const pending = [scope];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (matches(next, TABLE) && !isLayout(next)) {
      const credit = next.querySelector('th, [role=columnheader]') ? 6 : 3;
      candidates.push({
        source: tableSource(next),
        weight: credit * weightOf(next, library.selectEverywhere(ROW, next)),
      });
      headers.add(detachedHeaderOf(next));
      continue;
    }
    const children = tagOf(next) === 'svg' ? [] : [...library.drawnChildrenOf(next)].filter(isElement);
    const list = children.length > 1 && listCandidate(next);
    if (list) candidates.push(list);
    for (const child of children.reverse()) pending.push(child);
  }
  const kept = candidates.filter(({ source, weight }) => weight > 0 && !headers.has(source.top));
  return kept.sort((a, b) => b.weight - a.weight);
}

function mainIn(scope: Element): Omit<Choice, 'matched'> | undefined {
  const [main, ...rest] = candidatesIn(scope);
  if (!main) return undefined;
  const isRelated = (a: Source, b: Source) => contains(a.top, b.top) || contains(b.top, a.top);
  const isOther = ({ source, weight }: Candidate) =>
    source.kind === 'table' || (weight >= main.weight * MIN_OTHER_SHARE && !isRelated(source, main.source));
  return { source: main.source, others: rest.filter(isOther).map(({ source }) => source) };
}

/** For an element that was named, and is itself a table, a group of rows or a list. */
function sourceOf(element: Element): Source | undefined {
  if (matches(element, TABLE)) return tableSource(element);
  if (matches(element, LIST)) return blockSource(element, () => blocksIn(element));
  const table = matches(element, ROW_GROUP) ? tableAround(element) : undefined;
  return table && tableSource(table, () => selectAll(element, ROW));
}

/** Each match is a row. A virtual list has other matches after each scroll. */
function sourceOfMatches(elements: Element[], request: Selection): Source {
  const first = elements[0] as Element;
  const current = () =>
    request.selector && !request.firstOnly ? library.findAll(request.selector, request.exact) : elements;
  const table = matches(first, ROW) ? tableAround(first) : undefined;
  if (table && elements.every((row) => tableAround(row) === table)) return tableSource(table, current);
  const top = findUp(first, (outer) => outer !== first && elements.every((element) => contains(outer, element)));
  return { ...blockSource(top ?? bodyOf(document), current), isPart: true };
}

function chooseAmong(elements: Element[], request: Selection): Omit<Choice, 'matched'> {
  const first = elements[0] as Element;
  const named = sourceOf(first);
  if (named) {
    const others = elements.slice(1).filter((other) => library.isVisible(other) && !contains(first, other));
    return { source: named, others: others.flatMap((other) => sourceOf(other) ?? []) };
  }
  const isRow = matches(first, `${ROW}, li, [role=listitem]`) || (request.firstOnly && hasTwin(first));
  if (elements.length > 1 || isRow) return { source: sourceOfMatches(elements, request), others: [] };
  const inside = mainIn(first);
  if (inside) return inside;
  const table = tableAround(first);
  return { source: table ? tableSource(table) : sourceOfMatches(elements, request), others: [] };
}

function hasTwin(element: Element): boolean {
  const parent = parentOf(element);
  const blocks = parent && flatChildrenOf(parent).length > 1 ? blocksIn(parent) : [];
  return blocks.length > 1 && blocks.includes(element) && !element.querySelector(TABLE);
}

export function choose(request: Selection): Choice {
  if (document.contentType === 'application/pdf') {
    throw new library.ToolError('unsupported', 'A PDF has no rows or cells. Read it as text.');
  }
  const { elements, matched } = library.selected(request);
  const choice = request.selector === undefined ? mainIn(bodyOf(document)) : chooseAmong(elements, request);
  if (choice) return { ...choice, matched };
  throw new library.ToolError(
    'no_match',
    'The page shows no table, grid or repeated block. Give a selector that matches each row, or read it as text.',
  );
}
