import assert from 'node:assert/strict';
import type { Bench, Player } from './bench.ts';
import { tablePage } from './fixtures.ts';
import { bestOf, medianMs, type Trial } from './measure.ts';
import { againstPeers, OURS, pick } from './report.ts';

const ROWS = 10_000;
const WANTED_ROW = 9_876;
const HTML = tablePage(ROWS);

const holds = (text: string) => (reply: string) => assert.ok(reply.includes(text), `The snapshot lacks ${text}`);

/** A peer that runs into its own time limit has no time, and the others are still compared. */
function givesUp(error: Error) {
  if (!/timeout|timed out/i.test(error.message)) throw error;
  console.error(`  ${error.message}`);
  return Number.POSITIVE_INFINITY;
}

async function timeTable(bench: Bench, { name, jobs, call, witness, visit }: Player) {
  const time = (trial: Trial, repeats: number) =>
    medianMs({ prepare: () => visit(bench.site.page(HTML)), ...trial }, bench.repeats(repeats), 0);
  if (name !== OURS) {
    // Each takes seconds, beside which the noise is small.
    const timeOnce = (act) => time({ act, check: holds(`Open order ${ROWS}.`) }, 1).catch(givesUp);
    const whole = await bestOf(jobs.wholeSnapshots, timeOnce);
    return { snapshot: whole, query: whole, click: whole };
  }
  const button = `Open order ${WANTED_ROW}.`;
  const query = `customer${WANTED_ROW}@`;
  const wasClicked = () => witness.expect('last.textContent', button);
  return {
    snapshot: await time({ act: () => call('snapshot'), check: holds('Open order 1.') }, 5),
    query: await time({ act: () => call('snapshot', { query }), check: holds(button) }, 5),
    click: await time({ act: () => jobs.click(`text=${button}`), check: wasClicked }, 5),
  };
}

export async function table(bench: Bench) {
  const results = await bench.withEach((player) => timeTable(bench, player));
  const row = (job: string, key: string, most: number) => {
    const figures = pick(results, (result) => result[key]);
    return againstPeers(`10,000 rows: ${job} (peers: whole snapshot), ms`, figures, most);
  };
  return [
    row('default snapshot', 'snapshot', 0.05),
    row('snapshot with `query`', 'query', 0.15),
    row('click by `text=`', 'click', 0.1),
  ];
}
