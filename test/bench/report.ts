export const OURS = 'arc-control-mcp';

/** Figures by column. */
export type Figures = Record<string, number>;

export interface Row {
  measure: string;
  figures: Figures;
  ratio?: number;
  target?: string;
  /** Unset where there is no target, or no peer to judge it by. */
  isMet?: boolean;
}

/** What the contenders measured, turned into one figure for each. */
export function pick<Result>(results: Record<string, Result>, figure: (result: Result) => number): Figures {
  return Object.fromEntries(Object.entries(results).map(([name, result]) => [name, figure(result)]));
}

/** Our figure over the named peer's, or over the lowest of any peer. */
export function againstPeers(measure: string, figures: Figures, maximum: number, peer?: string): Row {
  const peerNames = Object.keys(figures).filter(
    (name) => name !== OURS && (!peer || name === peer) && Number.isFinite(figures[name]),
  );
  const target = `≤ ${maximum} of ${peer ?? 'the best peer'}`;
  if (peerNames.length === 0) return { measure, figures, target };
  const ratio = figures[OURS] / Math.min(...peerNames.map((name) => figures[name]));
  return { measure, figures, ratio, target, isMet: ratio <= maximum };
}

export function againstLimit(measure: string, figures: Figures, maximum: number): Row {
  return { measure, figures, target: `≤ ${maximum.toLocaleString('en')}`, isMet: figures[OURS] <= maximum };
}

/** The second of two figures over the first. */
export function growth(measure: string, figures: Figures, maximum?: number): Row {
  const [first, second] = Object.values(figures);
  const ratio = second / first;
  return { measure, figures, ratio, ...(maximum && { target: `≤ ${maximum}`, isMet: ratio <= maximum }) };
}

function formatFigure(figure?: number) {
  if (figure === Number.POSITIVE_INFINITY) return 'timed out';
  return figure?.toLocaleString('en', { maximumFractionDigits: figure < 100 ? 1 : 0 });
}

const formatLine = (cells: (string | undefined)[]) => `| ${cells.map((cell) => cell ?? '').join(' | ')} |`;

function verdictOf({ target, isMet }: Row) {
  if (isMet === undefined) return target && 'not judged';
  return isMet ? 'met' : '**missed**';
}

export function markdownTable(rows: Row[]) {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row.figures)))];
  const cellsOf = (row: Row) => [
    row.measure,
    ...columns.map((column) => formatFigure(row.figures[column])),
    row.ratio?.toFixed(row.ratio < 0.1 ? 3 : 2),
    row.target,
    verdictOf(row),
  ];
  const head = ['Measure', ...columns, 'Ratio', 'Target', 'Result'];
  const rule = ['---', ...columns.map(() => '--:'), '--:', '---', '---'];
  return [head, rule, ...rows.map(cellsOf)].map(formatLine).join('\n');
}
