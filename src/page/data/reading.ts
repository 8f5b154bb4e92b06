import type { Selection } from '../reading/content.ts';
import { type Choice, choose } from './choice.ts';
import { library } from './library.ts';
import { hasUndrawnRows, paneOf } from './panes.ts';
import { Scan, type StopReason } from './scan.ts';
import { type Cell, declaredRowCountOf, isBlank, numberIn, type Source } from './source.ts';

const MAX_CHARS = 20_000_000;
const MAX_NAMED_OTHERS = 5;
/** The page stays responsive, and the host can stop the reading between two slices. */
const SLICE_MS = 250;
/** After so long a silence the host has been cancelled or has died. */
const ABANDONED_MS = 3_000;

export interface Table {
  lines: string[][];
  matched: number;
  others: { count: number; named: { ref: string; kind: Source['kind']; rows: number }[] };
  /** How many rows the page drew, how many stayed blank as it scrolled, and how many it says that there are. */
  rows: { drawn: number; blank: number; declared?: number };
  declaredColumnCount?: number;
  stopReason?: StopReason;
  /** Scrolling brought no row, and the page does not say how many there are. */
  isEndInDoubt?: boolean;
}

/** A job that is done in steps. It yields true when it has advanced, and false while it waits for the page. */
interface Reading {
  source: Source;
  records: Cell[][];
  declaredRowCount: number | undefined;
  stopReason: StopReason | undefined;
  hasGrown?: boolean;
  blankRowCount?: number;
  hasPendingRequests?: boolean;
  run(): Generator<boolean>;
  restoreScrolling?(): void;
}

function tableOf({ others, matched }: Choice, reading: Reading): Table {
  const { source, records, declaredRowCount: declared } = reading;
  const filled = records.filter((cells) => !isBlank(cells));
  const lines: string[][] = [];
  let charsLeft = MAX_CHARS;
  for (const line of source.layOut(filled)) {
    charsLeft -= line.reduce((sum, text) => sum + text.length + 1, 0);
    if (charsLeft < 0) break;
    lines.push(line);
  }
  const describe = (other: Source) => ({ ref: library.refFor(other.top), kind: other.kind, rows: other.rows().length });
  return {
    lines,
    matched,
    others: { count: others.length, named: others.slice(0, MAX_NAMED_OTHERS).map(describe) },
    rows: { drawn: records.length, blank: reading.blankRowCount ?? 0, declared },
    declaredColumnCount: numberIn(source.top, 'aria-colcount'),
    stopReason: charsLeft < 0 ? 'size' : reading.stopReason,
    isEndInDoubt: reading.hasGrown === false && declared === undefined,
  };
}

/** Reads the rows that are drawn, without scrolling. */
class DrawnRows implements Reading {
  readonly records: Cell[][] = [];
  declaredRowCount: number | undefined;
  stopReason: StopReason | undefined;

  constructor(readonly source: Source) {}

  *run(): Generator<boolean> {
    const rows = this.source.rows();
    this.declaredRowCount = declaredRowCountOf(this.source, rows);
    const body = rows.filter(({ edge }) => !edge);
    const [first, last] = [body[0]?.element, body.at(-1)?.element];
    const pane = first && !this.source.isPart && paneOf(first, 'y');
    const isVirtual = pane && last && (hasUndrawnRows(first, pane, 'top') || hasUndrawnRows(last, pane, 'bottom'));
    if (isVirtual) this.stopReason = 'undrawn';
    for (const row of rows) {
      this.records.push(row.read());
      yield true;
    }
  }
}

export type Progress = { table: Table } | { isWaiting: boolean };

let current:
  | { choice: Choice; reading: Reading; steps: Iterator<boolean>; watchdog?: ReturnType<typeof setTimeout> }
  | undefined;

export function startTable(request: Selection & { allRows: boolean }): Progress {
  const choice = choose(request);
  const reading = request.allRows
    ? new Scan(choice.source, () => choose(request).source)
    : new DrawnRows(choice.source);
  current = { choice, reading, steps: reading.run() };
  return continueTable({ isOutOfTime: false, hasPendingRequests: false });
}

export function continueTable(host: { isOutOfTime: boolean; hasPendingRequests: boolean }): Progress {
  if (!current)
    throw new library.ToolError('timed_out', 'Another call took over the list while it was read. Try again.');
  const { choice, reading, steps } = current;
  clearTimeout(current.watchdog);
  // This also puts the list back if a step throws.
  current.watchdog = setTimeout(() => reading.restoreScrolling?.(), ABANDONED_MS);
  reading.hasPendingRequests = host.hasPendingRequests;
  if (host.isOutOfTime) reading.stopReason = 'time';
  else {
    const endsAt = Date.now() + SLICE_MS;
    let hasAdvanced = false;
    for (let step = steps.next(); !step.done; step = steps.next()) {
      hasAdvanced ||= step.value;
      if (!step.value || Date.now() > endsAt) return { isWaiting: !hasAdvanced };
    }
  }
  clearTimeout(current.watchdog);
  current = undefined;
  reading.restoreScrolling?.();
  return { table: tableOf(choice, reading) };
}
