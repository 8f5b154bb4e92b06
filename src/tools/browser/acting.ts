import { isErrorPage } from '../../core/error-page.ts';
import { ADD_DEVTOOLS, hasCode, ToolError, toFailure } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { type ActionArgs, type ActionName, type ActionResult, ActionRun } from '../../tab/action.ts';
import { checkAddress, type Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { openTab } from './opening.ts';

export const HIDDEN_NOTE =
  'The tab is hidden, so it gets no frames: lazy content and animated pop-ups may not appear. switch_to_tab shows it.';
const NOTHING_YET =
  'Nothing on the page has changed yet. If something should, wait for it with expect; do not repeat the action.';
const NEW_TAB_LOAD_MS = 1_000;
/** With these, a change is the whole point, and no other part of the result shows that there was one. */
const AIMS_AT_CHANGE = new Set<ActionName>(['click', 'hover', 'drag', 'press']);

const NOTES_BY_CAUSE = {
  navigation: undefined,
  loading: 'The tab is loading. Call wait_for_load; do not repeat the action.',
  dialog: 'A dialog is holding the page. Call handle_dialog.',
  closing: 'The page then closed its tab.',
};

export interface ActionTiming {
  timeout_ms: number;
  settle_ms?: number;
}

/** Follows a link that only the driver can open, or takes on the tab that the page opened. */
async function adoptNewTab(call: Call, run: ActionRun, linkToOpen: string | undefined) {
  const { session, deadline } = call;
  if (linkToOpen) {
    await checkAddress(session.host.rules, linkToOpen);
    const opening = { ...call };
    const request = { url: linkToOpen, load: { untilLoaded: true, timeoutMs: NEW_TAB_LOAD_MS } };
    const opened = await openTab(opening, request, async () => ({})).catch((error: unknown) => {
      if (opening.newTabId === undefined) throw error;
      return { tab: toFailure(error).tab };
    });
    call.newTabId = opening.newTabId;
    return opened.tab;
  }
  const { driver } = session.host;
  const id = await run.effects.newTabId();
  if (id === undefined) return undefined;
  await session.tabs.add(id);
  call.newTabId = id;
  const hasAddress = async () => {
    const info = await driver.describeTab(id, deadline);
    return info.url && info.url !== 'about:blank' ? info : undefined;
  };
  const described = async () =>
    (await deadline.within(NEW_TAB_LOAD_MS).poll(hasAddress)) ?? driver.describeTab(id, deadline);
  return described().then(
    (info) => session.present(info),
    () => undefined,
  );
}

async function navigationOf(tab: Tab, run: ActionRun, { interruptedBy }: ActionResult) {
  if (interruptedBy === 'loading' || interruptedBy === 'dialog' || interruptedBy === 'closing') {
    tab.invalidatePage();
    return undefined;
  }
  if (run.frame !== tab.mainFrame) await tab.mainFrame.call('ping', undefined);
  const { before } = run;
  const { page } = tab;
  if (!before || !page || (page.documentId === before.documentId && page.url === before.url)) return undefined;
  const hasFailed = isErrorPage(page.url);
  return { from: before.url, to: hasFailed ? (await tab.info()).url : page.url, failed: hasFailed || undefined };
}

/** Tells what an action caused. What did not happen is left out. */
export async function reportAction(call: Call, tab: Tab, run: ActionRun, ending: ActionResult, aimsAtChange: boolean) {
  const { note: ownNote, ...result } = ending.result as { note?: string; focused?: string };
  const { trusted, settled, dialog, interruptedBy, isDownloading = false } = ending;
  const navigated = await navigationOf(tab, run, ending);
  const newTab = await adoptNewTab(call, run, ending.linkToOpen);
  const download = await run.effects.download(isDownloading, run.frame.devtools?.id);
  const changes = navigated?.failed ? undefined : ending.changes;
  const hadEffect = changes || navigated || newTab || download || interruptedBy || isDownloading || result.focused;
  const note = joinNotes(
    ownNote,
    ...(ending.notes ?? []),
    interruptedBy && NOTES_BY_CAUSE[interruptedBy],
    aimsAtChange && !hadEffect && tab.page?.hidden && HIDDEN_NOTE,
    navigated?.failed && 'The new page could not be loaded.',
    isDownloading && !tab.link.devtools && `A download began, which cannot be followed. ${ADD_DEVTOOLS}`,
    aimsAtChange &&
      !hadEffect &&
      (ending.hasMutated ? 'The page changed, but not in its text or its controls.' : NOTHING_YET),
  );
  return { ...result, trusted, settled, changes, navigated, newTab, dialog, download, note };
}

/** For `.catch` on what follows an action, where a plain failure would invite the caller to do it again. */
function rethrowAsOutcomeUnknown(error: unknown): never {
  if (!(error instanceof ToolError) || ['blocked', 'cancelled'].includes(error.code)) throw error;
  const message = `The action was carried out, so do not repeat it, but what came of it is not known. ${error.message}`;
  throw new ToolError('outcome_unknown', message, error.details);
}

/** Performs one action on a tab. */
export async function act<Name extends ActionName>(
  call: Call,
  tab: Tab,
  name: Name,
  args: ActionArgs<Name>,
  timing: ActionTiming,
) {
  const run = new ActionRun(tab);
  const perform = async () => {
    const ending = await run.perform(name, args, { timeoutMs: timing.timeout_ms, settleMs: timing.settle_ms });
    const report = await reportAction(call, tab, run, ending, AIMS_AT_CHANGE.has(name)).catch(rethrowAsOutcomeUnknown);
    return { report: report as typeof report & Record<string, unknown>, interruptedBy: ending.interruptedBy };
  };
  try {
    return await (tab.link.devtools ? tab.link.devtools.focus.during(perform) : perform());
  } catch (error) {
    if (hasCode(error, 'no_match', 'not_actionable') && tab.page?.hidden) {
      throw error.with({ hidden: true, note: HIDDEN_NOTE });
    }
    const isLedAstray = error instanceof ToolError && error.code === 'blocked' && run.hasSentInput;
    throw isLedAstray
      ? new ToolError('blocked', `The action was carried out, and led to a refused page. ${error.message}`)
      : error;
  } finally {
    call.urlBefore ??= run.before?.url;
  }
}

/** Adds the name that 0.3.0 gave the match count, to a result and to a failure alike. */
export async function withMatches<Report extends Record<string, unknown>>(acting: Promise<Report>) {
  try {
    const report = await acting;
    return { ...report, matches: report.matched };
  } catch (error) {
    if (!(error instanceof ToolError) || error.details.matched === undefined) throw error;
    throw error.with({ matches: error.details.matched });
  }
}
