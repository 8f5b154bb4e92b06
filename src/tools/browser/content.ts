import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import type { TextPage, TextRange } from '../../core/paging.ts';
import { joinNotes } from '../../core/text.ts';
import { readHtml, readText } from '../../tab/content.ts';
import { find, READS_WHOLE_PAGE } from '../../tab/search.ts';
import type { Tab } from '../../tab/tab.ts';
import type { TableRequest } from '../../tab/table.ts';
import { count, exact, flag, maxChars, nth, paging, selector, timeout, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { loadingNote } from './loading-note.ts';

const range = { max_chars: maxChars, offset: count().default(0) };

function cutNote({ nextOffset }: TextPage): string | undefined {
  return nextOffset === undefined ? undefined : `Cut at max_chars. Pass offset: ${nextOffset} for the rest.`;
}

async function readCsv(tab: Tab, request: TableRequest & TextRange) {
  const [{ readTable }, { pageOfCsv }] = await Promise.all([import('../../tab/table.ts'), import('../../core/csv.ts')]);
  const { lines, ...table } = await readTable(tab, { ...request, isContinued: request.offset > 0 });
  const { cutsRow, ...page } = pageOfCsv(lines, request);
  const note = joinNotes(cutsRow && 'One row is longer than max_chars, so this part ends inside it.', table.note);
  return { ...page, ...table, truncated: page.truncated || table.truncated, note };
}

const getPageContent = defineTabTool({
  name: 'get_page_content',
  description:
    'Read the visible text of a page or PDF, or of every match of selector. markdown gives the main content with links. csv gives a table or list, and all_rows scrolls to read all of it. For controls, use snapshot.',
  kind: 'read',
  shape: {
    selector: selector.optional(),
    format: z.enum(['text', 'markdown', 'csv']).default('text'),
    all_rows: flag(),
    first_only: flag(),
    exact,
    ...range,
    timeout_ms: timeout(30_000),
  },
  check({ all_rows, format }) {
    if (all_rows && format !== 'csv') throw new ToolError('invalid_arguments', 'all_rows needs format: "csv".');
  },
  async handler({ selector, format, all_rows, first_only, exact, max_chars, offset, timeout_ms }, tab, call) {
    if (all_rows && !call.given.tab_id && !call.session.tabs.has(tab.id)) {
      throw new ToolError(
        'no_target_tab',
        "all_rows scrolls the page, so a tab of the person's must be named by tab_id.",
      );
    }
    const request = { selector, exact, firstOnly: first_only, offset, maxChars: max_chars };
    const read =
      format === 'csv'
        ? await readCsv(tab, { ...request, allRows: all_rows, timeoutMs: timeout_ms })
        : await readText(tab, { ...request, format });
    return { ...read, note: joinNotes(cutNote(read), read.note, !('pages' in read) && loadingNote(tab)) };
  },
});

const getHtml = defineTabTool({
  name: 'get_html',
  title: 'Get HTML',
  description: 'Read the HTML of the page or of one element.',
  kind: 'read',
  shape: { selector: selector.optional(), nth, outer: flag(true), exact, ...range },
  async handler({ max_chars, ...args }, tab) {
    const value = await readHtml(tab, { ...args, maxChars: max_chars });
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
  description: 'List the links of a page. query matches text or address; unique drops repeated addresses.',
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
