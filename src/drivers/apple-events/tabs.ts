import type { Deadline } from '../../core/deadline.ts';
import { hasCode } from '../../core/errors.ts';
import type { Arc } from './context.ts';
import { selectInDedicatedWindow } from './courier.ts';
import { outcomeUnknown } from './errors.ts';
import type { TabAddress } from './jxa/protocol.ts';
import { CONFIRMATION_MS } from './spaces.ts';

export async function closeTab({ bridge, registry }: Arc, tabId: string, deadline: Deadline): Promise<void> {
  await registry
    .withAddress(tabId, deadline, (tab) => bridge.change('command', { ...tab, name: 'close' }, deadline))
    .catch((error: unknown) => {
      // The sidebar can settle the doubt.
      if (!hasCode(error, 'outcome_unknown')) throw error;
    });
  const isClosed = await deadline.within(CONFIRMATION_MS).poll(async () => {
    try {
      await registry.urlOf(tabId, deadline);
      return undefined;
    } catch (error) {
      if (hasCode(error, 'tab_not_found')) return true;
      deadline.throwIfCancelled();
      return false;
    }
  });
  if (isClosed) return;
  throw outcomeUnknown(
    'Arc was asked to close the tab, but it has not been seen to go. It may be pinned, or asking the person to confirm.',
  );
}

export async function selectTab(arc: Arc, tabId: string, raise: boolean, deadline: Deadline) {
  const { bridge, registry, agentWindow } = arc;
  await bridge.ensurePermission(deadline);
  // Under the lock, so that an agent that is opening a tab does not put the old selection back.
  const shownIn = await agentWindow.exclusively(deadline, async () => {
    const staysInDedicatedWindow = agentWindow.isDedicated && registry.record(tabId).isOurs;
    const select = staysInDedicatedWindow ? selectInDedicatedWindow : selectForPerson;
    const { windowId } = await select(arc, tabId, deadline);
    const isSelected = await deadline.within(CONFIRMATION_MS).poll(async () => {
      const selection = await bridge.read('selection', { windowId }, deadline);
      return selection.tabId === tabId || undefined;
    });
    if (!isSelected) throw outcomeUnknown('Arc was asked to select the tab, but shows another.');
    return windowId;
  });
  if (raise) await bridge.change('activate', {}, deadline);
  const front = await bridge.read('frontWindow', {}, deadline);
  return { isOutOfSight: front?.id !== shownIn };
}

/** In the person's front window, unless another of theirs is showing the tab already. */
async function selectForPerson(arc: Arc, tabId: string, deadline: Deadline): Promise<TabAddress> {
  const { bridge, registry, agentWindow } = arc;
  const [windows, dedicatedId] = await Promise.all([registry.windowsOf(tabId, deadline), agentWindow.id()]);
  const theirs = windows.filter(({ id, visible }) => visible && id !== dedicatedId);
  const [front = windows[0]] = theirs.toSorted((one, other) => one.index - other.index);
  const window = theirs.find(({ activeTabId }) => activeTabId === tabId) ?? front;
  registry.place({ windowId: window.id, tabId });
  return registry.withAddress(tabId, deadline, async (address) => {
    await bridge.change('command', { ...address, name: 'select' }, deadline);
    return address;
  });
}
