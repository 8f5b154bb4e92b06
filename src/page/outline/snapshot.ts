import { withoutMargins } from '../../core/excerpt.ts';
import { HELD_BACK_LINES } from '../../core/paging.ts';
import { foldSpace } from '../../core/text.ts';
import { roundedBoxOf } from '../dom/describe.ts';
import { topElementsOf } from '../dom/modal.ts';
import { selectAll, textContentOf } from '../dom/nodes.ts';
import { crossOriginFrames, isFrame, scopesIn } from '../dom/roots.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import { withWholeEditors } from '../reading/editors.ts';
import { locate } from '../selectors/locate.ts';
import { diffLines, renderDiff } from './diff.ts';
import { type Line, render, textOfLine } from './lines.ts';
import { isSemanticRow, MAX_ROW_LINES } from './rows.ts';
import { walk } from './walk.ts';

const MAX_INDENT_DEPTH = 20;
/** Enough for the last match to have its row, and for the host to see the end of a secret that spans lines. */
const LINES_PAST_END = Math.max(MAX_ROW_LINES, HELD_BACK_LINES + 1);
/** The words that we add to lines, such as roles and states. A row's markup need not contain them. */
const GENERATED_WORDS = `article banner button cell checkbox clickable columnheader combobox complementary contentinfo dialog draggable
  form group heading iframe img link listbox listitem main meter navigation option progressbar radio region row search
  searchbox separator slider spinbutton status table textbox unchecked mixed expanded collapsed pressed selected
  current disabled readonly required invalid multiple options more hidden unreadable submit reset h1 h2 h3 h4 h5 h6
  canvas pdf embed component probably closed shadow root`;
/** The lines of these elements can have text that is not in their markup. */
const HAS_OUTSIDE_TEXT =
  'input:not([type=checkbox]), input[id], textarea, iframe, frame, canvas, [aria-labelledby], [aria-describedby]';

export interface SnapshotRequest {
  scope?: string;
  exact?: boolean;
  query?: string;
  interactiveOnly?: boolean;
  depth?: number;
  boxes?: boolean;
  diff?: boolean;
  /** The walk ends once the lines from `offset` on fill `maxChars`. */
  offset: number;
  maxChars: number;
}

export interface Outline {
  /** All lines from the first. The host does the paging, because it splices in the cross-origin frames. */
  lines: string[];
  frames: { lineIndex: number; frameIndex: number }[];
  /** The page has more lines than these. */
  hasMore?: boolean;
  matched?: number;
  isDiff?: boolean;
}

let previous: { view: string; lines: Line[]; isWhole: boolean } | undefined;

function frameIndexOf(line: Line): number {
  return line.role === 'iframe' && isFrame(line.element) ? crossOriginFrames().indexOf(line.element) : -1;
}

/** Returns a test for rows that cannot contain the query, so that searching a long table need not outline it all. */
function skipRowsWithout(query: string): ((element: Element) => boolean) | undefined {
  const words = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !GENERATED_WORDS.includes(word));
  if (words.length === 0 || scopesIn().length > 1) return undefined;
  return (element) => {
    if (!isSemanticRow(element) || selectAll(element, HAS_OUTSIDE_TEXT).length > 0) return false;
    const source = `${foldSpace(textContentOf(element))} ${element.outerHTML}`.toLowerCase();
    return !words.every((word) => source.includes(word));
  };
}

/** Each match with its row and the containers above it, and the frames that could hold more matches. */
function withContext(lines: Line[], isMatch: (line: Line) => boolean): Line[] {
  const kept = new Set<Line>();
  for (const line of lines) {
    if (!isMatch(line) && frameIndexOf(line) < 0) continue;
    for (const member of line.row ?? [line]) kept.add(member);
    for (let above = line.parent; above; above = above.parent) kept.add(above);
  }
  return lines.filter((line) => kept.has(line));
}

function renderLine(line: Line, { boxes, interactiveOnly }: SnapshotRequest): string {
  const indent = interactiveOnly ? '' : '  '.repeat(Math.min(line.depth, MAX_INDENT_DEPTH));
  if (!boxes || !line.role) return indent + render(line);
  const { x, y, w, h } = roundedBoxOf(line.element);
  return `${indent}${render(line)} @${x},${y} ${w}x${h}`;
}

export function snapshot(request: SnapshotRequest): Outline {
  const { scope, exact, interactiveOnly, depth = Number.POSITIVE_INFINITY, offset, maxChars } = request;
  const scoped = scope === undefined ? undefined : locate({ selector: scope, exact });
  const query = foldSpace(request.query ?? '').toLowerCase();
  const isMatch = (line: Line) => withoutMargins(textOfLine(line)).toLowerCase().includes(query);
  const isWanted = (line: Line) =>
    line.depth <= depth && (!interactiveOnly || line.isActionable || line.role === 'iframe');

  // Underestimates the output, so that the walk never ends too soon.
  let counted = 0;
  let chars = 0;
  let linesPastEnd = 0;
  const isEnough = (line: Line) => {
    if (chars > maxChars) return ++linesPastEnd > LINES_PAST_END;
    if (isWanted(line) && (!query || isMatch(line)) && counted++ >= offset)
      chars += withoutMargins(textOfLine(line)).length + 1;
    return false;
  };
  const roots = scoped ? [surfaceOf(scoped.element) ?? scoped.element] : topElementsOf(document);
  const walked = withWholeEditors(roots, () => walk(roots, { isEnough, skip: skipRowsWithout(query) }));
  const lines = (query ? withContext(walked, isMatch) : walked).filter(isWanted);

  const view = JSON.stringify([scope, query, interactiveOnly, depth]);
  const baseline = previous?.view === view ? previous : undefined;
  previous = { view, lines, isWhole: chars <= maxChars };
  if (request.diff && baseline) {
    // If either walk stopped early, the lines past the shorter one are unknown and must not count as changed.
    const common = baseline.isWhole && previous.isWhole ? undefined : Math.min(baseline.lines.length, lines.length);
    const diff = diffLines(baseline.lines.slice(0, common), lines.slice(0, common));
    return { lines: renderDiff(diff), frames: [], matched: scoped?.matched, isDiff: true };
  }

  const outline: Outline = { lines: [], frames: [], matched: scoped?.matched };
  let written = 0;
  let spareLines = LINES_PAST_END;
  for (const [lineIndex, line] of lines.entries()) {
    const text = renderLine(line, request);
    outline.lines.push(text);
    const frameIndex = frameIndexOf(line);
    if (frameIndex >= 0) outline.frames.push({ lineIndex, frameIndex });
    if (written > maxChars && --spareLines === 0) break;
    if (lineIndex >= offset) written += withoutMargins(text).length + 1;
  }
  return { ...outline, hasMore: outline.lines.length < lines.length || linesPastEnd > LINES_PAST_END };
}
