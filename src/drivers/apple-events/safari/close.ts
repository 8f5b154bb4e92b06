import type { Deadline } from '../../../core/deadline.ts';
import { tolerate } from '../../../core/errors.ts';
import { outcomeUnknown } from '../../errors.ts';
import type { DriverContext } from '../context.ts';
import { unlessExpired } from '../page-scripts.ts';
import { CONFIRMATION_MS } from '../selection.ts';
import { changeByPosition } from './by-position.ts';
import type { TabRecord } from './evidence.ts';
import { SafariLink } from './link.ts';
import type { Tabs } from './tabs.ts';

const CLOSE_ITSELF = unlessExpired('(window.close(),window.closed)');

export async function closeTab(context: DriverContext, tabs: Tabs, record: TabRecord, deadline: Deadline) {
  const before = await tabs.locate(record, deadline);
  const hasGone = () => deadline.within(CONFIRMATION_MS).until(() => tabs.hasClosed(record, deadline));

  // A page may close a tab that has no history. That is best, as the check and the close are then one event.
  if (before.kind === 'found' && before.facts.historyLength <= 1) {
    const closing = () => new SafariLink(context, tabs, record).evaluate(CLOSE_ITSELF, deadline);
    const reply = await context.agentWindow.withLock(deadline, closing).catch(tolerate('outcome_unknown'));
    if (reply !== 'false' && (await hasGone())) return tabs.forget(record);
  }
  // If the request is not confirmed, looking for the tab settles the doubt.
  await changeByPosition(context, tabs, record, { name: 'close' }, deadline).catch(tolerate('outcome_unknown'));
  if (await hasGone()) return tabs.forget(record);
  throw outcomeUnknown(
    'Safari was asked to close the tab, but it has not been seen to go. It may be asking the person to confirm.',
  );
}
