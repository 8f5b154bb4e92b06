import { joinNotes, plural } from '../core/text.ts';
import type { Table } from '../page/data/reading.ts';
import type { StopReason } from '../page/data/scan.ts';
import type { Selection } from '../page/reading/content.ts';
import type { Masker } from '../privacy/masker.ts';
import { continueJob, startJob } from './data.ts';
import type { TabState } from './state.ts';
import type { Tab } from './tab.ts';

/** The time that a call reserves to restore the list's scroll position and to reply. */
const FINISHING_MS = 4_000;
const HIDDEN_NOTE =
  'The tab is hidden, so a list that loads as it scrolls may not have noticed. Call switch_to_tab to show it.';
const USE_ALL_ROWS = 'The page draws only some of its rows or columns. all_rows: true scrolls through them all.';

const STOPPED_BECAUSE: Record<StopReason, string> = {
  time: 'timeout_ms ran out. Filter the list, or allow more time.',
  size: 'the list is over the limit of 200,000 rows or 20 million characters.',
  undrawn: 'the list has room for more rows, but did not draw them when it was scrolled.',
  loading: 'the list was still loading more after 8 s.',
  changed: 'the list changed while it was read. Try again.',
};

export interface TableRequest extends Selection {
  allRows: boolean;
  timeoutMs: number;
  /** It asks for a later part of the same result, so the rows are not read again. It is unset where no part can follow. */
  isContinued?: boolean;
}

const lastRead = new WeakMap<TabState, { key: string; table: Table }>();

async function readInSteps(tab: Tab, { timeoutMs, selector, exact, firstOnly, allRows }: TableRequest): Promise<Table> {
  const limit = tab.deadline.within(Math.min(timeoutMs, tab.deadline.remainingMs - FINISHING_MS));
  let { frame, value: progress } = await startJob(tab, 'startTable', { selector, exact, firstOnly, allRows });
  let wait = limit.within(timeoutMs);
  while ('isWaiting' in progress) {
    if (progress.isWaiting) await wait.pause();
    else wait = limit.within(timeoutMs);
    const hasPendingRequests = tab.link.events?.hasPendingRequests ?? false;
    progress = await continueJob(frame, 'continueTable', { isOutOfTime: limit.expired, hasPendingRequests });
  }
  return progress.table;
}

async function readOrRecall(tab: Tab, request: TableRequest): Promise<Table> {
  const { selector, exact, firstOnly, allRows } = request;
  const keyOf = () => JSON.stringify([tab.page?.documentId, selector, exact, firstOnly, allRows]);
  const last = request.isContinued ? lastRead.get(tab.state) : undefined;
  if (last) await tab.mainFrame.call('ping', undefined);
  if (last?.key === keyOf()) return last.table;
  const read = () => readInSteps(tab, request);
  const table = await (allRows && tab.link.input ? tab.link.input.withFocus(read) : read());
  if (request.isContinued !== undefined) lastRead.set(tab.state, { key: keyOf(), table });
  return table;
}

/** A secret may run over several cells, and CSV's quoting would disguise it. */
function masked(lines: string[][], secrets: Masker): string[][] {
  const pieces = secrets.maskOutline(lines.flat().flatMap((text) => text.split('\n')));
  let next = 0;
  const maskedText = (text: string) => {
    const start = next;
    next += text.split('\n').length;
    return pieces.slice(start, next).join('\n');
  };
  return lines.map((line) => line.map(maskedText));
}

function missingNote({ rows, lines, declaredColumnCount = 0, stopReason }: Table, allRows: boolean) {
  const columnCount = lines[0]?.length ?? 0;
  const counts = [
    rows.declared !== undefined && rows.drawn < rows.declared && `${rows.drawn} of ${rows.declared} rows`,
    columnCount < declaredColumnCount && `${columnCount} of ${declaredColumnCount} columns`,
  ].filter(Boolean);
  const share = counts.length > 0 && `This is ${counts.join(' and ')}.`;
  if (!share && !stopReason) return undefined;
  if (!allRows && (!stopReason || stopReason === 'undrawn')) return joinNotes(share, USE_ALL_ROWS);
  if (!stopReason) return `${share} Scrolling shows no more: the rest may be hidden, or on other pages.`;
  return joinNotes(`It stopped early, because ${STOPPED_BECAUSE[stopReason]}`, share);
}

function hiddenNote({ page }: Tab, { stopReason, isEndInDoubt }: Table): string | false {
  const isStuck = stopReason === 'undrawn' || stopReason === 'loading' || (isEndInDoubt && page?.frames !== 'full');
  return Boolean(page?.hidden && isStuck) && HIDDEN_NOTE;
}

function othersNote({ others: { count, named } }: Table): string | undefined {
  if (count === 0) return undefined;
  const list = named.map(({ ref, kind, rows }) => `ref=${ref} (${kind}, ${plural(rows, 'row')})`).join(', ');
  const which = count === 1 ? 'the other' : `one of ${count} others`;
  return `The page has more than one table or list. Give a selector to read ${which}: ${list}.`;
}

/** Reads a table, a grid or a repeated block, with its secrets masked. */
export async function readTable(tab: Tab, request: TableRequest) {
  const { allRows } = request;
  const table = await readOrRecall(tab, request);
  const { secrets } = tab.rules;
  const { blank } = table.rows;
  const missing = missingNote(table, allRows);
  const note = joinNotes(
    missing,
    allRows && hiddenNote(tab, table),
    table.lines.length === 0 && 'No row has text that can be seen.',
    blank > 0 &&
      `${plural(blank, 'row')} stayed blank, perhaps not loaded, and ${blank === 1 ? 'is' : 'are'} left out.`,
    othersNote(table),
  );
  const lines = secrets.isEmpty ? table.lines : masked(table.lines, secrets);
  const counts = { rows: lines.length, columns: lines[0]?.length ?? 0, matched: table.matched };
  return { lines, ...counts, truncated: missing !== undefined, note };
}
