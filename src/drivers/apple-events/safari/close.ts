import type { Deadline } from '../../../core/deadline.ts';
import { tolerate } from '../../../core/errors.ts';
import type { DriverContext } from '../context.ts';
import { closeNotConfirmed } from '../errors.ts';
import { CONFIRMATION_MS } from '../selection.ts';
import { changeByPosition, requireRiskAccepted } from './by-position.ts';
import { cannotAnswer } from './errors.ts';
import type { TabRecord } from './evidence.ts';
import { SafariLink } from './link.ts';
import { CLOSE_ITSELF } from './scripts.ts';
import type { Tabs } from './tabs.ts';

export async function closeTab(context: DriverContext, tabs: Tabs, record: TabRecord, deadline: Deadline) {
  const before = await tabs.locate(record, deadline);
  if (before.kind === 'silent' && before.noAnswer === 'no-reply') throw cannotAnswer(context.dialect, before.noAnswer);
  const isSeenToGo = () => deadline.within(CONFIRMATION_MS).until(() => tabs.hasClosed(record, before, deadline));
  const closeItself = () => new SafariLink(context, tabs, record).evaluate(CLOSE_ITSELF, deadline);

  // Only a script checks and closes in one event. WebKit lets it if the tab has no history, or was opened by a page.
  // If a request is not confirmed, looking for the tab settles the doubt.
  const reply =
    before.kind === 'found'
      ? await context.agentWindow.withLock(deadline, closeItself).catch(tolerate('outcome_unknown'))
      : 'false';
  if (reply !== 'false' && (await isSeenToGo())) return tabs.records.forgetClosed(record);
  if (reply === 'false') requireRiskAccepted(context, before, 'close');
  // Safari may leave a tab open whose page has closed.
  if (reply === undefined || !context.settings.safariByPosition) throw closeNotConfirmed(context.dialect);

  await changeByPosition(context, tabs, record, { name: 'close' }, deadline).catch(tolerate('outcome_unknown'));
  if (await isSeenToGo()) return tabs.records.forgetClosed(record);
  throw closeNotConfirmed(context.dialect, 'If another tab closed in its place, Command+Shift+T brings that one back.');
}
