import type { Deadline } from '../../core/deadline.ts';
import { hasCode, ToolError, toFailure } from '../../core/errors.ts';
import { isUncaught, since } from '../../drivers/log.ts';
import { parseAddress } from '../browser/address.ts';
import { presentErrors } from '../browser/diagnosis.ts';
import { observe, visibleMessages } from '../browser/observing.ts';
import { count, name, timeout } from '../fields.ts';
import { defineTool } from '../tool.ts';
import { Crawl, type Findings, pause, resume } from './crawl-state.ts';
import { isAboutOnePage, Visitor } from './visitor.ts';

const PAGE_LOAD_MS = 10_000;
const APPLICATION_MS = 5_000;
const MAX_ERRORS = 3;

/** Gives nothing for a page that the crawl's own deadline cut off, as that page is not at fault. */
function readPage(visitor: Visitor, url: string, wait: Deadline, isFirst: boolean) {
  const limits = {
    loadMs: Math.min(PAGE_LOAD_MS, wait.remainingMs),
    applicationMs: () => Math.min(APPLICATION_MS, wait.remainingMs),
  };
  return visitor.visit(url, limits, async (tab, { outcome, now, startedAt, unfinished, doubt }, call) => {
    // The first page would be cut off in the next call too, so it is taken as it is.
    if (wait.expired && (now?.ready !== 'complete' || (unfinished && !isFirst))) return undefined;
    if (outcome === 'pending') throw new ToolError('timed_out', `It did not load within ${PAGE_LOAD_MS / 1_000} s.`);
    const map = await tab.mainFrame.call('siteMap', undefined);
    const { log, coverage } = await observe(tab, call, ['console']);
    const isCurrent = since(startedAt ?? now?.navigationStartedAt ?? Date.now());
    const thrown = visibleMessages(call.session, log).filter(isUncaught).filter(isCurrent);
    const errors = await presentErrors(call.session, log, thrown.slice(0, MAX_ERRORS));
    const gap = unfinished ? `Later links and errors of a page that had not finished: ${unfinished}.` : doubt;
    return {
      ...map,
      status: now?.status,
      title: tab.page?.title ?? '',
      url: tab.page?.url ?? url,
      finished: unfinished ? false : undefined,
      errors: errors.length > 0 ? errors : undefined,
      missing: [...coverage.missing, ...(gap ? [gap] : [])],
    };
  });
}

export const crawlSite = defineTool({
  name: 'crawl_site',
  description:
    "Follow a site's same-origin links and hash routes in a tab of its own, and list its pages, their forms and exceptions, and its broken links. It runs signed in, so it skips links that look like sign-out, delete or download. With more to visit it gives a cursor to go on from.",
  kind: 'act',
  reportsProgress: true,
  shape: {
    url: name(),
    max_pages: count(1).max(500).default(25),
    max_depth: count().max(20).default(3),
    cursor: name().optional(),
    timeout_ms: timeout(30_000),
  },
  check: ({ url }) => void parseAddress(url),
  async handler({ url, max_pages, max_depth, cursor, timeout_ms }, call) {
    const { session } = call;
    const crawl = cursor === undefined ? new Crawl(parseAddress(url)) : resume(session, cursor);
    const wait = call.deadline.within(timeout_ms);
    const findings: Findings = { pages: [], brokenLinks: [], skipped: [] };
    const missing = new Set<string>();
    const visitor = new Visitor(call, crawl.queue[0]?.url ?? '');
    try {
      for (let visits = 0; crawl.queue[0] && findings.pages.length < max_pages && !wait.expired; visits++) {
        const queued = crawl.queue[0];
        call.caller.progress?.(visits, undefined, queued.url);
        try {
          const page = await readPage(visitor, queued.url, wait, visits === 0);
          if (!page) break;
          for (const gap of page.missing) missing.add(gap);
          crawl.add(queued, page, max_depth, findings);
        } catch (error) {
          if (queued.depth === 0 || !isAboutOnePage(error)) throw error;
          const { error: reason } = toFailure(error);
          if (hasCode(error, 'blocked')) findings.skipped.push({ url: queued.url, reason });
          else findings.brokenLinks.push({ url: queued.url, from: queued.from, error: reason });
        }
        crawl.queue.shift();
      }
    } finally {
      await visitor.close();
    }
    const left = crawl.queue.length;
    const report = { ...findings, coverage: missing.size > 0 ? { missing: [...missing] } : undefined };
    if (left === 0) return report;
    return {
      ...report,
      truncated: true,
      /** How many pages are known but have not been visited. */
      unvisited: left,
      /** Pass it in the next call to go on from here. */
      cursor: pause(session, crawl),
    };
  },
});
