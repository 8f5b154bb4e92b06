import { groupBy } from '../../../core/group.ts';
import { originOf } from '../../../core/origins.ts';
import type { DocumentFacts } from '../../../page/bundles/tab-mark.ts';

// The rules by which the driver finds a tab again. docs/internals/safari-tabs.md explains them.

/** A page's clock is coarser than ours. */
const CLOCK_SLACK_MS = 20;
/** Too short for a person to close a tab, put another in its place and begin to load a page there. */
const UNWATCHED_MS = 1_500;
/** Safari has to start a process before a new tab begins to load. */
export const TAB_STARTS_MS = 3_000;

export interface Place {
  windowId: string;
  /** From 0. */
  index: number;
}

export interface Row extends Place {
  /** As Safari gives it, which is `url` with any `tag`. */
  listedUrl: string;
  url: string;
  tag?: string;
  title: string;
  isActive: boolean;
}

/** Why a tab said nothing of itself: it gave an empty reply or none, or Safari runs no scripts. */
export type NoAnswerReason = 'no-page' | 'no-reply' | 'scripts-off';

/** What a tab that could be the one sought said of itself. */
export interface Candidate {
  row: Row;
  /** More tabs have its address than had before, leaving aside the one sought. */
  isUnexplained: boolean;
  facts?: DocumentFacts;
  noAnswer?: NoAnswerReason;
}

type Answered = Candidate & { facts: DocumentFacts };

/** Times are in epoch milliseconds. */
export type Identity =
  /** Its documents have been marked. The latest is last, and it last ran a script between these two times. */
  | { kind: 'marked'; marks: string[]; askedAt: number; seenAt: number; historyLength: number }
  /** We opened it, and it has shown no page yet. `silentBefore` other tabs had its address and no page. */
  | { kind: 'opened'; openedAt: number; seenAt: number; silentBefore: number; tag?: string }
  /** It is known only from a listing. */
  | { kind: 'listed'; seenAt: number; hasTwin: boolean };

export interface TabRecord {
  id: string;
  identity: Identity;
  /** Where it last was, and what it showed. */
  place: Place;
  url: string;
  /** The listing in which it was last found, or the one before it was opened. */
  listing?: { rows: Row[]; own?: Row };
  /** Its last script got no reply, or it could not be found, so its place is no guide. */
  needsSearch?: boolean;
}

export type Match =
  | { kind: 'found'; row: Row; facts: DocumentFacts }
  /** No other tab can be the one, but it cannot show that it is. */
  | { kind: 'silent'; row: Row; noAnswer: NoAnswerReason }
  | { kind: 'ambiguous' | 'unproven' | 'gone' };

/** Safari lists a blank tab without an address. */
export const asListed = (url: string) => (url === 'about:blank' ? '' : url);
export const isAt = (one: Place, other: Place) => one.windowId === other.windowId && one.index === other.index;
export const marksOf = ({ identity }: TabRecord) => (identity.kind === 'marked' ? identity.marks : []);
export const hasTwin = ({ identity }: TabRecord) => identity.kind === 'listed' && identity.hasTwin;

const hasAnswered = (candidate: Candidate): candidate is Answered => candidate.facts !== undefined;
const onlyOne = <Item>(items: Item[]) => (items.length === 1 ? items[0] : undefined);
const found = ({ row, facts }: Answered): Match => ({ kind: 'found', row, facts });
const silent = ({ row, noAnswer = 'no-page' }: Candidate): Match => ({ kind: 'silent', row, noAnswer });

/** The document has one of the tab's marks, or began to load before the latest had gone, which no copy could have. */
export function isProof(record: TabRecord, { mark, handover, startedAt }: DocumentFacts): boolean {
  const marks = marksOf(record);
  if (marks.includes(mark)) return true;
  return handover !== undefined && handover.mark === marks.at(-1) && startedAt <= handover.leftAt + CLOCK_SLACK_MS;
}

type Matcher<Kind> = (
  record: TabRecord,
  identity: Extract<Identity, { kind: Kind }>,
  candidates: Candidate[],
  context: { rows: Row[]; others: TabRecord[] },
) => Match;

/**
 * Whether a new page may be in one of the other tabs, whose address has gone since the record's listing. `accountedFor`
 * of those have been seen at other addresses. A referrer tells which origin the page came from.
 */
function mayBeMissingTab({ listing, url }: TabRecord, { row, facts }: Answered, rows: Row[], accountedFor: number) {
  const addressOf = (each: Row) => each.url;
  const before = groupBy(listing?.rows.filter((each) => each !== listing.own) ?? [], addressOf);
  const now = groupBy(
    rows.filter((each) => each !== row),
    addressOf,
  );
  const missing = [...before].flatMap(([address, alike]) => alike.slice(now.get(address)?.length ?? 0));
  if (missing.length <= accountedFor) return false;
  const cameFrom = originOf(facts.referrer);
  return cameFrom !== originOf(url) || missing.some((each) => originOf(each.url) === cameFrom);
}

