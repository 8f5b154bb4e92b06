import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { type Deadline, TIMED_OUT } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';

export interface Article {
  html: string;
  url: string;
  /** The HTML was picked out by a selector, so all of it is wanted and not just its main content. */
  isPicked: boolean;
}

async function convert({ html, url, isPicked }: Article): Promise<string> {
  const [{ Defuddle }, { parseHTML }] = await Promise.all([import('defuddle/node'), import('linkedom')]);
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

/** Each page of a long result asks for the same conversion, so the last one is kept. */
let last: { key: string; markdown: string } | undefined;

/** Converts in a thread that runs this same module: it can take seconds, which no other call should wait for. */
export async function toMarkdown(article: Article, deadline: Deadline): Promise<string> {
  const key = JSON.stringify(article);
  if (last?.key === key) return last.markdown;
  const worker = new Worker(new URL(import.meta.url), { workerData: article, stdout: true, stderr: true });
  try {
    const outcome = await deadline.race(once(worker, 'message'));
    if (outcome === TIMED_OUT) {
      throw new ToolError(
        'timed_out',
        'The page took too long to turn into Markdown. Give a selector, or read it as text.',
      );
    }
    last = { key, markdown: outcome[0] };
    return last.markdown;
  } finally {
    void worker.terminate();
  }
}

if (!isMainThread) parentPort?.postMessage(await convert(workerData));
