import type { Deadline } from '../../core/deadline.ts';
import type { Bridge } from './bridge.ts';
import type { Selection } from './jxa/protocol.ts';

interface Disturbance {
  windowId: string;
  before: Selection;
  /** Missing if Arc refused to make the tab, which does not stop it from switching space. */
  newTabId?: string;
}

/** Puts back what a window showed, unless the person has moved on. Tells whether their tab was put back. */
export async function restoreSelection(
  bridge: Bridge,
  { windowId, before, newTabId }: Disturbance,
  deadline: Deadline,
): Promise<boolean> {
  const look = () => bridge.read('selection', { windowId }, deadline);
  async function reselect(insteadOf: string | undefined): Promise<void> {
    if (before.tabId) await bridge.change('reselect', { windowId, tabId: before.tabId, insteadOf }, deadline);
  }

  const disturbed = await look();
  const wasTaken = newTabId ? disturbed.tabId === newTabId : disturbed.spaceId !== before.spaceId;
  if (!wasTaken) return false;
  await reselect(disturbed.tabId);
  let now = await look();

  // A tab brings its space with it, but a favourite has none, and a space can be empty.
  const hasMovedOn = now.tabId !== before.tabId && now.tabId !== disturbed.tabId;
  if (before.spaceId && now.spaceId !== before.spaceId && !hasMovedOn) {
    await bridge.change('focusSpace', { windowId, spaceId: before.spaceId }, deadline);
    await reselect((await look()).tabId);
    now = await look();
  }
  return before.tabId !== undefined && now.tabId === before.tabId;
}
