import { type Failure, hasCode, toFailure } from '../../core/errors.ts';
import { PACKAGE } from '../../core/package.ts';
import type { TabRow } from '../../drivers/driver.ts';
import type { Call } from '../call.ts';
import { flag } from '../fields.ts';
import { NO_OWN_TAB } from '../targeting.ts';
import { defineTool } from '../tool.ts';
import { MAX_LISTED_URL_CHARS } from './tabs.ts';

const MAX_OWN_TABS = 100;

interface SeenTabs {
  tabs?: TabRow[];
  activeId?: string;
  whyNoActiveTab?: string;
  problem?: Failure;
}

async function readTabs({ session, deadline }: Call): Promise<SeenTabs> {
  let tabs: TabRow[] | undefined;
  try {
    tabs = await session.listTabs(deadline);
    return { tabs, activeId: session.tabs.currentId ? undefined : await session.host.driver.activeTabId(deadline) };
  } catch (error) {
    return hasCode(error, 'no_target_tab') ? { tabs, whyNoActiveTab: error.message } : { problem: toFailure(error) };
  }
}

export const arcStatus = defineTool({
  name: 'arc_status',
  title: 'Status',
  description: 'Call this first. It says whether the browser works, and which tab a call without tab_id uses.',
  kind: 'inspect',
  shape: { reconnect: flag().describe('Ask the person again after they refused remote debugging') },
  async handler({ reconnect }, call) {
    const { session, deadline } = call;
    const { driver, settings, ownership, health } = session.host;
    if (reconnect) driver.forgetRefusal();
    const { workerRestarts, version, ...status } = await driver.status(deadline);
    const seen: SeenTabs = status.problem ? { problem: status.problem } : await readTabs(call);
    const { tabs = [], activeId, whyNoActiveTab, problem } = seen;

    const rowOf = (tab: TabRow | undefined) => {
      if (!tab) return null;
      const { mine, ...row } = session.present(tab, MAX_LISTED_URL_CHARS);
      return row;
    };
    const own = tabs.filter(({ id }) => session.tabs.has(id));
    const staleIds = await ownership.staleTabIds();
    const staleTabCount = tabs.filter(({ id }) => staleIds.has(id)).length;
    const current = rowOf(tabs.find(({ id }) => id === session.tabs.currentId));
    const active = rowOf(tabs.find(({ id }) => id === activeId));
    const mutating = { reason: current ? "this session's own tab" : NO_OWN_TAB, tab: current };
    const fallback = whyNoActiveTab ? { reason: whyNoActiveTab, tab: null } : mutating;
    return {
      browser: driver.name,
      browserVersion: version,
      available: problem === undefined,
      ...status,
      problem,
      version: PACKAGE.version,
      label: settings.label,
      sessionId: session.id,
      stateFile: ownership.path,
      stateProblem: ownership.problem,
      agentSpaceName: settings.space,
      resolvesTo: {
        readOnly: !current && active ? { reason: 'the tab that the person is looking at', tab: active } : fallback,
        mutating,
      },
      ownTabs: own.slice(-MAX_OWN_TABS).map(rowOf),
      truncated: own.length > MAX_OWN_TABS || undefined,
      staleTabCount,
      otherTabCount: tabs.length - own.length - staleTabCount,
      cancelledBatch: session.cancelledBatch,
      health: { ...health.report(), workerRestarts },
    };
  },
});
