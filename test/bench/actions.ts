import assert from 'node:assert/strict';
import type { Bench, Player } from './bench.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { bestOf, freshText, medianMs, type Trial } from './measure.ts';
import { againstPeers, pick } from './report.ts';

const WARM_UPS = 3;

async function timeActions(bench: Bench, { jobs, witness, visit }: Player) {
  const time = (trial: Trial) => medianMs(trial, bench.repeats(30), WARM_UPS);
  await visit(bench.site.page(COUNTER_PAGE));
  const snapshot = await jobs.wholeSnapshots[0]();
  let count = 0;
  let text: string;
  let url: string;

  const evaluate = await time({
    prepare: () => (text = freshText()),
    act: () => jobs.evaluate(`(document.body.dataset.mark = '${text}').toUpperCase()`),
    check(reply) {
      assert.ok(reply.includes(text.toUpperCase()), `The script's value is not in: ${reply}`);
      return witness.expect('document.body.dataset.mark', text);
    },
  });
  const click = await bestOf(jobs.targets(snapshot, /button\W+Add one/, '#add'), (target) =>
    time({ act: () => jobs.click(target), check: () => witness.expect('Number(count.textContent)', ++count) }),
  );
  const fill = await bestOf(jobs.targets(snapshot, /textbox\W+Name/, '#name'), (target) =>
    time({
      prepare: () => (text = freshText()),
      act: () => jobs.fill(target, text),
      check: () => witness.expect('document.querySelector("#name").value', text),
    }),
  );
  const navigate = await time({
    async prepare() {
      url = bench.site.page(COUNTER_PAGE);
      await witness.rest();
    },
    act: () => jobs.navigate(url),
    check: () => witness.expectLoaded(url),
  });
  return { evaluate, click, fill, navigate };
}

export async function actions(bench: Bench) {
  const results = await bench.withEach((player) => timeActions(bench, player));
  const figures = (key: string) => pick(results, (result) => result[key]);
  return [
    againstPeers('Run a script, ms', figures('evaluate'), 0.5),
    againstPeers('Click, ms', figures('click'), 0.5),
    againstPeers('Fill, ms', figures('fill'), 0.5),
    againstPeers('Navigate, ms', figures('navigate'), 1),
  ];
}
