import type { Failure } from '../core/errors.ts';
import { originOf } from '../core/origins.ts';
import type { Result } from '../core/result.ts';
import type { Call } from './call.ts';
import { isReadOnly, type Tool } from './tool.ts';

/** A batch changes nothing itself, and its steps are recorded one by one. */
const isChange = (tool: Tool) => !isReadOnly(tool) && !tool.runsSteps;

const essentialsOf = ({ code, error, cause, expected, actual }: Failure) => ({ code, error, cause, expected, actual });

/** What a call did to tabs whose pages it never entered. */
function tabChangesOf({ tool, given, subject, closedTabIds = [] }: Call, result: Result) {
  const showsTab = tool.name === 'switch_to_tab' || (tool.name === 'open_url' && given.little_arc);
  if (showsTab && result.ok) return [{ tool: tool.name, args: given, tabId: subject?.id }];
  const args = tool.name === 'close_tab' ? given : {};
  return closedTabIds.map((tabId) => ({ tool: 'close_tab', args, tabId }));
}

/** Flows are saved from the journal, so it gets what could be a step: changes, expectations and waits. */
export function addToJournal(call: Call, result: Result, startedAt: number): void {
  const { tool, session, tab, given, urlBefore, newTabId } = call;
  // A request that names no tab is a step of a flow all the same.
  const isSentRequest = tool.name === 'http_request' && given.url !== undefined;
  if ((tab || isSentRequest) && (isChange(tool) || /^(?:expect$|wait_for_)/.test(tool.name))) {
    session.journal.add({
      tool: tool.name,
      args: given,
      time: startedAt,
      tabId: tab?.id,
      urlBefore: urlBefore ?? (isChange(tool) ? undefined : tab?.page?.url),
      newTabId,
      isDownload: call.isDownload,
      failure: result.ok ? undefined : essentialsOf(result),
      partDone: call.partDone,
      durableSelectors: tab?.durableSelectors ?? {},
      passwordSelectors: [...(tab?.passwordSelectors ?? [])],
      hints: tab?.hints,
    });
  }
  for (const entry of tab ? [] : tabChangesOf(call, result)) {
    session.journal.add({ ...entry, time: startedAt, durableSelectors: {}, passwordSelectors: [] });
  }
}

/** The audit log gets every change, and every call that a guardrail blocked. */
export async function addToAuditLog(call: Call, result: Result, startedAt: number): Promise<void> {
  const { tool, session, tab, urlBefore } = call;
  if (!isChange(tool) && (result.ok || result.code !== 'blocked')) return;
  const url = call.subject?.url ?? urlBefore ?? tab?.page?.url ?? (result.tab as { url?: string } | undefined)?.url;
  await session.host.audit?.write({
    time: new Date(startedAt).toISOString(),
    requestId: call.requestId,
    tool: tool.name,
    tab: tab?.id ?? call.subject?.id ?? null,
    origin: originOf(url ?? '') || null,
    outcome: result.ok ? 'ok' : result.code,
    durationMs: Date.now() - startedAt,
  });
}
