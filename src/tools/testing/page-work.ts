import { z } from 'zod/v3';
import { tryParseJson } from '../../core/text.ts';
import { isUncaught, type RequestEntry, since, type TabLog } from '../../drivers/log.ts';
import type { ValueOf } from '../../tab/frame.ts';

const AWAITED_TYPES = new Set(['document', 'script', 'stylesheet', 'fetch', 'xhr']);
/** A request that has been answered this often, and is made again, is a poll. */
const ANSWERS_BEFORE_POLL = 2;
/** An application starts with the first messages on a socket, and the later ones are news. */
const AWAITED_MESSAGES = 3;
/** A page that goes on growing for this long after its last request or timer is a feed. */
const MAX_GROWTH_MS = 1_000;

/** The watcher shares its world with the page, so the page can send anything in its name. */
const WORK = z.object({ hasTimers: z.boolean(), urls: z.array(z.string()) });

/** Something that the page is waiting for. `key` is the same on every page that waits for the same thing. */
export interface Pending {
  kind: 'request' | 'script' | 'timer' | 'placeholder';
  key: string;
}

/** Polls differ only in a time, a counter or a random word. */
function keyOf({ url, requestBody = '' }: Pick<RequestEntry, 'url' | 'requestBody'>): string {
  const [path, ...query] = url.split('?');
  return `${path}?${`${query} ${requestBody}`.replace(/[\w.-]+/g, (word) => (/\d/.test(word) ? '' : word))}`;
}

function countsOf(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** Tells the work with which one document starts from the work that it will never stop doing. */
export class PageWork {
  pending: Pending[] = [];
  /** Whether the page's own timers and requests could be asked about. */
  isWatched = false;
  #eventCount = 0;
  #elementCount = 0;
  #busyAt = Date.now();

  constructor(
    private readonly log: TabLog,
    readonly startedAt: number,
  ) {}

  /** The requests that are not polls: those under way, and how many things have happened to all of them. */
  #readRequests(urlsUnderWay: string[]) {
    const requests = this.log.requests.filter(since(this.startedAt));
    const awaited = requests.filter(({ type }) => AWAITED_TYPES.has(type));
    const answered = awaited.filter(({ durationMs }) => durationMs !== undefined);
    const unanswered = awaited.filter(({ durationMs }) => durationMs === undefined);
    const answers = countsOf(answered.map(keyOf));
    // The watcher does not tell what a request sent.
    const answersByUrl = countsOf(answered.map(({ url }) => keyOf({ url })));
    const underWay = [
      ...unanswered.map(keyOf).filter((key) => (answers.get(key) ?? 0) < ANSWERS_BEFORE_POLL),
      ...urlsUnderWay.map((url) => keyOf({ url })).filter((key) => (answersByUrl.get(key) ?? 0) < ANSWERS_BEFORE_POLL),
    ];
    let eventCount = 0;
    for (const count of answers.values()) eventCount += Math.min(count, ANSWERS_BEFORE_POLL);
    for (const { stream } of requests) eventCount += Math.min(stream?.messages.length ?? 0, AWAITED_MESSAGES);
    return { eventCount, underWay };
  }

  /** Takes in a new look at the page, and gives whether the page has done anything since the last. */
  update(progress: ValueOf<'progress'>, isLoadingScripts: boolean): boolean {
    const work = WORK.safeParse(tryParseJson(progress.work ?? '')).data;
    const { eventCount, underWay } = this.#readRequests(work?.urls ?? []);
    const before = this.pending.filter(({ kind }) => kind !== 'placeholder');
    // A page that has thrown keeps its placeholder for good.
    const hasThrown = this.log.messages.filter(since(this.startedAt)).some(isUncaught);
    this.isWatched = work !== undefined;
    this.pending = underWay.map((key) => ({ kind: 'request', key }));
    if (isLoadingScripts) this.pending.push({ kind: 'script', key: 'script' });
    if (work?.hasTimers) this.pending.push({ kind: 'timer', key: 'timer' });
    if (progress.showsPlaceholder && !hasThrown) this.pending.push({ kind: 'placeholder', key: 'placeholder' });

    const hasEnded = ({ key }: Pending) => !this.pending.some((still) => still.key === key);
    const hasWorked = eventCount > this.#eventCount || before.some(hasEnded);
    if (hasWorked) this.#busyAt = Date.now();
    const hasGrown = progress.elementCount > this.#elementCount && Date.now() - this.#busyAt < MAX_GROWTH_MS;
    this.#eventCount = eventCount;
    this.#elementCount = Math.max(this.#elementCount, progress.elementCount);
    return hasWorked || hasGrown;
  }
}
