import { isMainThread, parentPort, workerData } from 'node:worker_threads';
import type { parseHTML } from 'linkedom';
import { type Deadline, TIMED_OUT } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';
import { runInThread } from '../core/thread.ts';

/** The page has already chosen what to convert, so nothing is to be taken for clutter. */
const KEEP_ALL = {
  contentSelector: 'body',
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeLowScoring: false,
  removeContentPatterns: false,
  removeHiddenElements: false,
};
const HEADING_MARK = /HEADINGLEVEL([1-6])/g;

/** Defuddle takes the links out of headings, and drops the first and the last, so they pass it as paragraphs. */
function disguiseHeadings(document: ReturnType<typeof parseHTML>['document']): void {
  for (const heading of document.querySelectorAll('h1, h2, h3, h4, h5, h6')) {
    for (const part of heading.querySelectorAll('*')) {
      const isPermalink = part.localName === 'a' && !/[\p{L}\p{N}]/u.test(part.textContent);
      if (isPermalink) part.remove();
      else if (!/^(?:a|code)$/.test(part.localName)) part.replaceWith(...part.childNodes);
    }
    const paragraph = document.createElement('p');
    if (heading.textContent.trim()) paragraph.append(`HEADINGLEVEL${heading.localName[1]} `, ...heading.childNodes);
    heading.replaceWith(paragraph);
    // Markdown has no link around several blocks, so that of a card goes to its heading.
    const card = paragraph.closest('a');
    if (!card || !paragraph.firstChild) continue;
    card.replaceWith(...card.childNodes);
    card.append(...[...paragraph.childNodes].slice(1));
    paragraph.append(card);
  }
}

async function convert(html: string): Promise<string> {
  const [{ Defuddle }, { parseHTML }] = await Promise.all([import('defuddle/node'), import('linkedom')]);
  const { document } = parseHTML(html);
  disguiseHeadings(document);
  // Given the page's address, it would apply its rules for particular sites, and fetch from others.
  const { content } = await Defuddle(document, undefined, { markdown: true, useAsync: false, ...KEEP_ALL });
  return content.replace(HEADING_MARK, (_, level) => '#'.repeat(level)).trim();
}

/** Each page of a long result asks for the same conversion, so the last one is kept. */
let last: { html: string; markdown: string } | undefined;

/** Converts in a thread that runs this same module. */
export async function toMarkdown(html: string, deadline: Deadline): Promise<string> {
  if (last?.html === html) return last.markdown;
  const markdown = await runInThread<string>(import.meta.url, html, deadline);
  if (markdown === TIMED_OUT) {
    throw new ToolError(
      'timed_out',
      'The page took too long to turn into Markdown. Give a selector, or read it as text.',
    );
  }
  last = { html, markdown };
  return markdown;
}

if (!isMainThread) parentPort?.postMessage(await convert(workerData));
