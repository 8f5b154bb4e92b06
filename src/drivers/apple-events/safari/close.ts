import type { Deadline } from '../../../core/deadline.ts';
import { ignore, tolerate } from '../../../core/errors.ts';
import { outcomeUnknown } from '../../errors.ts';
import type { DriverContext } from '../context.ts';
import { unlessExpired } from '../page-scripts.ts';
import { CONFIRMATION_MS } from '../selection.ts';
import { changeByPosition } from './by-position.ts';
import { cannotAnswer } from './errors.ts';
import type { TabRecord } from './evidence.ts';
import { SafariLink } from './link.ts';
import type { Tabs } from './tabs.ts';

const CLOSE_ITSELF = unlessExpired('(window.close(),window.closed)');

export async function closeTab(context: DriverContext, tabs: Tabs, record: TabRecord, deadline: Deadline) {
  const before = await tabs.locate(record, deadline);
  if (before.kind === 'silent' && before.silence === 'no-reply') throw cannotAnswer(context.dialect, before.silence);
  const isSeenToGo = () => deadline.within(CONFIRMATION_MS).until(() => tabs.hasClosed(record, before, deadline));
  const closeByPosition = () => changeByPosition(context, tabs, record, { name: 'close' }, deadline);
  const closeItself = () => new SafariLink(context, tabs, record).evaluate(CLOSE_ITSELF, deadline);

  // A page may close a tab that has no history. That is best, as the check and the close are then one event.
  const mayCloseItself = before.kind === 'found' && before.facts.historyLength <= 1;
  // If a request is not confirmed, looking for the tab settles the doubt.
  const reply = mayCloseItself
    ? await context.agentWindow.withLock(deadline, closeItself).catch(tolerate('outcome_unknown'))
    : 'false';
  if (reply === 'false') await closeByPosition().catch(tolerate('outcome_unknown'));
  if (await isSeenToGo()) return tabs.records.forget(record);
  // Safari may leave a tab open whose page has closed.
  if (reply === 'true' && (await closeByPosition().catch(ignore)) && (await isSeenToGo()))
    return tabs.records.forget(record);
  const causes =
    'It may be asking the person to confirm. If another tab went in its place, Command+Shift+T brings that back.';
  throw outcomeUnknown(`Safari was asked to close the tab, but it has not been seen to go. ${causes}`);
}
