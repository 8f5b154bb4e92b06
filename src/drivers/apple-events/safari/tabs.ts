import { randomBytes } from 'node:crypto';
import type { Deadline } from '../../../core/deadline.ts';
import { groupBy } from '../../../core/group.ts';
import type { DocumentFacts } from '../../../page/bundles/tab-mark.ts';
import { tabNotFound } from '../../errors.ts';
import type { Bridge } from '../bridge.ts';
import { sharesItsAddress, unproven } from './errors.ts';
import {
  asListed,
  type Identity,
  isProof,
  judge,
  marksOf,
  type Row,
  type Sighting,
  type TabRecord,
  type Verdict,
} from './evidence.ts';
import type { SavedTabs } from './saved-tabs.ts';
import { Survey } from './survey.ts';

const MAX_CANDIDATES = 64;
const MAX_SURVEYS = 8;
/** Documents that the tab may go back to. */
const MAX_MARKS = 16;

const hasTwin = ({ identity }: TabRecord) => identity.kind === 'listed' && identity.hasTwin;

export type Located = Extract<Verdict, { row: Row }> & { survey: Survey };

/** Gives Safari's tabs ids, and finds each again however the tabs have moved. */
export class Tabs {
  readonly #records = new Map<string, TabRecord>();

  constructor(
    private readonly bridge: Bridge,
    private readonly saved: SavedTabs,
  ) {}

  get(tabId: string): TabRecord {
    const record = this.#records.get(tabId);
    if (!record) throw tabNotFound(tabId);
    return record;
  }

  /** For a tab that an agent has opened. */
  addOwn(fields: Omit<TabRecord, 'id'>): TabRecord {
    const record = this.#add(fields);
    this.saved.ownIds.add(record.id);
    return record;
  }

