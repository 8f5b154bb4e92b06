import type { Selection } from '../reading/content.ts';
import { type Choice, choose } from './choice.ts';
import { library } from './library.ts';
import { hasUndrawnRows, paneOf } from './panes.ts';
import { Scan, type StopReason } from './scan.ts';
import { type Cell, declaredRowCountOf, isBlank, numberIn, type Source } from './source.ts';

const MAX_CHARS = 20_000_000;
const MAX_NAMED_OTHERS = 5;
/** The page stays responsive, and the host can stop the scan between two slices. */
const SLICE_MS = 100;
/** After so long a silence the host has been cancelled or has died. */
const ABANDONED_MS = 5_000;

export interface Table {
  lines: string[][];
  matched: number;
  others: { count: number; named: { ref: string; kind: Source['kind']; rows: number }[] };
  /** How many rows the page drew, how many of those were blank, and how many it says that there are. */
  rows: { drawn: number; blank: number; declared?: number };
  declaredColumnCount?: number;
  stopReason?: StopReason;
  /** Scrolling brought no row, and the page does not say how many there are. */
  isEndInDoubt?: boolean;
}

function tableOf({ source, others, matched }: Choice, records: Cell[][], declared: number | undefined): Table {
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
    rows: { drawn: records.length, blank: records.length - filled.length, declared },
    declaredColumnCount: numberIn(source.top, 'aria-colcount'),
    stopReason: charsLeft < 0 ? 'size' : undefined,
  };
}

/** Reads the rows that are drawn. */
export function readRows(request: Selection): Table {
  const choice = choose(request);
  const rows = choice.source.rows();
  const records = rows.map((row) => row.read());
  const table = tableOf(choice, records, declaredRowCountOf(choice.source, rows));
  const body = rows.filter(({ edge }) => !edge);
  const [first, last] = [body[0]?.element, body.at(-1)?.element];
  const pane = first && !choice.source.isPart && paneOf(first, 'y');
  const isVirtual = pane && last && (hasUndrawnRows(first, pane, 'top') || hasUndrawnRows(last, pane, 'bottom'));
  return { ...table, stopReason: table.stopReason ?? (isVirtual ? 'undrawn' : undefined) };
}

export type ScanProgress = { table: Table } | { isWaiting: boolean };

let current:
  | { choice: Choice; scan: Scan; steps: Iterator<boolean>; watchdog?: ReturnType<typeof setTimeout> }
  | undefined;

export function startScan(request: Selection): ScanProgress {
  const choice = choose(request);
  const scan = new Scan(choice.source, () => choose(request).source);
  current = { choice, scan, steps: scan.run() };
  return continueScan({ isOutOfTime: false, hasPendingRequests: false });
}

export function continueScan(host: { isOutOfTime: boolean; hasPendingRequests: boolean }): ScanProgress {
  if (!current)
    throw new library.ToolError('timed_out', 'Another call took over the list while it was read. Try again.');
  const { choice, scan, steps } = current;
  clearTimeout(current.watchdog);
  // This also puts the list back if a step throws.
  current.watchdog = setTimeout(() => scan.restoreScrolling(), ABANDONED_MS);
  scan.hasPendingRequests = host.hasPendingRequests;
  if (host.isOutOfTime) scan.stopReason = 'time';
  else {
    const endsAt = Date.now() + SLICE_MS;
    let hasScrolled = false;
    for (let step = steps.next(); !step.done; step = steps.next()) {
      hasScrolled ||= step.value;
      if (!step.value || Date.now() > endsAt) return { isWaiting: !hasScrolled };
    }
  }
  clearTimeout(current.watchdog);
  current = undefined;
  scan.restoreScrolling();
  const table = tableOf({ ...choice, source: scan.source }, scan.records, scan.declaredRowCount);
  const isEndInDoubt = !scan.hasGrown && scan.declaredRowCount === undefined;
  return { table: { ...table, stopReason: table.stopReason ?? scan.stopReason, isEndInDoubt } };
}
