import type { Deadline } from '../../../core/deadline.ts';
import { groupBy } from '../../../core/group.ts';
import { originOf } from '../../../core/origins.ts';
import type { Script } from '../../driver.ts';
import type { Bridge } from '../bridge.ts';
import { AppleEventError, isGone } from '../errors.ts';
import type { TabAddress } from '../jxa/verbs.ts';
import { ScriptReplyLost, sendScript } from '../send-script.ts';
import { splitTag } from './address-tag.ts';
import { asListed, type Candidate, isAt, type Place, type Row, type TabRecord } from './evidence.ts';
import { INSPECTION } from './scripts.ts';

const INSPECTION_TIMEOUT_MS = 1_800;

type Answer = Pick<Candidate, 'facts' | 'noAnswer'>;

/** To Safari's verbs, a tab's id is its index. */
export const addressOf = ({ windowId, index }: Place): TabAddress => ({ windowId, tabId: String(index) });

/** Sends a script to whichever tab is in that place. It gives nothing for an empty reply. */
export async function execute(
  bridge: Bridge,
  place: Place,
  request: { script: Script; replyTimeoutMs: number },
  deadline: Deadline,
): Promise<string | undefined> {
  const { result } = await sendScript(bridge, addressOf(place), request, deadline);
  return typeof result === 'string' && result !== '' ? result : undefined;
}

function parseFacts(reply: string | undefined): Answer {
  try {
    const facts = JSON.parse(reply ?? '');
    const isSound = [facts.mark, facts.url, facts.referrer].every((text) => typeof text === 'string');
    return isSound ? { facts } : { noAnswer: 'no-page' };
  } catch {
    return { noAnswer: 'no-page' };
  }
}

/** One listing of the tabs, and what those of them that were asked said of themselves. */
export class Survey {
  readonly takenAt = Date.now();
  readonly #answers = new Map<Row, Answer>();
  readonly #byUrl: Map<string, Row[]>;

  /** A brief one takes three events and not five, and its rows have no `title` or `isActive`. */
  static async take(bridge: Bridge, deadline: Deadline, isBrief = false): Promise<Survey> {
    const { windows, tabs } = await bridge.read('tabs', { isBrief }, deadline);
    const places = windows.flatMap(({ id, tabIds, activeTabId }) =>
      tabIds.map((tabId, index) => ({ windowId: id, index, isActive: tabId === activeTabId })),
    );
    const rows = places.map((place, at) => {
      const listedUrl = tabs[at]?.url ?? '';
      const { url, tag } = splitTag(listedUrl);
      return { ...place, listedUrl, url: asListed(url), tag, title: tabs[at]?.title ?? '' };
    });
    return new Survey(bridge, rows);
  }

  private constructor(
    private readonly bridge: Bridge,
    /** Front window first. */
    readonly rows: Row[],
  ) {
    this.#byUrl = groupBy(rows, ({ url }) => url);
  }

  get hasAsked(): boolean {
    return this.#answers.size > 0;
  }

  /** The same for two surveys between which no tab was seen to move. */
  get outline(): string {
    const describe = (row: Row) => [row.windowId, row.url, this.#answers.get(row)?.facts?.mark];
    return JSON.stringify(this.rows.map(describe));
  }

  withUrl(url: string): Row[] {
    return this.#byUrl.get(asListed(url)) ?? [];
  }

  /** The tabs that could be the record's, likeliest first. No others are sent a script. */
  candidatesFor({ identity, place, url, listing }: TabRecord): Pick<Candidate, 'row' | 'isUnexplained'>[] {
    const tagged =
      identity.kind === 'opened' && identity.tag ? this.rows.filter(({ tag }) => tag === identity.tag) : [];
    if (tagged.length === 1) return tagged.map((row) => ({ row, isUnexplained: true }));
    const others = listing?.rows.filter((row) => row !== listing.own) ?? [];
    const before = groupBy(others, (row) => row.url);
    const isUnexplained = (row: Row) =>
      listing ? this.withUrl(row.url).length > (before.get(row.url)?.length ?? 0) : originOf(row.url) === originOf(url);
    const mayShowNewPage = (row: Row) => identity.kind !== 'listed' && (isUnexplained(row) || isAt(row, place));
    const distance = (row: Row) => (row.windowId === place.windowId ? Math.abs(row.index - place.index) : 1e6);
    return this.rows
      .map((row) => ({ row, isUnexplained: isUnexplained(row) }))
      .filter(({ row }) => row.url === asListed(url) || mayShowNewPage(row))
      .sort((one, other) => distance(one.row) - distance(other.row));
  }

  async ask(row: Row, deadline: Deadline): Promise<Answer> {
    const answer = this.#answers.get(row) ?? (await this.#inspect(row, deadline));
    this.#answers.set(row, answer);
    return answer;
  }

  async #inspect(row: Row, deadline: Deadline): Promise<Answer> {
    const { bridge } = this;
    const request = { script: INSPECTION, replyTimeoutMs: INSPECTION_TIMEOUT_MS };
    try {
      return parseFacts(await execute(bridge, row, request, deadline));
    } catch (error) {
      if (error instanceof ScriptReplyLost) return { noAnswer: isGone(error.cause) ? 'no-page' : 'no-reply' };
      if (isGone(error)) return { noAnswer: 'no-page' };
      const isOff = error instanceof AppleEventError && error.reason === bridge.dialect.scriptsOff.errorNumber;
      if (isOff) return { noAnswer: 'scripts-off' };
      throw error;
    }
  }
}
