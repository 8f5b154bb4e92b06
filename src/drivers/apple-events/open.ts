import { Deadline } from '../../core/deadline.ts';
import { hasCode, ignore, ToolError } from '../../core/errors.ts';
import type { OpenedTab, OpenRequest } from '../driver.ts';
import { makeWindow } from './agent-window.ts';
import type { DriverContext } from './context.ts';
import { ifAppQuit, newTabNotIdentified } from './errors.ts';
import { AppleEventLink } from './link.ts';
import { findNewTab, isStarting } from './new-tab.ts';
import { activateForSelection, restoreSelection, restoreWindow, topWindow } from './selection.ts';

const WINDOWS_RETURN_MS = 8_000;
/** The time for making and recording a tab, which a cancellation must not cut short. */
export const UNCANCELLABLE_MS = 10_000;
const START_MS = 6_000;
const SET_AGAIN_MS = 1_000;

type Opened = Omit<OpenedTab, 'isBlank'>;

/** An app that is starting can say that it is not running, even to the request that started it. */
export async function ensureRunning({ bridge, registry }: DriverContext, deadline: Deadline): Promise<void> {
  if (!(await bridge.launch(deadline))) return bridge.ensurePermission(deadline);
  const hasWindow = async () => {
    await bridge.launch(deadline);
    return (await registry.windows(deadline)).length > 0;
  };
  await deadline.within(WINDOWS_RETURN_MS).until(() => hasWindow().catch(ifAppQuit));
}

export async function openTab(context: DriverContext, request: OpenRequest, deadline: Deadline): Promise<Opened> {
  const { url } = request;
  const { newTab, internalUrl } = context.dialect;
  const firstUrl = newTab.acceptedUrl.test(url) ? url : newTab.startUrl;
  const opened = await context.agentWindow.withLock(deadline, () =>
    makeTab(context, { ...request, url: firstUrl }, deadline),
  );
  const { tabId } = opened;
  if (request.activate) await context.bridge.change('activate', {}, deadline);
  // It is not known whether such a browser selects a new tab.
  if (request.activate && context.dialect.selectsOnlyInFront) {
    await context.registry.withAddress(tabId, deadline, (tab) => context.bridge.change('select', tab, deadline));
  }
  const setUrl = firstUrl === url ? undefined : () => new AppleEventLink(context, tabId, true).setUrl(url, deadline);
  await setUrl?.();
  if (!internalUrl.test(url)) await leaveStartPage(context, tabId, setUrl, deadline);
  return opened;
}

/** A script that is sent while the tab is on the browser's own page is lost, and so may be a URL that is set then. */
async function leaveStartPage(
  { dialect, registry }: DriverContext,
  tabId: string,
  setUrlAgain: (() => Promise<void>) | undefined,
  deadline: Deadline,
): Promise<void> {
  const hasLeft = async () => !isStarting(dialect, await registry.urlOf(tabId, deadline));
  const wait = deadline.within(START_MS);
  while (!(await wait.within(SET_AGAIN_MS).until(hasLeft))) {
    if (wait.expired) {
      const message = `${dialect.appName} made the tab, but it never left its start page.`;
      throw new ToolError(
        'navigation_failed',
        `${message} Call open_url with new_tab: false to try again in that tab.`,
      );
    }
    await setUrlAgain?.();
  }
}

async function windowForNewTab(context: DriverContext, deadline: Deadline): Promise<string> {
  const { dialect, bridge, registry, agentWindow } = context;
  if (agentWindow.isDedicated) return agentWindow.ensure(deadline);
  if (!dialect.tabsBelongToWindows) return (await registry.personsWindow(deadline)).id;
  // On a Mac, a browser goes on running when its last window has been closed.
  const [window] = await registry.windows(deadline);
  return window?.id ?? makeWindow(bridge, [], deadline);
}

async function makeTab(context: DriverContext, request: OpenRequest, deadline: Deadline): Promise<Opened> {
  const { dialect, bridge, registry, agentWindow } = context;
  const theirWindow = await topWindow(context, deadline);
  const windowId = await windowForNewTab(context, deadline);
  const place = await dialect.spaces?.forNewTab(context, windowId, request.space, deadline);
  const target = { windowId, spaceIndex: place?.index, url: request.url };
  await activateForSelection(context, deadline);
  const before = await bridge.read('selection', { windowId }, deadline);
  const idsBefore = await bridge.read('tabIds', target, deadline);
  deadline.throwIfCancelled();

  // From here on a tab may exist, and it must be recorded whatever becomes of the call.
  const uncancellable = new Deadline(UNCANCELLABLE_MS);
  const keepsSelection = request.activate || agentWindow.isDedicated;
  async function restore(newTabId?: string): Promise<boolean> {
    const hasTabBack =
      !keepsSelection && (await restoreSelection(bridge, { windowId, before, newTabId }, uncancellable));
    if (!request.activate) await restoreWindow(bridge, theirWindow, windowId, uncancellable).catch(ignore);
    return hasTabBack;
  }

  const making = bridge.change('makeTab', target, uncancellable).then(() => true);
  const isConfirmed = await making.catch(async (error: unknown) => {
    // If only the answer was lost, the search below finds the tab.
    if (hasCode(error, 'outcome_unknown')) return false;
    // The browser may switch space even when it refuses the URL.
    if (hasCode(error, 'navigation_failed')) await restore();
    throw error;
  });
  const tabId = await findNewTab(bridge, { ...target, isConfirmed }, idsBefore, uncancellable);
  if (!tabId) throw newTabNotIdentified(dialect);

  Object.assign(registry.record(tabId), { windowId, location: 'unpinned', isOurs: true, url: request.url });
  const [recording, restoring] = await Promise.allSettled([request.onCreated(tabId), restore(tabId)]);
  if (recording.status === 'rejected') throw recording.reason;
  const restoredUserTab = restoring.status === 'fulfilled' && restoring.value;
  return { tabId, openedIn: place?.space.title ?? 'main window', restoredUserTab, raised: true };
}
