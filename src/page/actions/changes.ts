import { excerpt, withoutMargins } from '../../core/excerpt.ts';
import { topElementsOf } from '../dom/modal.ts';
import { bodyOf, contains, findUp, isAttached, matches, outermostOf, rectOf, selectAll } from '../dom/nodes.ts';
import { isVisible } from '../dom/visibility.ts';
import { diffLines, type LineDiff, renderRemoved } from '../outline/diff.ts';
import { clickablesIn, type Line, render, textOfLine } from '../outline/lines.ts';
import { walk } from '../outline/walk.ts';

const MAX_CHANGES_CHARS = 1_500;
/** A banner may hold the message that the last page left, such as "Saved". */
const MIN_BANNER_CHARS = 300;
const MAX_FIRST_LINES = 150;
const MAX_LINE_CHARS = 200;
/** Above this many elements, only what is near the viewport is compared line by line. */
const LARGE_PAGE_ELEMENTS = 1_500;
const MAX_LINES = 2_000;
/** A removed element cannot be acted on, so a few lines are enough to tell what it was. */
const MAX_REMOVED = 8;
const MAX_DISTANT_ELEMENTS = 5;

export interface Changes {
  /** Lines of the outline, as `snapshot` gives them. */
  added: string[];
  removed: string[];
  changed: string[];
  /** How many more lines differ. */
  truncated?: number;
}

function isFarFromViewport(element: Element): boolean {
  const { top, bottom, height } = rectOf(element);
  return height > 0 && (bottom < -innerHeight / 2 || top > innerHeight * 1.5);
}

/** With the quotation marks and the comma that it gets in a reply. */
const sizeOf = (text: string) => withoutMargins(text).length + 3;

/** Takes a line from each list in turn, so that a long list cannot crowd out the others. */
function withinBudget(diff: LineDiff, maxChars = MAX_CHANGES_CHARS): Changes {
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
      const text = excerpt(kind === 'removed' ? renderRemoved(line) : render(line), MAX_LINE_CHARS);
      chars += sizeOf(text);
      if (chars > maxChars) return { ...changes, truncated: total - written };
      changes[kind].push(text);
      written++;
    }
  }
  return written < total ? { ...changes, truncated: total - written } : changes;
}

/** The start of the outline, reported in place of a diff when an action has loaded a new page. */
export function firstLines(): Changes {
  const linesOf = (tops: Element[]) => walk(tops, { isEnough: (_, index) => index >= MAX_FIRST_LINES });
  const fitted = (added: Line[], maxChars?: number) => withinBudget({ added, removed: [], changed: [] }, maxChars);
  const tops = topElementsOf(document);
  const lines = linesOf(tops);
  const whole = fitted(lines);
  const main = whole.truncated && selectAll(tops[0] as Element, 'main, [role=main]').find(isVisible);
  if (!main) return whole;

  // A site's banner is the same on each of its pages, so it gets only the room that the main part leaves.
  const mainStart = lines.findIndex(({ element }) => contains(main, element));
  const content = fitted(linesOf([main]), MAX_CHANGES_CHARS - MIN_BANNER_CHARS);
  const room = MAX_CHANGES_CHARS - content.added.reduce((sum, text) => sum + sizeOf(text), 0);
  const banner = fitted(mainStart < 0 ? lines : lines.slice(0, mainStart), room);
  const added = [...banner.added, ...content.added];
  return { ...whole, added, truncated: Math.max(lines.length - added.length, 1) };
}

/** The outline before an action. It includes what a modal covers, so that opening one reports no removals. */
export class Baseline {
  readonly #skipped = new Set<Element>();
  readonly #lines: Line[];
  readonly #modal = topElementsOf(document)[0];
  #movedItem: Element | undefined;

  constructor() {
    const isLarge = document.getElementsByTagName('*').length > LARGE_PAGE_ELEMENTS;
    this.#lines = this.#outline((element) => {
      if (isLarge && isFarFromViewport(element)) this.#skipped.add(element);
      return this.#skipped.has(element);
    });
  }

  #outline(skip = (element: Element) => this.#skipped.has(element)): Line[] {
    return walk([bodyOf(document)], { skip, isEnough: (_, index) => index >= MAX_LINES });
  }

  /** The baseline skipped what is far from the viewport, so an element that changed there is reported in full. */
  #distantLines(changedElements: Set<Element>): Line[] {
    if (this.#skipped.size === 0) return [];
    const far = [...changedElements].filter(
      (element) => isAttached(element) && findUp(element, (above) => this.#skipped.has(above)),
    );
    return walk(outermostOf(far.slice(0, MAX_DISTANT_ELEMENTS)), { isEnough: (_, index) => index >= 20 });
  }

  /** The clickable elements that have appeared since the baseline. */
  newClickables(): Element[] {
    return clickablesIn(diffLines(this.#lines, this.#outline()).added);
  }

  /** The outline alone does not show that an item has gone from the end of one list to the start of the next. */
  noteMoved(item: Element | undefined): void {
    this.#movedItem = item;
  }

  /** Whether the outline differs at any of these elements. Elsewhere it may do so by itself, as a clock does. */
  differsAt(elements: Set<Element>): boolean {
    const changed = [...elements].filter((element) => !matches(element, 'html, body'));
    if (changed.length === 0) return false;
    const { added, removed, changed: reworded } = diffLines(this.#lines, this.#outline());
    const isAtChange = ({ element }: Line) =>
      !isAttached(element) || changed.some((each) => contains(each, element) || contains(element, each));
    return [...added, ...removed, ...reworded].some(isAtChange);
  }

  changesSince(changedElements: Set<Element>): Changes | undefined {
    const now = this.#outline();
    const diff = diffLines(this.#lines, now, this.#movedItem);
    if (now.length > MAX_LINES) diff.removed = diff.removed.filter((line) => !isAttached(line.element));
    if (topElementsOf(document)[0] !== this.#modal) {
      // A modal disables the controls behind it while it is open, which is not worth reporting.
      const plain = (line: Line) => textOfLine(line).replace(/ \(disabled\)|disabled, |, disabled/, '');
      const before = new Set(this.#lines.map(plain));
      diff.changed = diff.changed.filter((line) => !line.isActionable || !before.has(plain(line)));
    }
    diff.changed.push(...this.#distantLines(changedElements));
    return diff.added.length + diff.removed.length + diff.changed.length > 0 ? withinBudget(diff) : undefined;
  }
}
