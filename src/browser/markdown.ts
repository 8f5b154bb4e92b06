import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';

/** The main content of a page as Markdown; or, for HTML that was already picked out, all of it. */
export async function toMarkdown(html: string, url: string, isPicked: boolean): Promise<string> {
  const { document } = parseHTML(html);
  const keepAll = {
    contentSelector: 'body',
    removeExactSelectors: false,
    removePartialSelectors: false,
    removeLowScoring: false,
    removeContentPatterns: false,
  };
  // Its asynchronous extractors would fetch from other sites.
  const article = await Defuddle(document, url, { markdown: true, useAsync: false, ...(isPicked ? keepAll : {}) });
  const content = article.content.trim();
  // It takes the headline out of the content.
  const headline = document.querySelector('h1')?.textContent?.trim() || (isPicked ? '' : article.title);
  const isMissing = headline && !content.includes(`# ${headline}`) && html.includes('<h1');
  return isMissing ? `# ${headline}\n\n${content}` : content;
}
