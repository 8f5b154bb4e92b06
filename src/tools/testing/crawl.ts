import type { Deadline } from '../../core/deadline.ts';
import { hasCode, ToolError, toFailure } from '../../core/errors.ts';
import { parseAddress } from '../browser/address.ts';
import { count, name, timeout } from '../fields.ts';
import { defineTool } from '../tool.ts';
import { Crawl, type Findings, pause, resume } from './crawl-state.ts';
import { isAboutOnePage, Visitor } from './visitor.ts';

const PAGE_LOAD_MS = 10_000;

/** Gives nothing for a page that the crawl's own deadline cut off, as that page is not at fault. */
function readPage(visitor: Visitor, url: string, wait: Deadline) {
  return visitor.visit(url, Math.min(PAGE_LOAD_MS, wait.remainingMs), async (tab, { outcome, now }) => {
    if (wait.expired && now?.ready !== 'complete') return undefined;
    if (outcome === 'pending') throw new ToolError('timed_out', `It did not load within ${PAGE_LOAD_MS / 1_000} s.`);
    const map = await tab.mainFrame.call('siteMap', undefined);
    return { ...map, status: now?.status, title: tab.page?.title ?? '', url: tab.page?.url ?? url };
  });
}

export const crawlSite = defineTool({
  name: 'crawl_site',
  description:
    "Follow a site's same-origin links in a tab of its own, and list its pages, their forms and its broken links. It runs signed in, so it skips links that look like sign-out, delete or download. With more to visit it gives a cursor to go on from.",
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
    const visitor = new Visitor(call, crawl.queue[0]?.url ?? '');
    try {
      for (let visits = 0; crawl.queue[0] && findings.pages.length < max_pages && !wait.expired; visits++) {
        const queued = crawl.queue[0];
        call.caller.progress?.(visits, undefined, queued.url);
        try {
          const page = await readPage(visitor, queued.url, wait);
          if (!page) break;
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
    return left === 0 ? findings : { ...findings, truncated: true, unvisited: left, cursor: pause(session, crawl) };
  },
});
