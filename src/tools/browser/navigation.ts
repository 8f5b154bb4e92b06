import { ToolError } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { requireCapability } from '../../drivers/capabilities.ts';
import type { Selection } from '../../drivers/driver.ts';
import { type NavigationResult, navigate, reload, traverse } from '../../tab/navigation.ts';
import { takeSnapshot } from '../../tab/outline.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { atMost, dialogAnswer, flag, loadWait, MAX_VALUE_CHARS, name, tabId } from '../fields.ts';
import { defineTabTool, withTab } from '../targeting.ts';
import { type ArgsOf, defineTool } from '../tool.ts';
import { admitAddress, parseAddress } from './address.ts';
import { leavePage, loadReport, loadWaitOf, openTab } from './opening.ts';
import { selectionNote } from './tabs.ts';

const STOP_MS = 2_000;
const DOWNLOAD_ACTION = 'requested download';

const moveShape = { ...loadWait, dialog: dialogAnswer.optional() };

const openUrl = defineTool({
  name: 'open_url',
  title: 'Open URL',
  description:
    "Open a URL in a new background tab of the browser, and wait for it to load. snapshot: true also returns the page's outline and refs. new_tab: false navigates an existing tab.",
  kind: 'act',
  shape: {
    url: atMost(MAX_VALUE_CHARS, name()),
    snapshot: flag(),
    new_tab: flag(true),
    tab_id: tabId,
    space: name().optional().describe('A space, by id or title'),
    little_arc: flag().describe('Open in Little Arc, which cannot be read afterwards'),
    activate: flag().describe('Show the tab to the person'),
    ...moveShape,
  },
  argumentsNeed: { space: 'spaces', little_arc: 'littleArc' },
  check({ url, dialog, new_tab }) {
    parseAddress(url);
    if (!dialog || !new_tab) return;
    throw new ToolError(
      'invalid_arguments',
      'dialog: It answers a page that asks before it is left, so it needs new_tab: false.',
    );
  },
  async handler(args, call) {
    const { session, deadline } = call;
    const { driver, ownership } = session.host;
    call.subject = { url: parseAddress(args.url) };
    const url = await admitAddress(session.host, args.url);
    if (args.little_arc) {
      await requireCapability(driver, 'littleArc').open(url, deadline);
      return {
        action: 'opened in Little Arc',
        url,
        raised: true,
        tab: null,
        note: 'Little Arc cannot be read, so this was not checked.',
      };
    }
    const load = { ...loadWaitOf(args), allowsDownload: true };
    const report = async (tab: Tab, arrival: NavigationResult, selection?: Selection) => {
      const wantsOutline = args.snapshot && arrival.now !== undefined && !arrival.dialog;
      const outline = wantsOutline ? await takeSnapshot(tab, { offset: 0, maxChars: 20_000 }) : undefined;
      const loading = loadReport(arrival, load);
      call.isDownload = arrival.outcome === 'download';
      return {
        ...loading,
        ...outline,
        note: joinNotes(loading.note, selection && selectionNote(selection), ownership.problem),
      };
    };
    if (args.new_tab) {
      const opened = await openTab(call, { ...args, url, load }, report);
      return { action: call.isDownload ? DOWNLOAD_ACTION : 'opened new tab', ...opened };
    }
    return withTab(call, args.tab_id, 'hold', async (tab) => {
      const arrival = await leavePage(call, tab, { ...args, url }, (start) => navigate(tab, url, load, start));
      await session.tabs.makeCurrent(tab.id);
      const selection = args.activate ? await driver.selectTab(tab.id, true, deadline) : undefined;
      call.raised = selection?.raised;
      const action = arrival.outcome === 'download' ? DOWNLOAD_ACTION : 'navigated existing tab';
      return { action, ...(await report(tab, arrival, selection)) };
    });
  },
});

/** Moves `delta` entries through the history or, without it, reloads. It fails with `ifStayed` unless the tab moves. */
async function move(
  call: Call,
  tab: Tab,
  args: ArgsOf<typeof moveShape>,
  action: string,
  ifStayed: string,
  delta?: number,
) {
  const address = async () => call.session.present(await tab.info()).url;
  const load = loadWaitOf(args);
  let from: string | undefined;
  let lengthBefore: number | undefined;
  const result = await leavePage(call, tab, { ...args, delta }, async (start) => {
    from = await address();
    lengthBefore = start.state?.historyLength;
    return delta ? traverse(tab, start, delta, load) : reload(tab, start, load);
  });
  const historyLength = delta && (result.now?.historyLength ?? lengthBefore);
  if (result.outcome === 'stayed') {
    throw new ToolError('navigation_failed', ifStayed, { action: 'stayed', from, historyLength, note: ifStayed });
  }
  return { action, from, to: await address(), historyLength, ...loadReport(result, load) };
}

function historyTool(direction: 'back' | 'forward', delta: number) {
  const ifStayed = `The tab did not move: there is no page to go ${direction} to.`;
  return defineTabTool({
    name: `go_${direction}` as const,
    description: `Go ${direction} in a tab's history. Fails if the tab did not move.`,
    kind: 'act',
    shape: moveShape,
    handler: (args, tab, call) => move(call, tab, args, `went ${direction}`, ifStayed, delta),
  });
}

const reloadTab = defineTabTool({
  name: 'reload_tab',
  description: 'Reload a tab and wait for it to load.',
  kind: 'reload',
  shape: moveShape,
  handler: (args, tab, call) => move(call, tab, args, 'reloaded', 'The tab still shows the same document.'),
});

const stopLoading = defineTabTool({
  name: 'stop_loading',
  description: 'Stop a page that never finishes loading, to use it as it is.',
  kind: 'reload',
  queueing: 'skip',
  shape: {},
  async handler(_, tab, { session }) {
    if (!session.tabs.has(tab.id)) await tab.checkAddress();
    const wasLoading = await tab.isLoading();
    await tab.link.stop(tab.deadline);
    const hasStopped = await tab.deadline.within(STOP_MS).until(async () => !(await tab.isLoading()), tab.nextEvent);
    if (!hasStopped) {
      throw new ToolError(
        'tab_loading',
        'The tab was told to stop and is still loading. Call reload_tab or close_tab.',
      );
    }
    return { action: 'stopped loading', wasLoading };
  },
});

export const NAVIGATION_TOOLS = [openUrl, historyTool('back', -1), historyTool('forward', 1), reloadTab, stopLoading];
