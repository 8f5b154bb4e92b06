import type { Deadline } from '../../core/deadline.ts';
import type { Bridge } from './bridge.ts';
import { isGone } from './errors.ts';
import type { ContainerAddress } from './jxa/protocol.ts';

export const NEW_TAB_URL = 'arc://newtab';

const SEARCH_MS = 4_000;
/** By then Arc has surely listed the tab, so a lone newcomer is ours wherever it has been redirected. */
const SURELY_LISTED_MS = 1_000;

/** A new tab has no URL at first, and then Arc's own page, before it shows the one it was made with. */
export function isStarting(url: string): boolean {
  return url === '' || url.startsWith(NEW_TAB_URL);
}

function isSameUrl(one: string, other: string): boolean {
  return URL.canParse(one) && URL.canParse(other) && new URL(one).href === new URL(other).href;
}

/**
 * Arc does not say which tab it made. Ours is the one that was not there before, and if the person has opened one
 * too, the URL decides. Where nothing decides, this gives nothing: a guess could make their tab ours to close.
 */
export function findNewTab(
  bridge: Bridge,
  made: ContainerAddress & { url: string },
  idsBefore: string[],
  deadline: Deadline,
): Promise<string | undefined> {
  const known = new Set(idsBefore);
  const seenStarting = new Set<string>();
  const search = deadline.within(SEARCH_MS);

  async function look(tabId: string) {
    const url = await bridge.read('url', { windowId: made.windowId, tabId }, deadline).catch((error: unknown) => {
      if (!isGone(error)) throw error;
    });
    if (url === undefined) return [];
    if (isStarting(url)) seenStarting.add(tabId);
    return [{ tabId, isStarting: isStarting(url), matches: isSameUrl(url, made.url) }];
  }

  /** Only those of the first look that found any can be ours; later ones are the person's. */
  let newcomers: string[] = [];
  let isListed = false;

  async function identify() {
    if (!isListed) newcomers = (await bridge.read('tabIds', made, deadline)).filter((id) => !known.has(id));
    const tabs = [];
    for (const tabId of newcomers) tabs.push(...(await look(tabId)));
    const plausible = tabs.filter((tab) => tab.isStarting || tab.matches);
    isListed ||= plausible.length > 0;

    const shortlists = [plausible];
    if (!tabs.some((tab) => tab.isStarting)) shortlists.push(plausible.filter((tab) => seenStarting.has(tab.tabId)));
    if (search.elapsedMs > SURELY_LISTED_MS) shortlists.push(tabs);
    return shortlists.find((shortlist) => shortlist.length === 1)?.[0]?.tabId;
  }

  // Giving up would leave the tab unowned, and the person looking at it.
  return search.poll(() => identify().catch(() => undefined));
}
