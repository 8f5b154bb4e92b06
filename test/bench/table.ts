import assert from 'node:assert/strict';
import type { Bench, RunningServer } from './bench.ts';
import { tablePage } from './fixtures.ts';
import { bestOf, medianMs, type TimedAction } from './measure.ts';
import { againstPeers, OURS, pick } from './report.ts';

const ROWS = 10_000;
const WANTED_ROW = 9_876;
const HTML = tablePage(ROWS);

const holds = (text: string) => (reply: string) => assert.ok(reply.includes(text), `The snapshot lacks ${text}`);

/** A peer that times out gets no figure, and the others are still compared. */
function asTimedOut(error: Error) {
  if (!/timeout|timed out/i.test(error.message)) throw error;
  console.error(`  ${error.message}`);
  return Number.POSITIVE_INFINITY;
}

async function timeTable(bench: Bench, { name, jobs, call, inspector, visit }: RunningServer) {
  const time = (action: TimedAction, repeats: number) =>
    medianMs({ prepare: () => visit(bench.site.page(HTML)), ...action }, bench.repeats(repeats), 0);
  if (name !== OURS) {
    // One measurement is enough: it takes seconds, so the noise is small beside it.
    const timeOnce = (act) => time({ act, check: holds(`Open order ${ROWS}.`) }, 1).catch(asTimedOut);
    const whole = await bestOf(jobs.wholeSnapshots, timeOnce);
    return { snapshot: whole, query: whole, click: whole };
  }
  const button = `Open order ${WANTED_ROW}.`;
  const query = `customer${WANTED_ROW}@`;
  const wasClicked = () => inspector.expect('last.textContent', button);
  return {
    snapshot: await time({ act: () => call('snapshot'), check: holds('Open order 1.') }, 5),
    query: await time({ act: () => call('snapshot', { query }), check: holds(button) }, 5),
    click: await time({ act: () => jobs.click(`text=${button}`), check: wasClicked }, 5),
  };
}

export async function table(bench: Bench) {
  const results = await bench.withEach((server) => timeTable(bench, server));
  const row = (job: string, key: string, maximum: number) => {
    const figures = pick(results, (result) => result[key]);
    return againstPeers(`10,000 rows: ${job} (peers: whole snapshot), ms`, figures, maximum);
  };
  return [
    row('default snapshot', 'snapshot', 0.05),
    row('snapshot with `query`', 'query', 0.15),
    row('click by `text=`', 'click', 0.1),
  ];
}
