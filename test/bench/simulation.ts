import assert from 'node:assert/strict';
import { startArc } from '../support/arc/index.ts';
import { startServer } from '../support/server.ts';
import type { Bench } from './bench.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { freshText, medianMs, type TimedAction } from './measure.ts';
import { growth } from './report.ts';

const DELAYS = { spawnDelayMs: 75, eventDelayMs: 10 };

async function timeCalls(bench: Bench, arc, server, isOneShot: boolean) {
  const { tab } = await server.ok('open_url', { url: bench.site.page(COUNTER_PAGE) });
  await arc.set(DELAYS);
  const expect = async (expression: string, value) => assert.equal(await arc.evaluate(tab.id, expression), value);
  let text: string;
  let count = 0;
  function time({ act, check }: TimedAction) {
    const action = {
      prepare() {
        text = freshText();
        arc.resetCounts();
      },
      act,
      check(reply) {
        assert.equal(arc.counts().spawns > 0, isOneShot, 'The bridge was not in the mode being timed');
        return check(reply, 0);
      },
    };
    return medianMs(action, bench.repeats(7));
  }
  return {
    'Snapshot, ms': await time({
      act: () => server.ok('snapshot'),
      check: ({ snapshot }) => assert.match(snapshot, /button Add one/),
    }),
    'Click, ms': await time({
      act: () => server.ok('click', { selector: '#add' }),
      check: () => expect('Number(count.textContent)', ++count),
    }),
    'Fill, ms': await time({
      act: () => server.ok('fill', { selector: '#name', value: text }),
      check: () => expect('document.querySelector("#name").value', text),
    }),
  };
}

/** A worker that never greets is what makes the server fall back to a process for each request. */
async function onStandIn(bench: Bench, neverGreets: boolean) {
  const arc = await startArc();
  let server;
  try {
    await arc.set({ neverGreets });
    await arc.person.openTab(bench.site.page('<title>Inbox</title>'));
    server = await startServer(arc.env);
    return await timeCalls(bench, arc, server, neverGreets);
  } finally {
    await server?.stop();
    await arc.stop();
  }
}

export async function simulation(bench: Bench) {
  const oneShot = await onStandIn(bench, true);
  const worker = await onStandIn(bench, false);
  return Object.keys(worker).map((measure) =>
    growth(measure, { 'One-shot fallback': oneShot[measure], 'Long-lived worker': worker[measure] }),
  );
}
