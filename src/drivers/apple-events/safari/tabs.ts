import type { Deadline } from '../../../core/deadline.ts';
import { tabNotFound } from '../../errors.ts';
import type { Bridge } from '../bridge.ts';
import { sharesItsAddress, unproven } from './errors.ts';
import { hasTwin, isProof, type Match, type Row, type TabRecord } from './evidence.ts';
import { listTabs } from './listing.ts';
import type { Records } from './records.ts';
import { agreementOn, findMatch, MAX_CANDIDATES, rowByAddress, surveyUntilSteady } from './search.ts';
import { Survey } from './survey.ts';

export type Located = Extract<Match, { row: Row }> & { survey: Survey };

/** Finds Safari's tabs again, however they have moved. */
export class Tabs {
  constructor(
    private readonly bridge: Bridge,
    readonly records: Records,
  ) {}

  list(deadline: Deadline) {
    return listTabs(this.bridge, this.records, deadline);
  }

  /** Finds the tab, or throws why it cannot be found. Its row has a `title` and `isActive` only `inFull`. */
  async locate(record: TabRecord, deadline: Deadline, { inFull = false } = {}): Promise<Located> {
    const { match, survey } = await this.#search(record, deadline, !inFull);
    if ('row' in match) return { ...match, survey };
    if (match.kind === 'unproven') throw unproven();
    if (match.kind === 'gone') throw tabNotFound(record.id);
    await this.#markTwins(record, survey, deadline);
    throw sharesItsAddress();
  }

  /** What Safari lists for the tab. No script is sent while its address alone tells it from the others. */
  async describe(record: TabRecord, deadline: Deadline): Promise<Row> {
    const survey = await Survey.take(this.bridge, deadline);
    return (
      rowByAddress(record, survey, this.records.byUrl) ?? (await this.locate(record, deadline, { inFull: true })).row
    );
  }

  /** For a tab that has been told to close. No document that has taken its place is taken for it. */
  async hasClosed(record: TabRecord, before: Located, deadline: Deadline): Promise<boolean> {
    const isOpen = async (survey: Survey) => {
      const match = await findMatch(record, this.records, survey, deadline);
      if (before.kind === 'silent') return 'row' in match;
      if (match.kind === 'found') return isProof(record, match.facts);
      return match.kind === 'silent' && match.noAnswer === 'no-reply';
    };
    const agreement = (open: boolean) => ({ count: open ? 1 : 2, outline: String(open) });
    const { result, isSteady } = await surveyUntilSteady(this.bridge, isOpen, agreement, deadline, true);
    return isSteady && !result;
  }

  /** The tab that a window shows. It is marked now if it can be, so that its twins do not matter. */
  async shownIn(windowId: string, deadline: Deadline): Promise<TabRecord | undefined> {
    const { records } = this;
    const isShown = (row: Row) => row.windowId === windowId && row.isActive;
    const look = async (survey: Survey) => {
      const row = survey.rows.find(isShown);
      return { row, facts: row && (await survey.ask(row, deadline)).facts };
    };
    const agreement = ({ facts }: Awaited<ReturnType<typeof look>>) => ({ count: 2, outline: facts?.mark ?? '' });
    const { result, survey, isSteady } = await surveyUntilSteady(this.bridge, look, agreement, deadline);
    if (!isSteady) throw unproven();
    const { row, facts } = result;
    const known = records.ownerOf(facts);
    if (known || !row) return known;

    // The tab may have an id already, from a listing or from an earlier page.
    const listed = (await this.list(deadline)).tabs.find((tab) => isShown(tab.row))?.record;
    if (!facts) return listed;
    if (listed && !hasTwin(listed)) await this.#search(listed, deadline);
    return records.ownerOf(facts) ?? records.addMarked(row, facts, survey);
  }

  async #search(record: TabRecord, deadline: Deadline, isBrief = true) {
    const look = (survey: Survey) => findMatch(record, this.records, survey, deadline);
    const agreement = (match: Match, survey: Survey) => agreementOn(record, match, survey);
    const { result, survey, isSteady } = await surveyUntilSteady(this.bridge, look, agreement, deadline, isBrief);
    const match: Match = isSteady ? result : { kind: 'unproven' };
    await this.records.update(record, match, survey);
    return { match, survey };
  }

  /** Gives each tab with the record's address an id that follows its mark, for the next listing to show. */
  async #markTwins(record: TabRecord, survey: Survey, deadline: Deadline): Promise<void> {
    await this.records.retire(record);
    // First the tabs that have ids already get to claim their new documents.
    await this.list(deadline);
    for (const row of survey.withUrl(record.url).slice(0, MAX_CANDIDATES)) {
      const { facts } = await survey.ask(row, deadline);
      if (facts && !this.records.ownerOf(facts)) await this.records.addMarked(row, facts, survey);
    }
  }
}
