import type { Deadline } from '../../core/deadline.ts';
import type { Bridge } from './bridge.ts';
import type { Dialect } from './dialect.ts';
import { isGone } from './errors.ts';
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

/**
 * The browser does not say which tab it made. Ours is the one that was not there before, and if the person has opened
 * one too, the URL decides. Where nothing decides, this gives nothing: a guess could make their tab ours to close.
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
    const tab = { tabId, isStarting: isStarting(bridge.dialect, url), matches: isSameUrl(url, made.url) };
    if (tab.isStarting) seenStarting.add(tabId);
    return [tab];
  }

  /** Our tab is among the new ones of the first listing that has a plausible one. Any later ones are the person's. */
  let newIds: string[] = [];
  let isListed = false;

  async function identify() {
    if (!isListed) newIds = (await bridge.read('tabIds', made, deadline)).filter((id) => !known.has(id));
    const tabs = [];
    for (const tabId of newIds) tabs.push(...(await look(tabId)));
    const plausible = tabs.filter((tab) => tab.isStarting || tab.matches);
    isListed ||= plausible.length > 0;

    const shortlists = [plausible];
    if (!tabs.some((tab) => tab.isStarting)) shortlists.push(plausible.filter((tab) => seenStarting.has(tab.tabId)));
    if (search.elapsedMs > SURELY_LISTED_MS) shortlists.push(tabs);
    return shortlists.find((shortlist) => shortlist.length === 1)?.[0]?.tabId;
  }

  // A failed read does not end the search, as that would leave the tab unowned and the person looking at it.
  return search.poll(() => identify().catch(() => undefined));
}
