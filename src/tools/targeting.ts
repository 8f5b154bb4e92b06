import type { z } from 'zod/v3';
import type { Dialog } from '../core/dialogs.ts';
import { hasCode, ToolError, toFailure } from '../core/errors.ts';
import { Tab } from '../tab/tab.ts';
import type { Call } from './call.ts';
import { tabId as tabIdField } from './fields.ts';
import { type ArgsOf, type Definition, defineTool, isReadOnly, type Tool } from './tool.ts';

/**
 * Calls on one tab run one at a time. `hold` locks the tab for the whole call. `follow` is for a call that only waits:
 * it starts after earlier calls, and lets later ones go ahead. `skip` takes no lock, so that it can free a stuck tab.
 */
type Queueing = 'hold' | 'follow' | 'skip';

export const NO_OWN_TAB = 'This session has no tab of its own. Call open_url, or pass a tab_id from list_tabs.';

async function implicitTabId({ session, tool, deadline }: Call): Promise<string> {
  const id = session.tabs.currentId ?? (isReadOnly(tool) ? await session.host.driver.activeTabId(deadline) : undefined);
  // A crawl's tab is in front where the browser has no other.
  const isPrivate = id !== undefined && id !== session.tabs.currentId && session.tabs.isPrivate(id);
  if (id === undefined || isPrivate) throw new ToolError('no_target_tab', NO_OWN_TAB);
  return id;
}

/** A call that must wait for earlier ones asks the browser at once, as its tab may close in the meantime. */
async function isOpenWhileQueued({ session, deadline }: Call, id: string): Promise<boolean> {
  const { driver, tabStates } = session.host;
  if (!tabStates.of(id).isLocked) return false;
  return driver.describeTab(id, deadline).then(Boolean, (error) => !hasCode(error, 'tab_not_found'));
}

/** Resolves the tab once. If the session's current tab was closed before the call, its next tab is used instead. */
export async function withTabId<Value>(call: Call, named: string | undefined, work: (id: string) => Promise<Value>) {
  const { session } = call;
  for (;;) {
    const id = named ?? (await implicitTabId(call));
    const wasOpenAtStart = named === undefined && isOpenWhileQueued(call, id);
    try {
      return await work(id);
    } catch (error) {
      if (!hasCode(error, 'tab_not_found')) throw error;
      const closedDuringCall = call.tab?.wasReached || call.tab?.link.hasFoundTab || (await wasOpenAtStart);
      const triesNextTab = named === undefined && session.tabs.has(id) && !closedDuringCall;
      await session.forgetTabs([id]);
      if (!triesNextTab) throw error;
    }
  }
}

async function presentTab({ session }: Call, tab: Tab) {
  const lastSeen = tab.page && { id: tab.id, title: tab.page.title, url: tab.page.url, location: 'unpinned' as const };
  const info = await tab.info().catch(() => lastSeen);
  return info && session.present(info);
}

/** Where the browser can, it applies the origin rules at the network too. A call that only reads sends no tab anywhere. */
async function guarded<Value>({ session, tool }: Call, tab: Tab, work: (tab: Tab) => Promise<Value>): Promise<Value> {
  const { origins } = tab.rules;
  const { originGuard } = tab.link;
  if (!origins || !originGuard) return work(tab);
  if (session.tabs.has(tab.id)) await originGuard.keepOn(origins);
  return isReadOnly(tool) ? work(tab) : originGuard.during(origins, () => work(tab));
}

/** What any call on a tab can add to its result. */
interface TabKeys {
  /** The tab, as it is after the call. */
  tab: Awaited<ReturnType<typeof presentTab>>;
  /** Advice in words, such as what to call next. */
  note?: string;
  /** The dialog that is open, or else the first that was answered during the call. */
  dialog?: Dialog;
  /** All the dialogs, if there were several. */
  dialogs?: Dialog[];
  /** The call may have brought the browser to the front. */
  raised?: true;
}

/** Finds, locks and connects to the tab, runs `work`, and adds the tab to the result or to the failure. */
export function withTab<Value extends object>(
  call: Call,
  named: string | undefined,
  queueing: Queueing,
  work: (tab: Tab) => Promise<Value>,
): Promise<Value & TabKeys> {
  const { session, deadline } = call;
  const { driver, tabStates, rules } = session.host;
  return withTabId(call, named, async (id) => {
    const state = tabStates.of(id);
    const unlock = queueing === 'skip' ? undefined : await state.lock(deadline);
    if (queueing === 'follow') unlock?.();
    const endCall = session.links.beginCall();
    try {
      const isOurs = session.tabs.has(id);
      const tab = new Tab(id, state, await driver.connect(id, isOurs, deadline), driver, rules, deadline);
      // With DevTools the browser itself keeps drawing a tab of ours.
      tab.suppliesFrames = isOurs && !tab.link.input;
      call.tab = tab;
      session.links.add(id, tab.link, isOurs);
      const raised = () => call.raised || tab.link.hasRaised || undefined;
      try {
        await call.caller.onTab?.(tab, call);
        if (isOurs) await session.trafficRecorders?.record(tab);
        // A dialog's message is page content, and the page cannot check the rules while the dialog is open.
        if (rules.origins && tab.link.dialogs?.current()) await tab.checkAddress();
        const result = await guarded(call, tab, work);
        return { ...tab.notices.addTo(result), raised: raised(), tab: await presentTab(call, tab) };
      } catch (error) {
        if (hasCode(error, 'tab_not_found', 'browser_unavailable', 'permission_denied', 'cancelled')) {
          throw raised() ? error.with({ raised: true }) : error;
        }
        throw ToolError.from({
          ...tab.notices.addToFailure(toFailure(error)),
          raised: raised(),
          tab: await presentTab(call, tab),
        });
      }
    } finally {
      if (queueing === 'hold') unlock?.();
      endCall();
    }
  });
}

/** A tool that works on one tab, and so takes `tab_id`. */
export function defineTabTool<Shape extends z.ZodRawShape>(
  definition: Definition<Shape> & {
    queueing?: Queueing;
    handler(args: ArgsOf<Shape>, tab: Tab, call: Call): Promise<object>;
  },
): Tool {
  const { queueing = 'hold', handler } = definition;
  return defineTool<z.ZodRawShape>({
    ...(definition as Definition<z.ZodRawShape>),
    shape: { ...definition.shape, tab_id: tabIdField },
    handler: (args, call) => withTab(call, args.tab_id, queueing, (tab) => handler(args as ArgsOf<Shape>, tab, call)),
  });
}
