import { z } from 'zod/v3';
import { type Failure, hasCode, ToolError, toFailure, tolerate } from '../../core/errors.ts';
import { pageOf } from '../../core/paging.ts';
import { includesIgnoringCase, joinNotes, plural } from '../../core/text.ts';
import type { Selection, TabRow } from '../../drivers/driver.ts';
import { checkAddress } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { atMost, dialogAnswer, flag, name, paging, tabId } from '../fields.ts';
import { withTabId } from '../targeting.ts';
import { defineTool } from '../tool.ts';
import { closeUnlessHeld } from './closing.ts';

export const MAX_LISTED_URL_CHARS = 200;
const MAX_MESSAGE_CHARS = 500;

/** A tab of the person's on a refused origin may not be closed or selected either. */
async function describeIfAllowed(call: Call, id: string) {
  const { session, deadline } = call;
  const info = await session.host.driver.describeTab(id, deadline);
  call.subject = info;
  if (!session.tabs.has(id) && !info.url.startsWith('file:')) await checkAddress(session.host.rules, info.url);
  return session.present(info);
}

const listTabs = defineTool({
  name: 'list_tabs',
  description: "List the browser's tabs, yours and the active ones first. query matches title or URL.",
  argumentsNeed: { space: 'spaces' },
  kind: 'inspect',
  shape: {
    scope: z.enum(['all', 'own']).default('all'),
    query: z.string().optional(),
    space: name().optional().describe('An exact title'),
    window_id: name().optional(),
    ...paging(100),
  },
  async handler(args, call) {
    const { session } = call;
    const { scope, query = '', space, window_id } = args;
    const rankOf = (tab: TabRow) => {
      if (session.tabs.has(tab.id)) return 0;
      return tab.isActive ? 1 : 2;
    };
    // The query sees the tab as the agent does, or repeated calls could guess a hidden title letter by letter.
    const isWanted = (tab: TabRow) => {
      const { mine, title, url } = session.present(tab, Number.POSITIVE_INFINITY);
      const isInPlace = (space ?? tab.space) === tab.space && (window_id ?? tab.windowId) === tab.windowId;
      const matchesQuery = includesIgnoringCase(title, query) || includesIgnoringCase(url, query);
      return (scope === 'all' || mine) && isInPlace && matchesQuery;
    };
    const matching = (await session.listTabs(call.deadline)).filter(isWanted).sort((a, b) => rankOf(a) - rankOf(b));
    const { items, total, nextOffset } = pageOf(matching, args);
    const tabs = items.map((tab) => session.present(tab, MAX_LISTED_URL_CHARS));
    return { scope, count: tabs.length, total, nextOffset, tabs };
  },
});

const getCurrentTab = defineTool({
  name: 'get_current_tab',
  description: 'Describe a tab. The default is your own, or else the one that the person is looking at.',
  kind: 'inspect',
  shape: { tab_id: tabId },
  handler: ({ tab_id }, call) =>
    withTabId(call, tab_id, async (id) =>
      call.session.present(await call.session.host.driver.describeTab(id, call.deadline)),
    ),
});

const OUT_OF_SIGHT_NOTE =
  'It is selected in a window that is minimized or behind another, which only the person can raise.';

export function selectionNote({ isOutOfSight, note }: Selection): string | undefined {
  return joinNotes(isOutOfSight && OUT_OF_SIGHT_NOTE, note);
}

async function notify({ session, deadline }: Call, message: string) {
  const sending = session.host.driver.notify?.(session.mask(message), deadline).then(() => true);
  if (await sending?.catch(tolerate('internal', 'browser_unavailable', 'permission_denied'))) {
    return { notified: true, note: 'The system may not show the notification, so tell the person in your reply too.' };
  }
  return { notified: false, note: 'No notification could be sent, so tell the person in your reply.' };
}

