import type { Deadline } from '../../../core/deadline.ts';
import type { Bridge } from '../bridge.ts';
import { asListed, isProof, judge, type Row, type Sighting, type TabRecord, type Verdict } from './evidence.ts';
import type { Records } from './records.ts';
import { Survey } from './survey.ts';

export const MAX_CANDIDATES = 64;
const MAX_SURVEYS = 8;

/** A result counts once this many surveys in a row have had the same outline. */
export interface Agreement {
  count: number;
  outline: string;
}

/** Tabs can move while they are being asked, so `look` is repeated until enough surveys agree. */
export async function untilSteady<Result>(
  bridge: Bridge,
  look: (survey: Survey) => Promise<Result>,
  agreementFor: (result: Result, survey: Survey) => Agreement,
  deadline: Deadline,
  isBrief = false,
) {
  const outlines: string[] = [];
  for (;;) {
    const survey = await Survey.take(bridge, deadline, isBrief);
    const result = await look(survey);
    const { count, outline } = agreementFor(result, survey);
    outlines.push(outline);
    const isSteady = outlines.length >= count && outlines.slice(-count).every((each) => each === outline);
    const isOver = outlines.length >= MAX_SURVEYS || (outlines.length >= count && deadline.expired);
    if (isSteady || isOver) return { result, survey, isSteady };
  }
}

/** The tab has proved itself, and its row is its own: another tab's would most likely show another address. */
export function isCertain(record: TabRecord, verdict: Verdict): boolean {
  return verdict.kind === 'found' && isProof(record, verdict.facts) && verdict.row.url === asListed(verdict.facts.url);
}

export function agreementOn(record: TabRecord, verdict: Verdict, survey: Survey): Agreement {
  const { outline, hasAsked } = survey;
  if (!hasAsked || isCertain(record, verdict)) return { count: 1, outline };
  if (verdict.kind === 'found' && isProof(record, verdict.facts)) return { count: 2, outline: verdict.row.url };
  // Each survey would wait for it again, and nothing is done to such a tab that could lose anything.
  if (verdict.kind === 'silent' && verdict.silence === 'no-reply') return { count: 1, outline };
  // Twins that trade places leave no trace in a listing, and could hide the tab from one survey after another.
  if (!('row' in verdict)) return { count: verdict.kind === 'ambiguous' ? 1 : 3, outline };
  // What the other tabs do cannot matter to one that has the tag.
  const isTagged = record.identity.kind === 'opened' && verdict.row.tag && verdict.row.tag === record.identity.tag;
  return { count: 2, outline: isTagged ? `tagged ${verdict.kind === 'found' ? verdict.facts.mark : ''}` : outline };
}

/** Asks the tabs that could be the record's, until one proves that it is or all have been heard. */
export async function verdictOn(
  record: TabRecord,
  records: Records,
  survey: Survey,
  deadline: Deadline,
): Promise<Verdict> {
  const candidates = survey.candidatesFor(record);
  const sightings: Sighting[] = [];
  for (const candidate of candidates.slice(0, MAX_CANDIDATES)) {
    const { facts, silence } = await survey.ask(candidate.row, deadline);
    if (facts && isProof(record, facts)) return { kind: 'found', row: candidate.row, facts };
    sightings.push({ ...candidate, facts, silence });
  }
  if (candidates.length > MAX_CANDIDATES) return { kind: 'unproven' };
  const others = records.all.filter((other) => other !== record);
  return judge(record, sightings, survey.rows, others);
}

/** The one tab with the record's address, if no other record has that address. It is enough to describe a tab by. */
export function rowByAddress(
  record: TabRecord,
  survey: Survey,
  recordsByUrl: Map<string, TabRecord[]>,
): Row | undefined {
  const [row, twin] = survey.withUrl(record.url);
  const isContested = twin || recordsByUrl.get(asListed(record.url))?.length !== 1;
  return isContested || record.isInDoubt || record.identity.kind === 'opened' ? undefined : row;
}
