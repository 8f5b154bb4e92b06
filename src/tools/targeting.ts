import type { z } from 'zod/v3';
import { hasCode, ToolError, toFailure } from '../core/errors.ts';
import { Tab } from '../tab/tab.ts';
import type { Call } from './call.ts';
import { tabId as tabIdField } from './fields.ts';
import { type ArgsOf, type Definition, defineTool, isReadOnly, type Tool } from './tool.ts';

/**
 * `hold` keeps the tab for the whole call. `follow` starts after earlier calls but holds up no later one, as a wait
 * must. `skip` goes ahead of the queue, for a call that frees a tab which others are stuck on.
 */
export type Queueing = 'hold' | 'follow' | 'skip';

export const NO_OWN_TAB = 'This session has no tab of its own. Call open_url, or pass a tab_id from list_tabs.';

async function implicitTabId({ session, tool, deadline }: Call): Promise<string> {
  const id = session.tabs.currentId ?? (isReadOnly(tool) ? await session.host.driver.activeTabId(deadline) : undefined);
  if (id === undefined) throw new ToolError('no_target_tab', NO_OWN_TAB);
  return id;
}

/** Resolves the tab once. Only if the session's own proves to have been closed before the call does its next take over. */
export async function withTabId<Value>(call: Call, named: string | undefined, work: (id: string) => Promise<Value>) {
  const { tabs } = call.session;
  for (;;) {
    const id = named ?? (await implicitTabId(call));
    try {
      return await work(id);
    } catch (error) {
      if (!hasCode(error, 'tab_not_found') || !tabs.has(id)) throw error;
      await tabs.remove([id]);
      if (named !== undefined || call.tab?.wasReached) throw error;
    }
  }
}

async function presentTab({ session }: Call, tab: Tab) {
  const lastSeen = tab.page && { id: tab.id, title: tab.page.title, url: tab.page.url, location: 'unpinned' as const };
  const info = await tab.info().catch(() => lastSeen);
  return info && session.present(info);
}

/** Runs `work` on a tab in its turn, and adds the tab to the result or to the failure. */
export function withTab<Value extends object>(
  call: Call,
  named: string | undefined,
  queueing: Queueing,
  work: (tab: Tab) => Promise<Value>,
) {
  const { session, deadline } = call;
  const { driver, queue, rules } = session.host;
  return withTabId(call, named, async (id) => {
    const leave = queueing === 'skip' ? undefined : await queue.enter(id, deadline);
    if (queueing === 'follow') leave?.();
    try {
      const tab = new Tab(driver, id, await driver.connect(id, session.tabs.has(id), deadline), rules, deadline);
      call.tab = tab;
      if (tab.link.devtools && session.tabs.has(id))
        await session.trafficRecorders?.watch(id, tab.link.devtools, deadline);
      try {
        // A dialog's message is the page's content, and the page cannot check the rules while it is open.
        if (rules.origins && tab.link.devtools?.state.dialog) await tab.checkAddress();
        return { ...(await work(tab)), tab: await presentTab(call, tab) };
      } catch (error) {
        if (hasCode(error, 'tab_not_found', 'browser_unavailable', 'permission_denied', 'cancelled')) throw error;
        throw ToolError.from({ ...toFailure(error), tab: await presentTab(call, tab) });
      }
    } finally {
      if (queueing === 'hold') leave?.();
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
