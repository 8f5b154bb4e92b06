import { originOf } from '../../../core/origins.ts';
import type { DocumentFacts } from '../../../page/bundles/tab-mark.ts';

// The rules by which a tab is known again. docs/browsers.md explains them.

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

export type Row = Place & { url: string; title: string; isActive: boolean };

/** Why a tab said nothing of itself: it gave an empty reply or none, or Safari runs no scripts. */
export type Silence = 'no-page' | 'no-reply' | 'scripts-off';

/** What a tab that could be the one sought said of itself. */
export interface Sighting {
  row: Row;
  /** More tabs have its address than had before, leaving aside the one sought. */
  isUnexplained: boolean;
  facts?: DocumentFacts;
  silence?: Silence;
}

type Answered = Sighting & { facts: DocumentFacts };

/** Times are in epoch milliseconds. */
export type Identity =
  /** Its documents have been marked. The latest is last, and it last ran a script between these two times. */
  | { kind: 'marked'; marks: string[]; askedAt: number; seenAt: number; historyLength: number }
  /** We opened it, and it has shown no page yet. `silentBefore` other tabs had its address and no page. */
  | { kind: 'opened'; openedAt: number; seenAt: number; silentBefore: number }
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
  isInDoubt?: boolean;
}

export type Verdict =
  | { kind: 'found'; row: Row; facts: DocumentFacts }
  /** No other tab can be the one, but it cannot show that it is. */
  | { kind: 'silent'; row: Row; silence: Silence }
  | { kind: 'twins' | 'unproven' | 'gone' };

/** Safari lists a blank tab without an address. */
export const asListed = (url: string) => (url === 'about:blank' ? '' : url);
export const isAt = (one: Place, other: Place) => one.windowId === other.windowId && one.index === other.index;
export const marksOf = ({ identity }: TabRecord) => (identity.kind === 'marked' ? identity.marks : []);

const hasAnswered = (sighting: Sighting): sighting is Answered => sighting.facts !== undefined;
const onlyOne = <Item>(items: Item[]) => (items.length === 1 ? items[0] : undefined);
const found = ({ row, facts }: Answered): Verdict => ({ kind: 'found', row, facts });
const silent = ({ row, silence = 'no-page' }: Sighting): Verdict => ({ kind: 'silent', row, silence });

/** The document has one of the tab's marks, or began to load before the latest had gone, which no copy could have. */
export function isProof(record: TabRecord, { mark, handover, startedAt }: DocumentFacts): boolean {
  const marks = marksOf(record);
  if (marks.includes(mark)) return true;
  return handover !== undefined && handover.mark === marks.at(-1) && startedAt <= handover.leftAt + CLOCK_SLACK_MS;
}

type Judge<Kind> = (
  record: TabRecord,
  identity: Extract<Identity, { kind: Kind }>,
  sightings: Sighting[],
  context: { rows: Row[]; others: TabRecord[] },
) => Verdict;

const judgeMarked: Judge<'marked'> = (record, { marks, askedAt, seenAt, historyLength }, sightings, { rows }) => {
  // A new tab's first page has no history, unless it replaced another.
  const followsAnother = ({ facts }: Answered) =>
    facts.historyLength > 1 || (historyLength === 1 && (facts.isRevisit || facts.referrer !== ''));
  const followers = sightings.filter(hasAnswered).filter(followsAnother);
  const newer = followers.filter(({ facts }) => facts.committedAt >= askedAt - CLOCK_SLACK_MS);

  const heir = onlyOne(newer.filter(({ facts }) => marks.includes(facts.handover?.mark ?? '')));
  if (heir) return found(heir);

  // Nothing is handed from one origin to another, so there the time and the place must both fit.
  const timely = onlyOne(newer.filter(({ facts }) => facts.startedAt <= seenAt + UNWATCHED_MS));
  if (timely && isAt(timely.row, record.place)) {
    const countIn = (listed: Row[]) => listed.filter(({ windowId }) => windowId === record.place.windowId).length;
    const mayHaveMovedUp = countIn(rows) < countIn(record.listing?.rows ?? []);
    if (!mayHaveMovedUp || originOf(timely.facts.referrer) === originOf(record.url)) return found(timely);
  }

  if (followers.some(({ isUnexplained }) => isUnexplained)) return { kind: 'unproven' };
  const quiet = sightings.filter(({ facts, isUnexplained }) => !facts && isUnexplained);
  const alike = quiet.filter(({ row }) => row.url === asListed(record.url));
  const likely = onlyOne(alike) ?? alike.find(({ row }) => isAt(row, record.place));
  if (likely) return silent(likely);
  return { kind: quiet.length > 0 ? 'unproven' : 'gone' };
};

const judgeOpened: Judge<'opened'> = (record, { openedAt, seenAt, silentBefore }, sightings, { others }) => {
  const hasOurUrl = ({ row }: Sighting) => row.url === asListed(record.url);
  const isOursElsewhere = (sighting: Sighting) =>
    others.some(({ identity, place, url }) => {
      const isTheirs = isAt(sighting.row, place) || (sighting.row.url === url && !hasOurUrl(sighting));
      return identity.kind === 'opened' && isTheirs;
    });
  const possible = sightings.filter((each) => (each.isUnexplained || hasOurUrl(each)) && !isOursElsewhere(each));
  const hasPage = (each: Sighting): each is Answered =>
    hasAnswered(each) && (!each.facts.isEmpty || record.url === 'about:blank');
  const fresh = possible.filter(hasPage).filter(({ facts }) => facts.startedAt >= openedAt - CLOCK_SLACK_MS);
  const quiet = possible.filter((each) => !hasPage(each));

  const only = onlyOne(fresh);
  const fits = only && (hasOurUrl(only) || isAt(only.row, record.place));
  if (fits && quiet.length <= silentBefore && only.facts.startedAt <= seenAt + TAB_STARTS_MS) return found(only);
  if (quiet.length <= silentBefore) return { kind: fresh.length > 0 ? 'unproven' : 'gone' };
  const likely = [...quiet, ...fresh].find(({ row }) => isAt(row, record.place)) ?? onlyOne(quiet);
  return likely ? silent(likely) : { kind: 'unproven' };
};

const judgeListed: Judge<'listed'> = (record, { seenAt, hasTwin }, sightings) => {
  if (hasTwin) return { kind: sightings.length > 0 ? 'twins' : 'gone' };
  const wasThere = ({ facts }: Sighting) => !facts || facts.isRevisit || facts.startedAt <= seenAt + CLOCK_SLACK_MS;
  const possible = sightings.filter((each) => each.row.url === record.url && wasThere(each));
  const only = onlyOne(possible);
  if (only) return hasAnswered(only) ? found(only) : silent(only);
  return { kind: possible.length > 0 ? 'twins' : 'gone' };
};

/** Decides, where no sighting `isProof`, which of them is the tab. `rows` is the whole listing. */
export function judge(record: TabRecord, sightings: Sighting[], rows: Row[], others: TabRecord[]): Verdict {
  const taken = new Set(others.flatMap(marksOf));
  const free = sightings.filter(
    ({ facts }) => !(taken.has(facts?.mark ?? '') || taken.has(facts?.handover?.mark ?? '')),
  );
  const { identity } = record;
  if (identity.kind === 'marked') return judgeMarked(record, identity, free, { rows, others });
  if (identity.kind === 'opened') return judgeOpened(record, identity, free, { rows, others });
  return judgeListed(record, identity, free, { rows, others });
}
