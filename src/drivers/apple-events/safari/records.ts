import { randomBytes } from 'node:crypto';
import { groupBy } from '../../../core/group.ts';
import { keepNewest } from '../../../core/newest.ts';
import type { DocumentFacts } from '../../../page/bundles/tab-mark.ts';
import { tabNotFound } from '../../errors.ts';
import { unproven } from './errors.ts';
import { asListed, type Identity, isProof, type Match, marksOf, type Row, type TabRecord } from './evidence.ts';
import type { SavedTabs } from './saved-tabs.ts';
import type { Survey } from './survey.ts';

/** Documents that the tab may go back to. */
const MAX_MARKS = 16;
const MAX_RETIRED = 5_000;

/** The ids that have been given to Safari's tabs, and what is known of the tab behind each. */
export class Records {
  readonly #byId = new Map<string, TabRecord>();
  /** Ids that lead nowhere now, although their tabs may be open. */
  readonly #retired = new Set<string>();

  constructor(private readonly saved: SavedTabs) {}

  get all(): TabRecord[] {
    return [...this.#byId.values()];
  }

  get byUrl(): Map<string, TabRecord[]> {
    return groupBy(this.all, ({ url }) => asListed(url));
  }

  get(tabId: string): TabRecord {
    const record = this.#byId.get(tabId);
    if (!record) throw this.#retired.has(tabId) ? unproven() : tabNotFound(tabId);
    return record;
  }

  isOwn({ id }: TabRecord): boolean {
    return this.saved.ownIds.has(id);
  }

  ownerOf(facts: DocumentFacts | undefined): TabRecord | undefined {
    return facts && this.all.find((record) => isProof(record, facts));
  }

  /** For a tab that an agent has opened. */
  addOwn(fields: Omit<TabRecord, 'id'>): TabRecord {
    const record = this.#add(fields);
    this.saved.ownIds.add(record.id);
    return record;
  }

  addListed(row: Row, { takenAt }: Survey, hasTwin = false): TabRecord {
    return this.#add({ identity: { kind: 'listed', seenAt: takenAt, hasTwin }, place: row, url: row.url });
  }

  /** For a document that has just answered, and that belongs to no record. */
  addMarked(row: Row, facts: DocumentFacts, survey: Survey): Promise<TabRecord> {
    return this.update(this.addListed(row, survey), { kind: 'found', row, facts }, survey);
  }

  /** Takes in the tabs that other servers have opened, or have followed to a new page. */
  async loadSaved(): Promise<void> {
    for (const record of await this.saved.others()) {
      const known = this.#byId.get(record.id);
      if (!known || !marksOf(known).includes(marksOf(record).at(-1) ?? '')) this.#byId.set(record.id, record);
    }
  }

  async forget({ id, identity }: TabRecord): Promise<void> {
    this.#byId.delete(id);
    if (identity.kind !== 'listed') await this.saved.remove(id);
  }

  /** The other tabs' listings lose its row, since a tab that is known to be closed cannot be mistaken for one of them. */
  forgetClosed(record: TabRecord): Promise<void> {
    for (const { listing } of this.all) {
      const closed = listing?.rows.find((row) => row !== listing.own && row.url === asListed(record.url));
      if (listing) listing.rows = listing.rows.filter((row) => row !== closed);
    }
    return this.forget(record);
  }

  retire(record: TabRecord): Promise<void> {
    this.#retired.add(record.id);
    keepNewest(this.#retired, MAX_RETIRED);
    return this.forget(record);
  }

  /** Brings the record up to date with a match. */
  async update(record: TabRecord, match: Match, survey: Survey): Promise<TabRecord> {
    record.needsSearch = match.kind !== 'found';
    if (match.kind === 'gone') await this.forget(record);
    if ('row' in match) record.place = match.row;
    if (match.kind === 'silent' && record.identity.kind === 'opened') record.identity.seenAt = survey.takenAt;
    if (match.kind !== 'found') return record;

    const { mark, historyLength, url } = match.facts;
    const earlier = marksOf(record);
    const marks = [...earlier.filter((each) => each !== mark), mark].slice(-MAX_MARKS);
    const identity: Identity = { kind: 'marked', marks, askedAt: survey.takenAt, seenAt: Date.now(), historyLength };
    Object.assign(record, { identity, url, listing: { rows: survey.rows, own: match.row } });
    if (earlier.at(-1) !== mark) await this.saved.update(record);
    return record;
  }

  #add(fields: Omit<TabRecord, 'id'>): TabRecord {
    const record = { id: `safari-${randomBytes(6).toString('hex')}`, ...fields };
    this.#byId.set(record.id, record);
    return record;
  }
}
