import type { Deadline } from '../../../core/deadline.ts';
import { hasCode, ToolError, tolerate } from '../../../core/errors.ts';
import type { Script, TabLink } from '../../driver.ts';
import { outcomeUnknown } from '../../errors.ts';
import type { DriverContext } from '../context.ts';
import { ifGone, isGone } from '../errors.ts';
import { COMMANDS, navigationTo } from '../page-scripts.ts';
import { waitUntilIdle } from '../person.ts';
import { replyTimeoutOf, ScriptReplyLost, STAYS_AWAKE_MS } from '../send-script.ts';
import { splitTag } from './address-tag.ts';
import { changeByPosition, requireRiskAccepted } from './by-position.ts';
import { cannotAnswer, unproven } from './errors.ts';
import { asListed, isAt, marksOf, type TabRecord } from './evidence.ts';
import { guarded, LOAD_STATE, readGuarded, STOP_LOADING } from './scripts.ts';
import { addressOf, execute } from './survey.ts';
import type { Tabs } from './tabs.ts';

/** A page cannot tell that its navigation has come to nothing, so one that keeps the address counts for this long. */
const LEAVING_MS = 5_000;
/** A new tab that has shown no page for this long more likely shows a file. */
const FIRST_PAGE_MS = 30_000;
const MAX_SENDS = 8;
/** No page may send its tab to any other kind of address. */
const SCRIPT_CAN_OPEN = /^(?:https?:|about:blank$)/i;

/** The connection to a tab of Safari's. Each script checks the document's mark first, so none runs in another tab. */
export class SafariLink implements TabLink {
  readonly isInPageWorld = true;
  hasRaised = false;
  #isParsing = false;

  constructor(
    private readonly context: DriverContext,
    private readonly tabs: Tabs,
    private readonly record: TabRecord,
  ) {}

  async isLoading(deadline: Deadline): Promise<boolean> {
    let state: string | undefined;
    this.#isParsing = false;
    try {
      state = await this.evaluate(LOAD_STATE, deadline);
    } catch (error) {
      if (!hasCode(error, 'tab_loading', 'tab_unresponsive')) throw error;
      return error.code === 'tab_loading';
    }
    const [ready, leavingAt, url = ''] = state?.split(' ') ?? [];
    this.#isParsing = ready !== 'complete' && leavingAt === '0';
    if (ready !== 'complete' || Date.now() - Number(leavingAt) < LEAVING_MS) return state !== undefined;
    if (leavingAt === '0') return false;
    // Safari lists the address that a tab is going to.
    const listed = await this.context.bridge.read('url', addressOf(this.record.place), deadline).catch(ifGone);
    return asListed(splitTag(listed ?? '').url) !== asListed(url);
  }

  async answersFromNewDocument(): Promise<boolean> {
    return this.#isParsing;
  }

  async navigate(url: string, deadline: Deadline): Promise<void> {
    const { record } = this;
    // A fresh listing is what the next document will be looked for against.
    const located = await this.tabs.locate(record, deadline);
    const { kind } = located;
    if (kind === 'found' && SCRIPT_CAN_OPEN.test(url)) return this.#command(navigationTo(url), deadline);
    requireRiskAccepted(this.context, located, 'navigate');
    await waitUntilIdle(this.context, deadline);
    const openedAt = Date.now();
    const { survey, row } = await changeByPosition(this.context, this.tabs, record, { name: 'setUrl', url }, deadline);
    this.hasRaised = true;
    if (kind === 'found') return;
    const identity = { kind: 'opened', openedAt, seenAt: Date.now(), silentBefore: 0 } as const;
    Object.assign(record, { identity, url, listing: { rows: survey.rows, own: row } });
  }

  reload(deadline: Deadline): Promise<void> {
    return this.#command(COMMANDS.reload, deadline);
  }

  stop(deadline: Deadline): Promise<void> {
    return this.#command(STOP_LOADING, deadline);
  }

  /** The reply can be lost with the old document. The caller goes on to see what the tab has done. */
  async #command(script: Script, deadline: Deadline): Promise<void> {
    await this.evaluate(script, deadline).catch(tolerate('outcome_unknown'));
  }

  async evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    const { record } = this;
    await this.context.bridge.ensurePermission(deadline);
    const isIdle = Date.now() - record.identity.seenAt > STAYS_AWAKE_MS;
    const mustFind = record.identity.kind !== 'marked' || record.needsSearch || (isIdle && script.changesPage);
    if (mustFind) await this.#find(deadline);

    for (let count = 0; count < MAX_SENDS; count++) {
      const { place } = record;
      const mark = this.#mark;
      const reply = await this.#send(script, deadline);
      if (typeof reply === 'object') return reply.text;
      await this.#find(deadline);
      // An empty reply may be that of a tab with no page, or of a script that has run.
      const wasElsewhere = reply === 'elsewhere' || (mark === this.#mark && !isAt(place, record.place));
      if (!wasElsewhere && (script.changesPage || count > 0)) return undefined;
    }
    throw unproven();
  }

  get #mark(): string {
    return marksOf(this.record).at(-1) ?? '';
  }

  async #find(deadline: Deadline): Promise<void> {
    const located = await this.tabs.locate(this.record, deadline);
    if (located.kind === 'found') return;
    const { identity } = this.record;
    const isDue = identity.kind === 'opened' ? identity.openedAt + FIRST_PAGE_MS : identity.seenAt;
    if (located.noAnswer !== 'no-page' || Date.now() > isDue)
      throw cannotAnswer(this.context.dialect, located.noAnswer);
    throw new ToolError(
      'tab_loading',
      'The tab has not shown a page yet. Call wait_for_load. If its address leads to a file, it will never show one.',
    );
  }

  /** Sends the script once, to where the tab last was. It gives nothing if the reply is empty or lost. */
  async #send(script: Script, deadline: Deadline) {
    const { record } = this;
    const askedAt = Date.now();
    const source = (expires: number) => guarded(this.#mark, script.source(expires));
    const request = { script: { ...script, source }, replyTimeoutMs: replyTimeoutOf(script, deadline) };
    try {
      const text = await execute(this.context.bridge, record.place, request, deadline);
      const reply = text === undefined ? undefined : readGuarded(text);
      if (typeof reply === 'object') Object.assign(record.identity, { askedAt, seenAt: Date.now() });
      return reply;
    } catch (error) {
      if (!(error instanceof ScriptReplyLost)) return ifGone(error) ?? 'elsewhere';
      record.needsSearch = true;
      if (!script.changesPage) return undefined;
      const hasClosed = isGone(error.cause);
      if (!hasClosed) await error.waitUntilExpired();
      const cause = hasClosed ? 'the tab closed' : 'it opened a dialog, which the person must close';
      throw outcomeUnknown(`The action was sent once, but the tab did not answer. Most likely ${cause}.`);
    }
  }
}