const switchToTab = defineTool({
  name: 'switch_to_tab',
  description:
    'Show a tab to the person, or wake a sleeping one. Other tools do not need it: pass them tab_id. activate also raises the browser. message notifies the person, to hand over a sign-in.',
  kind: 'arrange',
  shape: { tab_id: name(), activate: flag(), message: atMost(MAX_MESSAGE_CHARS, name()).optional() },
  async handler({ tab_id, activate, message }, call) {
    const { session, deadline } = call;
    const tab = await describeIfAllowed(call, tab_id);
    // The switch waits until the person is idle. A notification does not interrupt them, so it goes first.
    const notice = message === undefined ? undefined : await notify(call, message);
    const notified = notice?.notified;
    const selecting = session.host.driver.selectTab(tab_id, activate, deadline);
    const selection = await selecting.catch((error: unknown) => {
      throw error instanceof ToolError ? error.with({ notified }) : error;
    });
    await session.tabs.makeCurrent(tab_id);
    const note = joinNotes(selectionNote(selection), notice?.note);
    return { action: 'switched', tab, raised: selection.raised, notified, note };
  },
});

const closeTab = defineTool({
  name: 'close_tab',
  description: "Close a tab, by default your own. To close one of the person's, give its tab_id.",
  kind: 'remove',
  shape: { tab_id: tabId, dialog: dialogAnswer.optional() },
  async handler({ tab_id, dialog }, call) {
    const { session } = call;
    // If the current tab has already gone, closing the next one is not what was meant.
    return withTabId(call, tab_id ?? session.tabs.currentId, async (id) => {
      const tab = await describeIfAllowed(call, id);
      const acceptsByDefault = session.tabs.has(id) || session.host.driver.closesWithoutAsking === true;
      await closeUnlessHeld(call, id, dialog ? dialog === 'accept' : acceptsByDefault);
      call.closedTabIds = [id];
      await session.forgetTabs([id]);
      return { action: 'closed', tab };
    });
  },
});

/** A tab that does not close is passed over. Only a failure that the next tab would meet too ends the work. */
async function closeEach(tabs: TabRow[], call: Call) {
  const { deadline } = call;
  const closed: TabRow[] = [];
  const alreadyGone: TabRow[] = [];
  let failure: Failure | undefined;
  for (const tab of tabs) {
    try {
      deadline.throwIfCancelled();
      if (deadline.expired) throw new ToolError('timed_out', 'The time ran out. Call close_own_tabs again.');
      await closeUnlessHeld(call, tab.id, true);
      closed.push(tab);
    } catch (error) {
      if (hasCode(error, 'tab_not_found')) alreadyGone.push(tab);
      else failure = toFailure(error);
      if (hasCode(error, 'browser_unavailable', 'permission_denied', 'cancelled', 'timed_out')) break;
    }
  }
  return { closed, alreadyGone, failure };
}

const closeOwnTabs = defineTool({
  name: 'close_own_tabs',
  description: 'Close every tab that you opened. include_stale also closes those that ended sessions left.',
  kind: 'remove',
  shape: { include_stale: flag() },
  async handler({ include_stale }, call) {
    const { session, deadline } = call;
    const { ownership } = session.host;
    const stale = include_stale ? await ownership.staleTabIds() : new Set<string>();
    const open = session.tabs.ids.length + stale.size > 0 ? await session.listTabs(deadline) : [];
    const toClose = open.filter(({ id }) => session.tabs.has(id) || stale.has(id));
    if (toClose.length === 0) return { closed: 0, note: 'This session has no open tabs of its own.' };

    const { closed, alreadyGone, failure } = await closeEach(toClose, call);
    const ids = closed.map(({ id }) => id);
    call.closedTabIds = ids.filter((id) => !stale.has(id));
    const goneIds = [...ids, ...alreadyGone.map(({ id }) => id)];
    await session.forgetTabs(goneIds);
    if (stale.size > 0) await ownership.forget(goneIds);

    const summaryOf = (tab: TabRow) => ({ id: tab.id, title: session.present(tab).title });
    const staleClosed = include_stale ? ids.filter((id) => stale.has(id)).length : undefined;
    const report = { closed: ids.length, staleClosed, tabs: closed.map(summaryOf) };
    if (!failure) return report;
    const stillOpen = toClose.filter(({ id }) => !goneIds.includes(id)).map(summaryOf);
    const error = `${plural(stillOpen.length, 'tab')} of ${toClose.length} did not close: see stillOpen. ${failure.error}`;
    throw ToolError.from({ ...failure, error, ...report, stillOpen });
  },
});

export const TAB_TOOLS = [listTabs, getCurrentTab, switchToTab, closeTab, closeOwnTabs];
