import { Deadline } from '../../core/deadline.ts';
import { hasCode, ToolError } from '../../core/errors.ts';
import type { OpenedTab, OpenRequest } from '../driver.ts';
import type { Arc } from './context.ts';
import { outcomeUnknown } from './errors.ts';
import { AppleEventLink } from './link.ts';
import { findNewTab, isStarting, NEW_TAB_URL } from './new-tab.ts';
import { isArcPage } from './scripts.ts';
import { restoreSelection } from './selection.ts';
import { findSpace, requireSpace } from './spaces.ts';

const WINDOWS_RETURN_MS = 8_000;
const UNCANCELLABLE_MS = 10_000;
const START_MS = 3_000;

/** Arc makes a tab with no other kind of URL, but will navigate one there. */
const MAKEABLE_URL = /^(?:https?|file|arc):/i;

type Opened = Omit<OpenedTab, 'isBlank'>;

export async function ensureRunning({ bridge, registry }: Arc, deadline: Deadline): Promise<void> {
  const wasLaunched = await bridge.launch(deadline);
  await bridge.ensurePermission(deadline);
  if (!wasLaunched) return;
  await deadline.within(WINDOWS_RETURN_MS).poll(async () => (await registry.windows(deadline)).at(0));
}

export async function openLittleArc(arc: Arc, url: string, deadline: Deadline): Promise<void> {
  if (!MAKEABLE_URL.test(url)) {
    throw new ToolError('unsupported', 'Little Arc opens only http, https and file URLs. Leave out little_arc.');
  }
  await ensureRunning(arc, deadline);
  await arc.bridge.change('makeLittleArc', { url }, deadline);
}

export async function openTab(arc: Arc, request: OpenRequest, deadline: Deadline): Promise<Opened> {
  const { url } = request;
  const firstUrl = MAKEABLE_URL.test(url) ? url : NEW_TAB_URL;
  const opened = await arc.agentWindow.exclusively(deadline, () => make(arc, { ...request, url: firstUrl }, deadline));
  const { tabId } = opened;
  if (request.activate) await arc.bridge.change('activate', {}, deadline);
  if (firstUrl !== url) await new AppleEventLink(arc, tabId, true).navigate(url, deadline);
  if (!isArcPage(url)) {
    // A script sent to a tab that is still on Arc's own page is lost.
    await deadline
      .within(START_MS)
      .poll(async () => !isStarting(await arc.registry.urlOf(tabId, deadline)) || undefined);
  }
  return opened;
}

async function make(arc: Arc, request: OpenRequest, deadline: Deadline): Promise<Opened> {
  const { bridge, registry, agentWindow, settings } = arc;
  const windowId = agentWindow.isDedicated
    ? await agentWindow.ensure(deadline)
    : (await registry.personsWindow(deadline)).id;
  const spaces = await bridge.read('spaces', { windowId }, deadline);
  const space = request.space ? requireSpace(spaces, request.space) : findSpace(spaces, settings.space);
  const target = { windowId, spaceIndex: space && spaces.indexOf(space), url: request.url };
  const idsBefore = await bridge.read('tabIds', target, deadline);
  const before = await bridge.read('selection', { windowId }, deadline);
  deadline.throwIfCancelled();

  // From here on a tab may exist, and it must be recorded whatever becomes of the call.
  const steady = new Deadline(UNCANCELLABLE_MS);
  const keepsSelection = request.activate || agentWindow.isDedicated;
  const putBack = async (newTabId?: string) =>
    !keepsSelection && restoreSelection(bridge, { windowId, before, newTabId }, steady);

  await bridge.change('makeTab', target, steady).catch(async (error: unknown) => {
    // If only the answer was lost, the search below finds the tab.
    if (hasCode(error, 'outcome_unknown')) return;
    // Arc switches space even when it refuses the URL.
    if (hasCode(error, 'navigation_failed')) await putBack();
    throw error;
  });
  const tabId = await findNewTab(bridge, target, idsBefore, steady);
  if (!tabId) throw outcomeUnknown('Arc was asked for a new tab, but it could not be identified. See list_tabs.');

  Object.assign(registry.record(tabId), { windowId, location: 'unpinned', isOurs: true, url: request.url });
  const [recording, restoring] = await Promise.allSettled([request.onCreated(tabId), putBack(tabId)]);
  if (recording.status === 'rejected') throw recording.reason;
  const restoredUserTab = restoring.status === 'fulfilled' && restoring.value;
  return { tabId, openedIn: space?.title ?? 'main window', restoredUserTab };
}
