import { pageOfText, type TextPage, type TextRange } from '../core/paging.ts';
import type { Target } from '../page/protocol.ts';
import type { Selection } from '../page/reading/content.ts';
import { find, READS_WHOLE_PAGE } from './search.ts';
import type { Tab } from './tab.ts';

export const WHOLE_TEXT: TextRange = { offset: 0, maxChars: Number.MAX_SAFE_INTEGER };

type TextRequest = Selection & TextRange & { format: 'text' | 'markdown'; maxElements?: number };

/** The page cuts its own text, unless there are secrets to take out first. */
async function readRange<Read extends TextPage>(tab: Tab, range: TextRange, read: (range: TextRange) => Promise<Read>) {
  const { secrets } = tab.rules;
  if (secrets.isEmpty) return read(range);
  const whole = await read(WHOLE_TEXT);
  const page = pageOfText(secrets.mask(whole.text), range);
  return { ...whole, ...page, truncated: whole.truncated || page.truncated };
}

/** A secret that tags divide can be recognised only while the text is still HTML. */
function withoutDividedSecrets({ rules: { secrets } }: Tab, html: string): string {
  return secrets.isEmpty ? html : secrets.maskAcrossTags(html);
}

async function readMarkdown(tab: Tab, request: TextRequest) {
  const [{ value }, { toMarkdown }] = await Promise.all([
    find(tab, 'articleHtml', request, READS_WHOLE_PAGE),
    import('./markdown.ts'),
  ]);
  const { html, isWhole, ...counts } = value;
  const markdown = counts.pdfUrl ? '' : await toMarkdown(withoutDividedSecrets(tab, html), tab.deadline);
  const page = { ...pageOfText(markdown, request), ...counts };
  const note =
    'The page is too large for Markdown, so this is only its first part. Give a selector, or read it as text.';
  return isWhole ? page : { ...page, truncated: true, note };
}

/** The text of the page, or of the PDF that it shows. */
export function readText(tab: Tab, request: TextRequest) {
  return readRange(tab, request, async (range) => {
    const part = { ...request, ...range };
    const { pdfUrl, ...read } =
      request.format === 'markdown'
        ? await readMarkdown(tab, part)
        : (await find(tab, 'text', part, READS_WHOLE_PAGE)).value;
    if (!pdfUrl) return read;
    const { readPdf } = await import('./pdf.ts');
    const { text, ...pdf } = await readPdf(tab, pdfUrl, request.offset > 0);
    return { ...read, ...pageOfText(text, range), ...pdf };
  });
}

export function readHtml(tab: Tab, request: Partial<Target> & TextRange & { outer: boolean }) {
  return readRange(tab, request, async (range) => {
    const { value } = await find(tab, 'html', { ...request, ...range });
    return { ...value, text: withoutDividedSecrets(tab, value.text) };
  });
}
