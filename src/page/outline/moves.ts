import { excerpt } from '../../core/excerpt.ts';
import { contains, findUp, parentOf, selfAndAncestorsOf } from '../dom/nodes.ts';
import type { Line } from './lines.ts';

const MAX_NEIGHBOUR_CHARS = 40;

/** A line that both outlines have, with its index in the earlier one. */
export interface Pair {
  line: Line;
  earlierIndex: number;
}

/** The longest series of lines that have kept their order. */
function longestInOrder(pairs: Pair[]): Set<Line> {
  type Link = Pair & { previous?: Link };
  // For each length, the series that ends on the earliest line.
  const ends: Link[] = [];
  for (const pair of pairs) {
    const length = ends.findLastIndex((end) => end.earlierIndex < pair.earlierIndex) + 1;
    ends[length] = { ...pair, previous: ends[length - 1] };
  }
  const lines = new Set<Line>();
  for (let link = ends.at(-1); link; link = link.previous) lines.add(link.line);
  return lines;
}

function sharedDepthOf(line: Line, other: Line | undefined): number {
  const shared = other?.name ? findUp(line.element, (each) => contains(each, other.element)) : undefined;
  return shared ? [...selfAndAncestorsOf(shared)].length : 0;
}

/** Names the nearer neighbour, so that an item at the top of a list is not placed by the list above. */
function whereIs(line: Line, previous: Line | undefined, next: Line | undefined, list?: Element): string {
  const isAfter = sharedDepthOf(line, previous) >= sharedDepthOf(line, next);
  const neighbour = isAfter ? previous : next;
  if (!neighbour?.name || (list && !contains(list, neighbour.element))) return 'moved';
  return `moved ${isAfter ? 'after' : 'before'} ${excerpt(neighbour.name, MAX_NEIGHBOUR_CHARS)}`;
}

/**
 * Gives each line that has changed its place a copy that says so. Of two that have swapped, either could be the one
 * that moved, so `movedItem` decides where it is known.
 */
export function movedLines(pairs: Pair[], movedItem?: Element): Map<Line, Line> {
  const inOrder = longestInOrder(movedItem ? pairs.filter(({ line }) => !contains(movedItem, line.element)) : pairs);
  const lines = pairs.map(({ line }) => line);
  const moved = new Map<Line, Line>();
  for (const [index, line] of lines.entries()) {
    if (inOrder.has(line)) continue;
    const previous = lines[index - 1];
    const followsMoved = previous && moved.has(previous);
    const nextInOrder = () => lines.slice(index).find((each) => inOrder.has(each));
    const where = followsMoved ? 'moved' : whereIs(line, previous, nextInOrder(), movedItem && parentOf(movedItem));
    moved.set(line, { ...line, detail: `${line.detail} (${where})` });
  }
  return moved;
}
