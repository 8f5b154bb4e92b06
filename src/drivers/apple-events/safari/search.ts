import type { Deadline } from '../../../core/deadline.ts';
import type { Bridge } from '../bridge.ts';
import { asListed, type Candidate, isProof, type Match, pickCandidate, type Row, type TabRecord } from './evidence.ts';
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
export async function surveyUntilSteady<Result>(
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
export function isCertain(record: TabRecord, match: Match): boolean {
  return match.kind === 'found' && isProof(record, match.facts) && match.row.url === asListed(match.facts.url);
}

export function agreementOn(record: TabRecord, match: Match, survey: Survey): Agreement {
  const { outline, hasAsked } = survey;
  if (!hasAsked || isCertain(record, match)) return { count: 1, outline };
  if (match.kind === 'found' && isProof(record, match.facts)) return { count: 2, outline: match.row.url };
  // Each survey would wait for it again, and nothing is done to such a tab that could lose anything.
  if (match.kind === 'silent' && match.noAnswer === 'no-reply') return { count: 1, outline };
  // Twins that trade places leave no trace in a listing, and could hide the tab from one survey after another.
  if (!('row' in match)) return { count: match.kind === 'ambiguous' ? 1 : 3, outline };
  // What the other tabs do cannot matter to one that has the tag.
  const isTagged = record.identity.kind === 'opened' && match.row.tag && match.row.tag === record.identity.tag;
  return { count: 2, outline: isTagged ? `tagged ${match.kind === 'found' ? match.facts.mark : ''}` : outline };
}

/** Asks the tabs that could be the record's, until one proves that it is or all have been asked. */
export async function findMatch(
  record: TabRecord,
  records: Records,
  survey: Survey,
  deadline: Deadline,
): Promise<Match> {
  const candidates = survey.candidatesFor(record);
  const asked: Candidate[] = [];
  for (const candidate of candidates.slice(0, MAX_CANDIDATES)) {
    const { facts, noAnswer } = await survey.ask(candidate.row, deadline);
    if (facts && isProof(record, facts)) return { kind: 'found', row: candidate.row, facts };
    asked.push({ ...candidate, facts, noAnswer });
  }
  if (candidates.length > MAX_CANDIDATES) return { kind: 'unproven' };
  const others = records.all.filter((other) => other !== record);
  return pickCandidate(record, asked, survey.rows, others);
}

/** The one tab with the record's address, if no other record has that address. It is enough to describe a tab by. */
export function rowByAddress(
  record: TabRecord,
  survey: Survey,
  recordsByUrl: Map<string, TabRecord[]>,
): Row | undefined {
  const [row, twin] = survey.withUrl(record.url);
  const isContested = twin || recordsByUrl.get(asListed(record.url))?.length !== 1;
  return isContested || record.needsSearch || record.identity.kind === 'opened' ? undefined : row;
}