const matchMarked: Matcher<'marked'> = (record, { marks, askedAt, seenAt, historyLength }, candidates, { rows }) => {
  // A new tab's first page has no history, unless it replaced another.
  const followsAnother = ({ facts }: Answered) =>
    facts.historyLength > 1 || (historyLength === 1 && (facts.isRevisit || facts.referrer !== ''));
  const followers = candidates.filter(hasAnswered).filter(followsAnother);
  const newer = followers.filter(({ facts }) => facts.committedAt >= askedAt - CLOCK_SLACK_MS);

  const successor = onlyOne(newer.filter(({ facts }) => marks.includes(facts.handover?.mark ?? '')));
  if (successor) return found(successor);

  // Nothing is handed from one origin to another, so there the time and the place must fit, and no other tab may.
  const sole = onlyOne(newer);
  const quiet = candidates.filter(({ facts, isUnexplained }) => !facts && isUnexplained);
  if (sole && sole.facts.startedAt <= seenAt + UNWATCHED_MS && isAt(sole.row, record.place)) {
    const movedOnEarlier = followers.filter((each) => each !== sole && each.isUnexplained);
    const mayBeAnother = mayBeMissingTab(record, sole, rows, movedOnEarlier.length);
    if (!mayBeAnother && !quiet.some(({ row }) => row.url === sole.row.url)) return found(sole);
  }

  if (followers.some(({ isUnexplained }) => isUnexplained)) return { kind: 'unproven' };
  // The tab had a page at that address, so one that has none may well be another.
  const alike = quiet.filter(({ row, noAnswer }) => row.url === asListed(record.url) && noAnswer !== 'no-page');
  const likely = onlyOne(alike) ?? alike.find(({ row }) => isAt(row, record.place));
  if (likely) return silent(likely);
  return { kind: quiet.length > 0 ? 'unproven' : 'gone' };
};

const matchOpened: Matcher<'opened'> = (record, { openedAt, seenAt, silentBefore, tag }, candidates, { others }) => {
  const hasOurUrl = ({ row }: Candidate) => row.url === asListed(record.url);
  const hasPage = (each: Candidate): each is Answered =>
    hasAnswered(each) && (!each.facts.isEmpty || record.url === 'about:blank');
  const isFresh = ({ facts }: Answered) => facts.startedAt >= openedAt - CLOCK_SLACK_MS;
  const tagged = tag ? onlyOne(candidates.filter(({ row }) => row.tag === tag)) : undefined;
  if (tagged) return hasPage(tagged) && isFresh(tagged) ? found(tagged) : silent(tagged);

  const isOursElsewhere = (candidate: Candidate) =>
    others.some(({ identity, place, url }) => {
      if (identity.kind !== 'opened') return false;
      // A tab that never showed a page has moved or gone, if ours was later put in its place.
      const hasLostPlace = identity.openedAt < openedAt && isAt(place, record.place);
      return (isAt(candidate.row, place) && !hasLostPlace) || (candidate.row.url === url && !hasOurUrl(candidate));
    });
  const possible = candidates.filter((each) => (each.isUnexplained || hasOurUrl(each)) && !isOursElsewhere(each));
  const isInPlace = ({ row }: Candidate) => isAt(row, record.place);
  const fresh = possible.filter(hasPage).filter(isFresh);
  const quiet = possible.filter((each) => !hasPage(each) && (hasOurUrl(each) || isInPlace(each)));
  const newlyQuiet = quiet.length - silentBefore;
  if (fresh.length + Math.max(newlyQuiet, 0) > 1) {
    // Tabs with other addresses are no rivals of the one that has both our address and our place.
    const [only, twin] = [...fresh, ...quiet].filter(hasOurUrl);
    if (!only || twin || !isInPlace(only)) return { kind: 'unproven' };
    return hasPage(only) ? found(only) : silent(only);
  }
  const [loaded] = fresh;
  if (loaded) {
    const fits = (hasOurUrl(loaded) || isInPlace(loaded)) && loaded.facts.startedAt <= seenAt + TAB_STARTS_MS;
    return fits ? found(loaded) : { kind: 'unproven' };
  }
  const hasOtherWithoutPage = possible.some((each) => !hasPage(each) && !hasOurUrl(each));
  if (newlyQuiet < 1) return { kind: hasOtherWithoutPage ? 'unproven' : 'gone' };
  const likely = onlyOne(quiet) ?? quiet.find(isInPlace);
  return likely ? silent(likely) : { kind: 'unproven' };
};

const matchListed: Matcher<'listed'> = (record, { seenAt, hasTwin }, candidates, { rows }) => {
  if (!rows.some(({ url }) => url === record.url)) return { kind: 'gone' };
  const wasThere = ({ facts }: Candidate) => !facts || facts.isRevisit || facts.startedAt <= seenAt + CLOCK_SLACK_MS;
  const only = onlyOne(candidates.filter(wasThere));
  if (hasTwin || !only) return { kind: 'ambiguous' };
  return hasAnswered(only) ? found(only) : silent(only);
};

/** Decides, where no candidate `isProof`, which of them is the tab. `rows` is the whole listing. */
export function pickCandidate(record: TabRecord, candidates: Candidate[], rows: Row[], others: TabRecord[]): Match {
  const taken = new Set(others.flatMap(marksOf));
  const free = candidates.filter(
    ({ facts }) => !(taken.has(facts?.mark ?? '') || taken.has(facts?.handover?.mark ?? '')),
  );
  const { identity } = record;
  if (identity.kind === 'marked') return matchMarked(record, identity, free, { rows, others });
  if (identity.kind === 'opened') return matchOpened(record, identity, free, { rows, others });
  return matchListed(record, identity, free, { rows, others });
}
