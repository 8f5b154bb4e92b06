import type { Deadline } from '../../core/deadline.ts';
import { tolerate } from '../../core/errors.ts';
import { tabNotFound } from '../errors.ts';
import type { Bridge } from './bridge.ts';
import type { DriverContext } from './context.ts';
import { selectionNotConfirmed } from './errors.ts';
import type { Result } from './jxa/protocol.ts';
import type { TabAddress } from './jxa/verbs.ts';
import { waitUntilIdle } from './person.ts';

/** How long the browser gets to show a change that it has accepted. */
export const CONFIRMATION_MS = 3_000;
const SELECT_TIMEOUT_MS = 3_000;
const ACTIVATION_MS = 1_000;

/** In a sidebar browser, a tab of ours is selected in the dedicated window before it is used. */
export function usesDedicatedWindow({ agentWindow, dialect }: DriverContext, isOurs = false): boolean {
  return isOurs && agentWindow.isDedicated && !dialect.tabsBelongToWindows;
}

/** Brings a browser that `selectsOnlyInFront` to the front. Call `waitUntilIdle` first. */
export async function activateForSelection({ dialect, bridge }: DriverContext, deadline: Deadline): Promise<void> {
  if (!dialect.selectsOnlyInFront) return;
  await bridge.change('activate', {}, deadline);
  // An app takes a moment to come forward. A window that shows no tab never gives this sign that it has.
  await deadline.within(ACTIVATION_MS).poll(async () => (await bridge.read('frontWindow', {}, deadline))?.activeTabId);
}

export async function bringToFront(bridge: Bridge, windowId: string, deadline: Deadline): Promise<void> {
  await bridge.change('raiseWindow', { windowId }, deadline).catch(tolerate('unsupported'));
  await bridge.change('activate', {}, deadline);
}

export async function selectTab(context: DriverContext, tabId: string, raise: boolean, deadline: Deadline) {
  const { bridge, registry, agentWindow } = context;
  await bridge.ensurePermission(deadline);
  await waitUntilIdle(context, deadline);
  // Under the lock, so that an agent that is opening a tab does not put the old selection back.
  const shownIn = await agentWindow.withLock(deadline, async () => {
    const staysInDedicatedWindow = usesDedicatedWindow(context, registry.record(tabId).isOurs);
    const select = staysInDedicatedWindow ? selectInDedicatedWindow : selectForPerson;
    const { windowId } = await select(context, tabId, deadline);
    const isSelected = async () => (await bridge.read('selection', { windowId }, deadline)).tabId === tabId;
    if (!(await deadline.within(CONFIRMATION_MS).until(isSelected))) throw selectionNotConfirmed(context.dialect);
    return windowId;
  });
  if (raise) await bringToFront(bridge, shownIn, deadline);
  const frontId = (await topWindow(context, deadline)) ?? (await bridge.read('frontWindow', {}, deadline))?.id;
  return { isOutOfSight: frontId !== shownIn, raised: raise || context.dialect.selectsOnlyInFront };
}

/** In the person's front window, unless another of theirs is showing the tab already. */
async function selectForPerson(context: DriverContext, tabId: string, deadline: Deadline): Promise<TabAddress> {
  const { bridge, registry, agentWindow } = context;
  const [windows, dedicatedId] = await Promise.all([registry.windowsOf(tabId, deadline), agentWindow.id()]);
  await activateForSelection(context, deadline);
  const theirs = windows.filter(({ id, visible }) => visible && id !== dedicatedId);
  const [front = windows[0]] = theirs.toSorted((one, other) => one.index - other.index);
  const window = theirs.find(({ activeTabId }) => activeTabId === tabId) ?? front;
  registry.setWindow({ windowId: window.id, tabId });
  return registry.withAddress(tabId, deadline, async (address) => {
    await bridge.change('select', address, deadline);
    return address;
  });
}

/** Call it inside `agentWindow.withLock`. It says `raised` if the window had to be made again. */
export async function selectInDedicatedWindow(
  context: DriverContext,
  tabId: string,
  deadline: Deadline,
): Promise<TabAddress & { raised?: true }> {
  const { bridge, agentWindow, registry } = context;
  async function selectIn(windowId: string | undefined): Promise<TabAddress | undefined> {
    if (!windowId) return undefined;
    const address = { windowId, tabId };
    // Not sent as a change: selecting twice does no harm, and `outcome_unknown` would seem to be about the script.
    const select = { args: () => address, replyTimeoutMs: SELECT_TIMEOUT_MS, isRepeatable: true };
    if (!(await bridge.send({ name: 'selectIfVisible', ...select }, deadline))) return undefined;
    registry.setWindow(address);
    return address;
  }

  const selected = await selectIn(await agentWindow.id());
  if (selected) return selected;
  // No window is made for a tab that has gone.
  await registry.windowsOf(tabId, deadline);
  await waitUntilIdle(context, deadline);
  const address = await selectIn(await agentWindow.ensure(deadline));
  if (!address) throw tabNotFound(tabId);
  return { ...address, raised: true };
}

interface SelectionChange {
  windowId: string;
  before: Result<'selection'>;
  /** Missing if the browser refused to make the tab, which does not stop it from switching space. */
  newTabId?: string;
}

/** Puts back what a window showed, unless the person has switched since. Tells whether their tab was put back. */
export async function restoreSelection(
  bridge: Bridge,
  { windowId, before, newTabId }: SelectionChange,
  deadline: Deadline,
): Promise<boolean> {
  const look = () => bridge.read('selection', { windowId }, deadline);
  async function reselect(insteadOf: string | undefined): Promise<void> {
    if (before.tabId) await bridge.change('reselect', { windowId, tabId: before.tabId, insteadOf }, deadline);
  }

  const changed = await look();
  const wasTaken = newTabId ? changed.tabId === newTabId : changed.spaceId !== before.spaceId;
  if (!wasTaken) return false;
  await reselect(changed.tabId);
  let now = await look();

  // Selecting a tab also shows its space. That is not enough for a favourite, which has none, or for an empty space.
  const hasPersonSwitched = now.tabId !== before.tabId && now.tabId !== changed.tabId;
  if (before.spaceId && now.spaceId !== before.spaceId && !hasPersonSwitched) {
    await bridge.change('focusSpace', { windowId, spaceId: before.spaceId }, deadline);
    await reselect((await look()).tabId);
    now = await look();
  }
  return before.tabId !== undefined && now.tabId === before.tabId;
}

/** Puts the window that the person had in front back above the one that was raised, unless they have switched since. */
export async function restoreWindow(bridge: Bridge, theirs: string | undefined, raised: string, deadline: Deadline) {
  if (!theirs || theirs === raised || (await bridge.read('topWindow', {}, deadline)) !== raised) return;
  await bridge.change('raiseWindow', { windowId: theirs }, deadline);
}

/** Gives nothing where the browser cannot put its windows in order. */
export function topWindow(
  { dialect, bridge }: DriverContext,
  deadline: Deadline,
): Promise<string | undefined> | undefined {
  return dialect.tabsBelongToWindows ? bridge.read('topWindow', {}, deadline) : undefined;
}
