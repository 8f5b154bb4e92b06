import { isAttached } from '../dom/nodes.ts';
import { type Line, render, textOfLine } from './lines.ts';
import { movedLines, type Pair } from './moves.ts';
import { knownRefOf, refFor } from './refs.ts';

export interface LineDiff {
  added: Line[];
  removed: Line[];
  /** The new form of each line that now reads differently, or has moved. */
  changed: Line[];
}

const identityOf = (line: Line) => (line.isActionable ? line.element : textOfLine(line));

/** The lines that can be followed from one outline to the next: text that is repeated cannot. */
function pairsOf(before: Line[], after: Line[], isOnlyReordered: boolean): Pair[] {
  const earlierIndexes = Map.groupBy(before.keys(), (index) => identityOf(before[index] as Line));
  return [...Map.groupBy(after, identityOf)].flatMap(([identity, [line, repeat]]) => {
    const [earlierIndex = -1, earlierRepeat] = earlierIndexes.get(identity) ?? [];
    const earlier = before[earlierIndex];
    if (!line || !earlier || repeat || earlierRepeat) return [];
    // A counter that now says what another did has not moved.
    const isSame = isOnlyReordered || earlier.element === line.element || !isAttached(earlier.element);
    return isSame ? [{ line, earlierIndex }] : [];
  });
}

/** Matches controls by element and text by content, so that a re-render alone is not a change. */
export function diffLines(before: Line[], after: Line[], movedItem?: Element): LineDiff {
  const unmatched = Map.groupBy(before, identityOf);
  const changed = new Set<Line>();
  const kept: Line[] = [];
  const fresh: Line[] = [];
  for (const line of after) {
    const earlier = unmatched.get(identityOf(line))?.shift();
    if (!earlier) fresh.push(line);
    else if (textOfLine(earlier) !== textOfLine(line)) changed.add(line);
    else kept.push(line);
  }

  const left = new Set([...unmatched.values()].flat());
  const leftByElement = Map.groupBy(left, (line) => line.element);
  const added = fresh.filter((line) => {
    const earlier = leftByElement.get(line.element)?.shift();
    if (earlier && left.delete(earlier)) changed.add(line);
    return !earlier;
  });

  // A control in a recycled row has the same text as before, but needs a new ref.
  const sameOrder = before.length === after.length && before.every((line, index) => line.name === after[index]?.name);
  for (const line of sameOrder ? [] : kept) {
    const ref = line.isActionable && knownRefOf(line.element);
    if (!ref || ref === refFor(line.element)) continue;
    for (const member of line.row ?? [line]) changed.add(member);
  }
  const isStill = sameOrder && !movedItem;
  const moved = movedLines(isStill ? [] : pairsOf(before, after, fresh.length === 0), movedItem);
  return {
    added,
    removed: before.filter((line) => left.has(line)),
    changed: after
      .filter((line) => moved.has(line) || (changed.has(line) && !added.includes(line)))
      .map((line) => moved.get(line) ?? line),
  };
}

/** A removed line shows the ref that it had, and never gets a new one. */
export function renderRemoved(line: Line): string {
  const ref = line.isActionable && knownRefOf(line.element);
  return ref ? `[${ref}] ${textOfLine(line)}` : textOfLine(line);
}

export function renderDiff({ added, removed, changed }: LineDiff): string[] {
  return [
    ...removed.map((line) => `- ${renderRemoved(line)}`),
    ...added.map((line) => `+ ${render(line)}`),
    ...changed.map((line) => `~ ${render(line)}`),
  ];
}
