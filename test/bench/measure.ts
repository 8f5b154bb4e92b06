export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export interface TimedAction {
  /** Not timed. */
  prepare?(round: number): unknown;
  act(round: number): Promise<unknown>;
  /** Not timed. Throws unless the page shows that the action happened. */
  check(outcome, round: number): unknown;
}

/** The median time of the action in ms, after rounds that warm it up and are not counted. */
export async function medianMs({ prepare, act, check }: TimedAction, repeats: number, warmUps = 1) {
  const times: number[] = [];
  for (let round = 0; round < warmUps + repeats; round++) {
    await prepare?.(round);
    const start = performance.now();
    const outcome = await act(round);
    times.push(performance.now() - start);
    await check(outcome, round);
  }
  return median(times.slice(warmUps));
}

/** Where a job can be done in several ways, each is tried and the best figure counts. */
export async function bestOf<Way>(ways: Way[], measure: (way: Way) => Promise<number>) {
  const figures: number[] = [];
  for (const way of ways) figures.push(await measure(way));
  return Math.min(...figures);
}

let serial = 0;

/** Text that no earlier round can have left in a page. */
export const freshText = () => `text${++serial}x`;
