import type { Bench, RunningServer } from './bench.ts';
import { oursBrief } from './contenders/ours.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { againstPeers, OURS, type Row } from './report.ts';

const ROUNDS = 10;
const MAX_BRIEF_SHARE = 0.35;

/** Every server names its targets in the first way that it has, which is by ref. */
async function charactersOfSession({ site }: Bench, { jobs, inspector, visit }: RunningServer) {
  await visit(site.page(COUNTER_PAGE));
  const snapshot = await jobs.wholeSnapshots[0]();
  const [field] = jobs.targets(snapshot, /textbox\W+Name/, '#name');
  const [button] = jobs.targets(snapshot, /button\W+Add one/, '#add');
  const replies = [];
  for (let round = 1; round <= ROUNDS; round++) {
    replies.push(
      await jobs.fill(field, `Guest ${round}`),
      await jobs.click(button),
      await jobs.expectText(`Count: ${round}`),
    );
    await inspector.expect('[document.querySelector("#name").value, count.textContent]', [
      `Guest ${round}`,
      `${round}`,
    ]);
  }
  return replies.join('').length;
}

export async function replies(bench: Bench): Promise<Row[]> {
  const measure = (server: RunningServer) => charactersOfSession(bench, server);
  const full = await bench.withEach(measure);
  const brief = await bench.with(oursBrief, measure);
  const session = `${3 * ROUNDS} fills, clicks and expectations`;
  const ratio = brief / full[OURS];
  return [
    { ...againstPeers(`${session}, characters`, full, 1), target: undefined, isMet: undefined },
    {
      measure: `${session} with brief replies, characters`,
      figures: { [OURS]: brief },
      ratio,
      target: `≤ ${MAX_BRIEF_SHARE} of full replies`,
      isMet: ratio <= MAX_BRIEF_SHARE,
    },
  ];
}
