import { Deadline } from '../../../core/deadline.ts';
import { hasCode, ignore, tolerate } from '../../../core/errors.ts';
import type { OpenRequest } from '../../driver.ts';
import { makeWindow } from '../agent-window.ts';
import type { Bridge } from '../bridge.ts';
import type { DriverContext } from '../context.ts';
import { newTabNotIdentified } from '../errors.ts';
import type { WindowAddress } from '../jxa/verbs.ts';
import { UNCANCELLABLE_MS } from '../open.ts';
import { waitUntilIdle } from '../person.ts';
import { restoreWindow, topWindow } from '../selection.ts';
import { newTag, withTag } from './address-tag.ts';
import type { Place, TabRecord } from './evidence.ts';
import { MAX_CANDIDATES } from './search.ts';
import { Survey } from './survey.ts';
import type { Tabs } from './tabs.ts';

/** Other agents wait this long for the tab's first page, as their tabs could be taken for it until then. */
const FIRST_PAGE_MS = 1_500;

/** How many tabs have that address and no page, as the new one will at first. */
async function countSilent(survey: Survey, url: string, deadline: Deadline): Promise<number> {
  let count = 0;
  for (const row of survey.withUrl(url).slice(0, MAX_CANDIDATES)) {
    const { facts } = await survey.ask(row, deadline);
    if (!facts || (facts.isEmpty && url !== 'about:blank')) count++;
  }
  return count;
}

/** The window for a new tab. Making one, which is done only if there is none, may bring Safari to the front. */
export async function windowForNewTab(
  context: DriverContext,
  deadline: Deadline,
): Promise<WindowAddress & { raised?: true }> {
  const { bridge, registry, agentWindow } = context;
  const find = async () => {
    const [windows, dedicatedId] = await Promise.all([registry.windows(deadline), agentWindow.id()]);
    return windows.find(({ id }) => !agentWindow.isDedicated || id === dedicatedId)?.id;
  };
  const found = await find();
  if (found) return { windowId: found };
  await waitUntilIdle(context, deadline);
  return agentWindow.withLock(deadline, async () => {
    const theirs = await topWindow(context, deadline);
    const make = () => (agentWindow.isDedicated ? agentWindow.ensure(deadline) : makeWindow(bridge, [], deadline));
    const windowId = (await find()) ?? (await make());
    await restoreWindow(bridge, theirs, windowId, deadline).catch(ignore);
    return { windowId, raised: true as const };
  });
}

/** A tab that is added goes last in its window, and is not selected. Call it inside `agentWindow.withLock`. */
export async function makeTab(bridge: Bridge, tabs: Tabs, request: OpenRequest & WindowAddress, deadline: Deadline) {
  const { url, windowId } = request;
  const survey = await Survey.take(bridge, deadline);
  const silentBefore = await countSilent(survey, url, deadline);
  deadline.throwIfCancelled();

  // From here on a tab may exist, and it must be recorded whatever becomes of the call.
  const uncancellable = new Deadline(UNCANCELLABLE_MS);
  const tag = survey.withUrl(url).length > 0 ? newTag() : undefined;
  const openedAt = Date.now();
  await bridge
    .change('makeTab', { windowId, url: tag ? withTag(url, tag) : url }, uncancellable)
    .catch(tolerate('outcome_unknown'));
  const place: Place = { windowId, index: survey.rows.filter((row) => row.windowId === windowId).length };
  const identity = { kind: 'opened', openedAt, seenAt: Date.now(), silentBefore, tag } as const;
  const record = tabs.records.addOwn({ identity, place, url, listing: { rows: survey.rows } });
  if (!(await isListed(tabs, record, uncancellable))) {
    await tabs.records.forget(record);
    throw newTabNotIdentified(bridge.dialect);
  }
  await request.onCreated(record.id);
  return record;
}

async function isListed(tabs: Tabs, record: TabRecord, deadline: Deadline): Promise<boolean> {
  const failure = await deadline
    .within(FIRST_PAGE_MS)
    .until(async () => {
      const located = await tabs.locate(record, deadline);
      return located.kind === 'found' || located.noAnswer !== 'no-page';
    })
    .then(ignore, (error: unknown) => error);
  return !hasCode(failure, 'tab_not_found', 'tab_unresponsive');
}
