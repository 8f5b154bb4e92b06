import type { Bench, RunningServer } from './bench.ts';
import { ours } from './contenders/ours.ts';
import { tablePage } from './fixtures.ts';
import { medianMs } from './measure.ts';
import { growth } from './report.ts';
import { actingCases, type Case, fillingCases, loadingCases, readingCases } from './scaling-cases.ts';

const SIZES = [1_000, 10_000];
const MAX_GROWTH = 12;

async function timeTools(bench: Bench, server: RunningServer, rows: number) {
  const page = { rows, url: bench.site.page(tablePage(rows)) };
  const times = new Map<string, number>();
  async function time({ tool, variant = '', args, prepare, check }: Case, repeats: number, warmUps: number) {
    const action = { prepare, act: () => server.call(tool, args), check };
    const measure = `\`${tool}\`${variant && ` ${variant}`}, ms`;
    times.set(measure, await medianMs(action, bench.repeats(repeats), warmUps));
    console.error(`  ${rows} rows, ${measure}: ${times.get(measure).toFixed(1)}`);
  }
  await server.visit(page.url);
  for (const entry of [...readingCases(server, page), ...actingCases(server, page)]) await time(entry, 3, 1);
  for (const entry of loadingCases(bench, server, page)) await time(entry, 3, 0);
  for (const entry of fillingCases(bench, server, page)) await time(entry, 3, 1);
  return times;
}

export async function scaling(bench: Bench) {
  const results = [];
  // A server for each size, or the second would run on code that the first had warmed.
  for (const rows of SIZES) results.push(await bench.with(ours, (server) => timeTools(bench, server, rows)));
  const columns = SIZES.map((rows) => `${rows.toLocaleString('en')} rows`);
  return [...results[0].keys()].map((measure) => {
    const figures = Object.fromEntries(columns.map((column, index) => [column, results[index].get(measure)]));
    return growth(measure, figures, MAX_GROWTH);
  });
}
