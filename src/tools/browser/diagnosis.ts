import { abbreviate } from '../../core/text.ts';
import { type ConsoleEntry, hasFailed, type RequestEntry, since, type TabLog } from '../../drivers/log.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { observe, presentMessages, visibleMessages } from './observing.ts';
import { presentRequests, visibleRequests } from './requests.ts';

const SLOW_REQUEST_MS = 1_000;
const MAX_LISTED = 10;
const MAX_STACK_LINES = 4;

function isSlow({ durationMs, time, type }: RequestEntry): boolean {
  return !/eventsource|websocket|media/.test(type) && (durationMs ?? Date.now() - time) >= SLOW_REQUEST_MS;
}

/** Errors in the short form that a report on a whole page has room for. */
export async function presentErrors(session: Session, log: TabLog, errors: ConsoleEntry[]) {
  return (await presentMessages(session, log, errors)).map(({ text, count = 1, stack, url }) => ({
    text: abbreviate(text, 500),
    count,
    stack: stack?.split('\n').slice(0, MAX_STACK_LINES).join('\n'),
    url,
  }));
}

/** One short report on the document that is in the tab now. */
export async function diagnose(tab: Tab, call: Call) {
  const { session } = call;
  const { log, coverage } = await observe(tab, call, ['console', 'network']);
  const page = await tab.mainFrame.call('diagnose', undefined);
  const { startedAt, isPainted, brokenImages, cspViolations, performance } = page;
  const isCurrent = since(startedAt);
  const requests = visibleRequests(session, log).filter(isCurrent);
  const errors = visibleMessages(session, log).filter(
    (entry) => entry.level === 'error' && !entry.isAboutRequest && isCurrent(entry),
  );

  const lists = {
    errors: await presentErrors(session, log, errors),
    failedRequests: presentRequests(session, requests.filter(hasFailed)),
    slowRequests: presentRequests(session, requests.filter(isSlow)),
    brokenImages,
    cspViolations,
  };
  const overflowing = Object.entries(lists).filter(([, list]) => list.length > MAX_LISTED);
  const omitted = Object.fromEntries(overflowing.map(([name, list]) => [name, list.length - MAX_LISTED]));
  for (const [, list] of overflowing) list.length = MAX_LISTED;

  if (page.wasHidden) {
    if (!isPainted) coverage.missing.push('LCP and CLS: a hidden tab is not drawn.');
    else if (!performance.lcpMs) coverage.missing.push('LCP: the tab was hidden while the page loaded.');
    coverage.missing.push('Long tasks from while the tab was hidden.');
  }
  const cut = overflowing.length > 0 && {
    truncated: omitted,
    note: 'console_messages and network_requests have the rest.',
  };
  return { ...lists, performance: { ...performance, cls: isPainted ? performance.cls : undefined }, coverage, ...cut };
}
