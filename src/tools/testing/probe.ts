import { z } from 'zod/v3';
import { ToolError, toFailure } from '../../core/errors.ts';
import { parseAddress } from '../browser/address.ts';
import { diagnose } from '../browser/diagnosis.ts';
import type { Call } from '../call.ts';
import { name, timeout } from '../fields.ts';
import { defineTool } from '../tool.ts';
import { isAboutOnePage, Visitor } from './visitor.ts';

async function probe(visitor: Visitor, url: string, timeoutMs: number) {
  const limits = { loadMs: timeoutMs, applicationMs: () => timeoutMs / 2 };
  return visitor.visit(url, limits, async (tab, { now, unfinished, doubt }, call: Call) => {
    const diagnosis = await diagnose(tab, call);
    const gap = unfinished ? `What the page did next. It had not finished: ${unfinished}.` : doubt;
    if (gap) diagnosis.coverage.missing.push(gap);
    const { title, url: finalUrl } = call.session.present(await tab.info());
    return {
      url,
      /** Where the page ended up, if that is another address. */
      finalUrl: finalUrl === url ? undefined : finalUrl,
      status: now?.status,
      title,
      /** It is false if the document did not load in time. */
      loaded: now?.ready === 'complete' ? undefined : false,
      /** It is false if the page was still at work when it was read. */
      finished: unfinished ? false : undefined,
      ...diagnosis,
    };
  });
}

type ProbedPage = Awaited<ReturnType<typeof probe>>;
type FailedPage = { url: string; code: ToolError['code']; error: string };

export const probePage = defineTool({
  name: 'probe_page',
  title: 'Probe pages',
  description:
    'Visit each URL in a tab of its own, give its status, title and diagnosis (as diagnose_page), and close the tab.',
  kind: 'act',
  reportsProgress: true,
  shape: {
    urls: z.array(name()).min(1).max(20),
    timeout_ms: timeout(10_000).describe(
      'How long each page may take to load. Its application then has half as long to start',
    ),
  },
  check: ({ urls }) => urls.forEach(parseAddress),
  async handler({ urls, timeout_ms }, call) {
    const visitor = new Visitor(call, parseAddress(urls[0] ?? ''));
    const pages: (ProbedPage | FailedPage)[] = [];
    try {
      for (const [index, url] of urls.map(parseAddress).entries()) {
        if (call.deadline.expired) {
          pages.push({ url, code: 'timed_out', error: 'Time ran out before this page. Probe it in another call.' });
          continue;
        }
        call.caller.progress?.(index, urls.length, url);
        const failurePage = (thrown: unknown) => {
          if (!isAboutOnePage(thrown)) throw thrown;
          const { code, error } = toFailure(thrown);
          return { url, code, error };
        };
        pages.push(await probe(visitor, url, timeout_ms).catch(failurePage));
      }
    } finally {
      await visitor.close();
    }
    const failed = pages.find((page) => 'code' in page);
    if (!failed) return { pages: pages as ProbedPage[] };
    call.subject = { url: failed.url };
    throw new ToolError(failed.code, failed.error, { pages });
  },
});
