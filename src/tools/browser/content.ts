import { z } from 'zod/v3';
import { pageOfText, type TextPage, type TextRange } from '../../core/paging.ts';
import { joinNotes } from '../../core/text.ts';
import { find } from '../../tab/search.ts';
import type { Tab } from '../../tab/tab.ts';
import { count, exact, flag, maxChars, nth, paging, selector, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { loadingNote } from './loading-note.ts';

const READS_WHOLE_PAGE = { replyTimeoutMs: 15_000 };
const range = { max_chars: maxChars, offset: count().default(0) };

function cutNote({ nextOffset }: TextPage): string | undefined {
  return nextOffset === undefined ? undefined : `Cut at max_chars. Pass offset: ${nextOffset} for the rest.`;
}

/** The page cuts its own text, unless there are secrets to take out first. */
async function readRange<Read extends TextPage>(tab: Tab, range: TextRange, read: (range: TextRange) => Promise<Read>) {
  const { secrets } = tab.rules;
  if (secrets.isEmpty) return read(range);
  const whole = await read({ offset: 0, maxChars: Number.MAX_SAFE_INTEGER });
  const page = pageOfText(secrets.mask(whole.text), range);
  return { ...whole, ...page, truncated: whole.truncated || page.truncated };
}

async function readMarkdown(tab: Tab, request: { selector?: string; offset: number; maxChars: number }) {
  const [{ value }, { toMarkdown }] = await Promise.all([
    find(tab, 'articleHtml', request, READS_WHOLE_PAGE),
    import('../../tab/markdown.ts'),
  ]);
  const { html, isWhole, ...counts } = value;
  const page = { ...pageOfText(await toMarkdown(html, tab.deadline), request), ...counts };
  const note = 'The page is too large for Markdown, so this is of its first part. Give a selector, or read it as text.';
  return isWhole ? page : { ...page, truncated: true, note };
}

const getPageContent = defineTabTool({
  name: 'get_page_content',
  description:
    'Read the visible text of a page, or of every match of selector. format: "markdown" gives the main content with links and tables. To act on a page, use snapshot.',
  kind: 'read',
  shape: {
    selector: selector.optional(),
    format: z.enum(['text', 'markdown']).default('text'),
    first_only: flag(),
    exact,
    ...range,
  },
  async handler({ selector, format, first_only, exact, max_chars, offset }, tab) {
    const request = { selector, exact, firstOnly: first_only, offset, maxChars: max_chars };
    const read = await readRange(tab, request, async (part) =>
      format === 'markdown'
        ? readMarkdown(tab, { ...request, ...part })
        : (await find(tab, 'text', { ...request, ...part }, READS_WHOLE_PAGE)).value,
    );
    return { ...read, note: joinNotes(cutNote(read), read.note, loadingNote(tab)) };
  },
});

const getHtml = defineTabTool({
  name: 'get_html',
  title: 'Get HTML',
  description: 'Read the HTML of the page or of one element.',
  kind: 'read',
  shape: { selector: selector.optional(), nth, outer: flag(true), exact, ...range },
  async handler({ max_chars, ...args }, tab) {
    const read = async (part: TextRange) => (await find(tab, 'html', { ...args, ...part })).value;
    const value = await readRange(tab, { offset: args.offset, maxChars: max_chars }, read);
    const { text, ...rest } = value;
    const others = value.matched > 1 && `This is match ${args.nth} of ${value.matched}; nth picks another.`;
    return { html: text, ...rest, nth: args.nth, note: joinNotes(cutNote(value), others, loadingNote(tab)) };
  },
});

const queryElements = defineTabTool({
  name: 'query_elements',
  description:
    'List the matches of a selector with their text, attributes and state. An index works as nth in other tools.',
  kind: 'read',
  shape: { selector, visible_only: flag(), exact, verbose, ...paging(40) },
  async handler(args, tab) {
    const { value, note } = await find(tab, 'query', { ...args, visibleOnly: args.visible_only });
    const counts = { matched: value.total, returned: value.elements.length };
    return { ...value, ...counts, selector: args.selector, note: joinNotes(note, loadingNote(tab)) };
  },
});

const getLinks = defineTabTool({
  name: 'get_links',
  description: 'List the links of a page. query matches text or address; unique keeps one link for each address.',
  kind: 'read',
  shape: { query: z.string().optional(), unique: flag(), ...paging(100) },
  handler: async (args, tab) => ({ ...(await tab.mainFrame.call('links', args)), note: loadingNote(tab) }),
});

const getPageInfo = defineTabTool({
  name: 'get_page_info',
  description: "Give a page's title, description and headings, and count its links, forms and controls.",
  kind: 'read',
  shape: {},
  handler: (_, tab) => tab.mainFrame.call('info', undefined, READS_WHOLE_PAGE),
});

export const CONTENT_TOOLS = [getPageContent, getHtml, queryElements, getLinks, getPageInfo];
