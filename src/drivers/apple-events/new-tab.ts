import type { Deadline } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';
import type { Bridge } from './bridge.ts';
import type { Dialect } from './dialect.ts';
import { ifGone } from './errors.ts';
import type { ContainerAddress } from './jxa/verbs.ts';

const SEARCH_MS = 4_000;
/** By then the browser has surely listed the tab, so a lone new tab is ours wherever it has been redirected. */
const SURELY_LISTED_MS = 1_000;

/** A new tab has no URL at first, and then the browser's own page, before it shows the one it was made with. */
export function isStarting({ newTab }: Dialect, url: string): boolean {
  return url === '' || url.startsWith(newTab.startUrl);
}

function isSameUrl(one: string, other: string): boolean {
  return URL.canParse(one) && URL.canParse(other) && new URL(one).href === new URL(other).href;
}

interface NewTabRequest extends ContainerAddress {
  url: string;
  /** The browser has said that it made a tab. Without that, a tab with another URL may well be the person's. */
  isConfirmed: boolean;
}

/** A tab that was not there before the request. */
interface Candidate {
  tabId: string;
  /** Which listing first had it. */
  round: number;
  isStarting: boolean;
  hasShownUrl: boolean;
}

const AMBIGUOUS = Symbol('ambiguous');

/** Gives nothing while it is too early to tell. */
function pick(candidates: Candidate[], acceptsAnyUrl: boolean, hasWaited: boolean) {
  const first = candidates.find(({ hasShownUrl }) => hasShownUrl);
  if (!first) return acceptsAnyUrl && candidates.length === 1 ? candidates[0]?.tabId : undefined;
  // A tab that was listed after one with our URL is the person's, whatever it shows.
  const rivals = candidates.filter((other) => other !== first && other.round <= first.round);
  if (rivals.some(({ hasShownUrl }) => hasShownUrl)) return AMBIGUOUS;
  return hasWaited || !rivals.some((rival) => rival.isStarting) ? first.tabId : undefined;
}

/**
 * The browser does not say which tab it made. Ours is the new one that shows the URL that it was made with. Where
 * nothing decides, this gives nothing: a guess could make the person's tab ours to close.
 */
export async function findNewTab(
  bridge: Bridge,
  request: NewTabRequest,
  idsBefore: string[],
  deadline: Deadline,
): Promise<string | undefined> {
  const { dialect } = bridge;
  const known = new Set(idsBefore);
  const seen = new Map<string, Candidate>();
  const search = deadline.within(SEARCH_MS);
  const staysBlank = isStarting(dialect, request.url);
  let round = 0;

  async function look(tabId: string): Promise<Candidate[]> {
    const url = await bridge.read('url', { windowId: request.windowId, tabId }, deadline).catch(ifGone);
    if (url === undefined) return [];
    const earlier = seen.get(tabId);
    const hasShownUrl = earlier?.hasShownUrl || (!staysBlank && isSameUrl(url, request.url));
    const candidate = { tabId, round: earlier?.round ?? round, isStarting: isStarting(dialect, url), hasShownUrl };
    seen.set(tabId, candidate);
    return [candidate];
  }

  async function identify() {
    round++;
    const candidates = [];
    for (const tabId of await bridge.read('tabIds', request, deadline)) {
      if (!known.has(tabId)) candidates.push(...(await look(tabId)));
    }
    candidates.sort((one, other) => one.round - other.round);
    const hasWaited = search.elapsedMs > SURELY_LISTED_MS;
    if (!staysBlank) return pick(candidates, request.isConfirmed && hasWaited, hasWaited);
    const blank = candidates.filter((candidate) => candidate.isStarting);
    return pick(blank, request.isConfirmed, hasWaited);
  }

  // A failed read does not end the search, as that would leave the tab unowned and the person looking at it.
  const found = await search.poll(() => identify().catch(ignore));
  return found === AMBIGUOUS ? undefined : found;
}