  #add(fields: Omit<TabRecord, 'id'>): TabRecord {
    const record = { id: `safari-${randomBytes(6).toString('hex')}`, ...fields };
    this.#records.set(record.id, record);
    return record;
  }

  forget({ id }: TabRecord): Promise<void> {
    this.#records.delete(id);
    return this.saved.remove(id);
  }

  survey(deadline: Deadline): Promise<Survey> {
    return Survey.take(this.bridge, deadline);
  }

  /** Finds the tab, or throws why it cannot be found. */
  async locate(record: TabRecord, deadline: Deadline): Promise<Located> {
    const { verdict, survey } = await this.#search(record, deadline);
    if ('row' in verdict) return { ...verdict, survey };
    if (verdict.kind === 'unproven') throw unproven();
    if (verdict.kind === 'gone') throw tabNotFound(record.id);
    await this.#markTwins(record, survey, deadline);
    throw sharesItsAddress(survey.withUrl(record.url).length);
  }

  /** For a tab that has been told to close. No document that has taken its place is taken for it. */
  async hasClosed(record: TabRecord, deadline: Deadline): Promise<boolean> {
    const isOpen = (verdict: Verdict) =>
      verdict.kind === 'silent' || (verdict.kind === 'found' && isProof(record, verdict.facts));
    const look = (survey: Survey) => this.#judge(record, survey, deadline);
    const { result, isSteady } = await this.#untilSteady(look, deadline, isOpen);
    return isSteady && !isOpen(result);
  }

  /** What Safari lists for the tab. No script is sent while its address alone tells it from the others. */
  async describe(record: TabRecord, deadline: Deadline): Promise<Row> {
    const survey = await this.survey(deadline);
    return this.#byAddress(record, survey, this.#claimsByUrl()) ?? (await this.locate(record, deadline)).row;
  }

  /** The tab that a window shows. It is marked now if it can be, so that its twins do not matter. */
  async shownIn(windowId: string, deadline: Deadline): Promise<TabRecord | undefined> {
    const isShown = (row: Row) => row.windowId === windowId && row.isActive;
    const look = async (survey: Survey) => {
      const row = survey.rows.find(isShown);
      return row && { row, ...(await survey.ask(row, deadline)) };
    };
    const { result, survey, isSteady } = await this.#untilSteady(
      look,
      deadline,
      (seen) => !!this.#ownerOf(seen?.facts),
    );
    if (!isSteady) throw unproven();
    const known = this.#ownerOf(result?.facts);
    if (known || !result) return known;
    // The tab may have an id already, from a listing or from an earlier page.
    const listed = [...(await this.list(deadline)).records].find(([row]) => isShown(row))?.[1];
    const { row, facts } = result;
    if (!facts) return listed;
    if (listed && !hasTwin(listed)) await this.#search(listed, deadline);
    return (
      this.#ownerOf(facts) ?? this.#settle(this.#addListed(row, survey, false), { kind: 'found', row, facts }, survey)
    );
  }

  #ownerOf(facts: DocumentFacts | undefined): TabRecord | undefined {
    return facts && [...this.#records.values()].find((record) => isProof(record, facts));
  }

  /** Every tab with its record. It is not complete if a tab that is known to be open could not be placed. */
  async list(deadline: Deadline): Promise<{ records: Map<Row, TabRecord>; isComplete: boolean }> {
    for (const record of await this.saved.others()) {
      const latest = marksOf(record).at(-1) ?? '';
      if (!marksOf(this.#records.get(record.id) ?? record).includes(latest)) this.#records.delete(record.id);
      if (!this.#records.has(record.id)) this.#records.set(record.id, record);
    }
    const known = [...this.#records.values()].filter(({ identity }) => identity.kind !== 'listed');
    const placeAll = async (survey: Survey) => {
      const claims = this.#claimsByUrl();
      const verdicts = new Map<TabRecord, Verdict | Row>();
      for (const record of known) {
        verdicts.set(record, this.#byAddress(record, survey, claims) ?? (await this.#judge(record, survey, deadline)));
      }
      return verdicts;
    };
    const { result, survey, isSteady } = await this.#untilSteady(placeAll, deadline);

    const placed = new Map<Row, TabRecord>();
    let isComplete = isSteady;
    for (const [record, verdict] of result) {
      const row = 'kind' in verdict ? ('row' in verdict ? verdict.row : undefined) : verdict;
      if (!isSteady && !row) continue;
      if (row && placed.has(row)) isComplete = false;
      else if (row)
        placed.set(row, 'kind' in verdict && isSteady ? await this.#settle(record, verdict, survey) : record);
      else await this.forget(record);
    }
    this.#nameTheRest(survey, placed);
    return { records: new Map(survey.rows.map((row) => [row, placed.get(row) as TabRecord])), isComplete };
  }

  /** A tab that has never been sent a script keeps its id for as long as it keeps its address. */
  #nameTheRest(survey: Survey, placed: Map<Row, TabRecord>): void {
    const listed = [...this.#records.values()].filter(({ identity }) => identity.kind === 'listed');
    const earlier = groupBy(listed, ({ url }) => url);
    const unplaced = survey.rows.filter((row) => !placed.has(row));
    for (const { id } of listed) this.#records.delete(id);
    for (const [url, rows] of groupBy(unplaced, (row) => row.url)) {
      const areTwins = rows.length > 1;
      const reusable = earlier.get(url)?.filter((record) => hasTwin(record) === areTwins);
      for (const [at, row] of rows.entries()) {
        const record = reusable?.[at] ?? this.#addListed(row, survey, areTwins);
        this.#records.set(record.id, record);
        placed.set(row, record);
      }
    }
  }

  #addListed(row: Row, { takenAt }: Survey, hasTwin: boolean): TabRecord {
    const identity: Identity = { kind: 'listed', seenAt: takenAt, hasTwin };
    return this.#add({ identity, place: row, url: row.url });
  }

  /** Gives each tab with the record's address an id that follows its mark, for the next listing to show. */
  async #markTwins({ url }: TabRecord, survey: Survey, deadline: Deadline): Promise<void> {
    await this.list(deadline);
    for (const row of survey.withUrl(url).slice(0, MAX_CANDIDATES)) {
      const { facts } = await survey.ask(row, deadline);
      if (!facts || this.#ownerOf(facts)) continue;
      await this.#settle(this.#addListed(row, survey, false), { kind: 'found', row, facts }, survey);
    }
  }

  #claimsByUrl(): Map<string, TabRecord[]> {
    return groupBy([...this.#records.values()], ({ url }) => asListed(url));
  }

  #byAddress(record: TabRecord, survey: Survey, claims: Map<string, TabRecord[]>): Row | undefined {
    const [row, twin] = survey.withUrl(record.url);
    const isContested = twin || claims.get(asListed(record.url))?.length !== 1;
    return isContested || record.isInDoubt || record.identity.kind === 'opened' ? undefined : row;
  }

  async #search(record: TabRecord, deadline: Deadline) {
    const isCertain = (verdict: Verdict) => verdict.kind === 'found' && isProof(record, verdict.facts);
    const look = (survey: Survey) => this.#judge(record, survey, deadline);
    const { result, survey, isSteady } = await this.#untilSteady(look, deadline, isCertain);
    const verdict: Verdict = isSteady ? result : { kind: 'unproven' };
    await this.#settle(record, verdict, survey);
    return { verdict, survey };
  }

  /** Tabs can move while they are being asked, so a result counts only once two surveys in a row have agreed. */
  async #untilSteady<Result>(
    look: (survey: Survey) => Promise<Result>,
    deadline: Deadline,
    isCertain?: (result: Result) => boolean,
  ) {
    let earlierOutline: string | undefined;
    for (let count = 1; ; count++) {
      const survey = await this.survey(deadline);
      const result = await look(survey);
      const isSteady = !survey.hasAsked || Boolean(isCertain?.(result)) || survey.outline === earlierOutline;
      if (isSteady || count === MAX_SURVEYS || (count > 1 && deadline.expired)) return { result, survey, isSteady };
      earlierOutline = survey.outline;
    }
  }

  async #judge(record: TabRecord, survey: Survey, deadline: Deadline): Promise<Verdict> {
    const candidates = survey.candidatesFor(record);
    const sightings: Sighting[] = [];
    for (const candidate of candidates.slice(0, MAX_CANDIDATES)) {
      const { facts, silence } = await survey.ask(candidate.row, deadline);
      if (facts && isProof(record, facts)) return { kind: 'found', row: candidate.row, facts };
      sightings.push({ ...candidate, facts, silence });
    }
    if (candidates.length > MAX_CANDIDATES) return { kind: 'unproven' };
    const others = [...this.#records.values()].filter((other) => other !== record);
    return judge(record, sightings, survey.rows, others);
  }

  /** Brings the record up to date with a verdict. */
  async #settle(record: TabRecord, verdict: Verdict, survey: Survey): Promise<TabRecord> {
    record.isInDoubt = verdict.kind !== 'found';
    if (verdict.kind === 'gone') await this.forget(record);
    if ('row' in verdict) record.place = verdict.row;
    if (verdict.kind === 'silent' && record.identity.kind === 'opened') record.identity.seenAt = survey.takenAt;
    if (verdict.kind === 'found')
      await this.#adopt(record, verdict.facts, { rows: survey.rows, own: verdict.row }, survey);
    return record;
  }

  async #adopt(record: TabRecord, facts: DocumentFacts, listing: TabRecord['listing'], { takenAt }: Survey) {
    const earlier = marksOf(record);
    const marks = [...earlier.filter((mark) => mark !== facts.mark), facts.mark].slice(-MAX_MARKS);
    const { historyLength, url } = facts;
    const identity: Identity = { kind: 'marked', marks, askedAt: takenAt, seenAt: Date.now(), historyLength };
    Object.assign(record, { identity, url, listing });
    if (earlier.at(-1) !== facts.mark) await this.saved.update(record);
  }
}
