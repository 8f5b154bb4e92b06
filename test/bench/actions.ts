import assert from 'node:assert/strict';
import type { Bench, RunningServer } from './bench.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { bestOf, freshText, medianMs, type TimedAction } from './measure.ts';
import { againstPeers, pick } from './report.ts';

const WARM_UPS = 3;

async function timeActions(bench: Bench, { jobs, inspector, visit }: RunningServer) {
  const time = (action: TimedAction) => medianMs(action, bench.repeats(30), WARM_UPS);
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
      return inspector.expect('document.body.dataset.mark', text);
    },
  });
  const click = await bestOf(jobs.targets(snapshot, /button\W+Add one/, '#add'), (target) =>
    time({ act: () => jobs.click(target), check: () => inspector.expect('Number(count.textContent)', ++count) }),
  );
  const fill = await bestOf(jobs.targets(snapshot, /textbox\W+Name/, '#name'), (target) =>
    time({
      prepare: () => (text = freshText()),
      act: () => jobs.fill(target, text),
      check: () => inspector.expect('document.querySelector("#name").value', text),
    }),
  );
  const navigate = await time({
    async prepare() {
      url = bench.site.page(COUNTER_PAGE);
      await inspector.waitUntilIdle();
    },
    act: () => jobs.navigate(url),
    check: () => inspector.expectLoaded(url),
  });
  return { evaluate, click, fill, navigate };
}

export async function actions(bench: Bench) {
  const results = await bench.withEach((server) => timeActions(bench, server));
  const figures = (key: string) => pick(results, (result) => result[key]);
  return [
    againstPeers('Run a script, ms', figures('evaluate'), 0.5),
    againstPeers('Click, ms', figures('click'), 0.5),
    againstPeers('Fill, ms', figures('fill'), 0.35),
    againstPeers('Navigate, ms', figures('navigate'), 1),
  ];
}
