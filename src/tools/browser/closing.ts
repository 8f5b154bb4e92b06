import { hasCode } from '../../core/errors.ts';
import { askToLeave } from '../../tab/leaving.ts';
import { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';

async function askPage({ session, deadline }: Call, id: string, accept: boolean): Promise<void> {
  const { driver, tabStates, rules } = session.host;
  const isOurs = session.tabs.has(id);
  const endCall = session.links.beginCall();
  try {
    const link = await driver.connect(id, isOurs, deadline);
    session.links.add(id, link, isOurs);
    // DevTools closes a tab without asking, and a sleeping page has nothing to ask.
    if (accept && (link.dialogs || link.mayBeAsleep)) return;
    await askToLeave(new Tab(id, tabStates.of(id), link, driver, rules, deadline), { accept }, true);
  } finally {
    endCall();
  }
}

/** Closes a tab. Without `accept`, it fails if the page asks whether to leave. A page that does not answer is closed. */
export async function closeUnlessHeld(call: Call, id: string, accept: boolean): Promise<void> {
  await askPage(call, id, accept).catch((error: unknown) => {
    if (hasCode(error, 'dialog_open', 'cancelled')) throw error;
  });
  await call.session.host.driver.closeTab(id, call.deadline);
}
