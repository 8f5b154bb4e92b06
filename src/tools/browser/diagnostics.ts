import { z } from 'zod/v3';
import { pageOf } from '../../core/paging.ts';
import { includesIgnoringCase } from '../../core/text.ts';
import { requireCapability } from '../../drivers/capabilities.ts';
import { hasFailed, LEVELS, type RequestEntry } from '../../drivers/log.ts';
import { maskCredentials } from '../../privacy/credentials.ts';
import { flag, name, paging } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { diagnose } from './diagnosis.ts';
import { observe, presentMessages, visibleMessages } from './observing.ts';
import { foldRequests, presentRequest, visibleRequests } from './requests.ts';

/** `offset` counts back from the newest entry, while the entries of one page are given oldest first. */
function newestPageOf<Entry>(entries: Entry[], range: { limit: number; offset: number }) {
  const { items, ...counts } = pageOf(entries.toReversed(), range);
  return { items: items.reverse(), ...counts };
}

const consoleMessages = defineTabTool({
  name: 'console_messages',
  description:
    "Read a tab's newest console messages and uncaught errors, with stacks. coverage says what could not be seen.",
  kind: 'read',
  queueing: 'follow',
  pagesFromEnd: true,
  shape: { level: z.enum(['all', ...LEVELS]).default('all'), ...paging(100, 500), clear: flag() },
  async handler(args, tab, call) {
    const { session } = call;
    const { log, coverage } = await observe(tab, call, ['console']);
    const wanted = visibleMessages(session, log).filter(({ level }) => args.level === 'all' || level === args.level);
    const { items, ...counts } = newestPageOf(wanted, args);
    const dropped = log.dropped.messages;
    if (args.clear) log.clearMessages();
    return { messages: await presentMessages(session, log, items), ...counts, dropped, coverage };
  },
});

const httpStatus = name().refine((text) => /^[1-5](?:\d\d|xx)$/i.test(text), 'Give 4xx, 5xx or a number such as 404.');

function hasStatus({ status }: RequestEntry, wanted: string): boolean {
  return status !== undefined && String(status).startsWith(wanted.replace(/xx$/i, ''));
}

const networkRequests = defineTabTool({
  name: 'network_requests',
  description:
    "Read a tab's newest requests and socket messages, with credentials masked. coverage says what could not be seen.",
  kind: 'read',
  queueing: 'follow',
  pagesFromEnd: true,
  shape: {
    url_contains: name().optional(),
    type: name().optional().describe('document, fetch, xhr, script, image, …'),
    status: httpStatus.optional().describe('4xx, 5xx or a number'),
    failed_only: flag(),
    include_headers: flag(),
    include_query: flag(),
    include_bodies: flag(),
    ...paging(100, 500),
    clear: flag(),
  },
  async handler(args, tab, call) {
    const { session } = call;
    const { url_contains, type, status, failed_only } = args;
    if (args.include_bodies) requireCapability(tab.link, 'debugging');
    const { log, coverage } = await observe(tab, call, ['network']);
    // The filter sees the masked address, or repeated calls could guess a credential letter by letter.
    const isWanted = (entry: RequestEntry) =>
      (!url_contains || includesIgnoringCase(maskCredentials(session.mask(entry.url)), url_contains)) &&
      (!type || entry.type === type.toLowerCase()) &&
      (!status || hasStatus(entry, status)) &&
      (!failed_only || hasFailed(entry));
    const shows = { query: args.include_query, headers: args.include_headers, bodies: args.include_bodies };
    const wanted = visibleRequests(session, log).filter(isWanted);
    const { items, ...counts } = newestPageOf(foldRequests(session, wanted, shows), args);
    const hasContents = shows.bodies || items.some(({ stream }) => stream);
    const contents = hasContents
      ? await (await import('./bodies.ts')).contentsOf(session, items, shows.bodies, tab)
      : [];
    const requests = items.map((entry, index) => ({ ...presentRequest(session, entry, shows), ...contents[index] }));
    const dropped = log.dropped.requests;
    if (args.clear) log.clearRequests();
    return { requests, ...counts, dropped, coverage };
  },
});

const diagnosePage = defineTabTool({
  name: 'diagnose_page',
  description:
    'Find out why a page is broken or slow: errors, failed and slow requests, broken images, CSP violations, load timings, LCP, CLS, long tasks and memory.',
  kind: 'read',
  shape: {},
  handler: (_, tab, call) => diagnose(tab, call),
});

export const DIAGNOSTIC_TOOLS = [consoleMessages, networkRequests, diagnosePage];
