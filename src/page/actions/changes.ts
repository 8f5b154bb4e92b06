import { abbreviate } from '../../core/text.ts';
import { contains, findUp, isLive, rectOf } from '../dom/nodes.ts';
import { diffLines, type LineDiff, renderGone } from '../outline/diff.ts';
import { type Line, render, wordingOf } from '../outline/lines.ts';
import { topElementsOf, walk } from '../outline/walk.ts';

const BUDGET_CHARS = 1_500;
const MAX_LINE_CHARS = 200;
/** Above this many elements, only what is near the viewport is compared line by line. */
const LARGE_PAGE = 1_500;
const MAX_LINES = 2_000;
/** What has gone cannot be acted on, so a few lines are enough to tell what it was. */
const MAX_REMOVED = 8;
const MAX_FAR_PLACES = 5;

export interface Changes {
  added: string[];
  removed: string[];
  changed: string[];
  /** How many more lines differ. */
  truncated?: number;
}

function isFarAway(element: Element): boolean {
  const { top, bottom, height } = rectOf(element);
  return height > 0 && (bottom < -innerHeight / 2 || top > innerHeight * 1.5);
}

/** Shares the budget out a line at a time, so that no list crowds out the others. */
function withinBudget(diff: LineDiff): Changes {
  const changes: Changes = { added: [], removed: [], changed: [] };
  const kinds = ['added', 'changed', 'removed'] as const;
  const total = kinds.reduce((sum, kind) => sum + diff[kind].length, 0);
  let chars = 0;
  let written = 0;
  const shown = { ...diff, removed: diff.removed.slice(0, MAX_REMOVED) };
  for (let index = 0; kinds.some((kind) => index < shown[kind].length); index++) {
    for (const kind of kinds) {
      const line = shown[kind][index];
      if (!line) continue;
      const text = abbreviate(kind === 'removed' ? renderGone(line) : render(line), MAX_LINE_CHARS);
      chars += text.length + 3;
      if (chars > BUDGET_CHARS) return { ...changes, truncated: total - written };
      changes[kind].push(text);
      written++;
    }
  }
  return written < total ? { ...changes, truncated: total - written } : changes;
}

/** The top of a page that an action has just led to. */
export function firstLines(): Changes {
  const added = walk(topElementsOf(document), { isEnough: (_, index) => index >= 150 });
  return withinBudget({ added, removed: [], changed: [] });
}

/** The outline as it was before an action. It takes in what a modal covers, so that opening one removes nothing. */
export class Baseline {
  readonly #skipped = new Set<Element>();
  readonly #lines: Line[];
  readonly #modal = topElementsOf(document)[0];

  constructor() {
    const isLarge = document.getElementsByTagName('*').length > LARGE_PAGE;
    this.#lines = this.#outline((element) => isLarge && isFarAway(element) && Boolean(this.#skipped.add(element)));
  }

  #outline(skip: (element: Element) => boolean): Line[] {
    return walk([document.body ?? document.documentElement], { skip, isEnough: (_, index) => index >= MAX_LINES });
  }

  /** Where the page changed far from the viewport there is nothing to compare with, so the place is shown as it is. */
  #farLines(places: Set<Element>): Line[] {
    if (this.#skipped.size === 0) return [];
    const far = [...places].filter((place) => isLive(place) && findUp(place, (above) => this.#skipped.has(above)));
    const first = far.slice(0, MAX_FAR_PLACES);
    const outermost = first.filter((place) => !first.some((other) => other !== place && contains(other, place)));
    return walk(outermost, { isEnough: (_, index) => index >= 20 });
  }

  /** The elements that can be pressed and were not there before. */
  newClickables(): Element[] {
    const { added } = diffLines(
      this.#lines,
      this.#outline((element) => this.#skipped.has(element)),
    );
    return added.filter((line) => line.role === 'clickable' && line.name).map((line) => line.element);
  }

  changesSince(places: Set<Element>): Changes | undefined {
    const now = this.#outline((element) => this.#skipped.has(element));
    const diff = diffLines(this.#lines, now);
    if (now.length > MAX_LINES) diff.removed = diff.removed.filter((line) => !isLive(line.element));
    if (topElementsOf(document)[0] !== this.#modal) {
      // All that a modal makes inert, or frees again, is no news.
      const plain = (line: Line) => wordingOf(line).replace(/ \(disabled\)|disabled, |, disabled/, '');
      const before = new Set(this.#lines.map(plain));
      diff.changed = diff.changed.filter((line) => !line.isActionable || !before.has(plain(line)));
    }
    diff.changed.push(...this.#farLines(places));
    return diff.added.length + diff.removed.length + diff.changed.length > 0 ? withinBudget(diff) : undefined;
  }
}
