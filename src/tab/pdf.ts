import { readFile, stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { ignore, ToolError } from '../core/errors.ts';
import { abbreviate } from '../core/text.ts';
import { continueJob, startJob } from './data.ts';
import type { TabState } from './state.ts';
import { checkAddress, type Tab } from './tab.ts';

const MAX_BYTES = 25_000_000;
const DOWNLOAD_MS = 25_000;
/** Readers look this far for the start of a PDF. */
const HEADER_BYTES = 1_024;

const tooLarge = () =>
  new ToolError('unsupported', `The PDF is over the limit of ${MAX_BYTES / 1e6} MB. Take a screenshot of it instead.`);

async function readLocal(url: string): Promise<Buffer> {
  const path = fileURLToPath(url);
  const found = await stat(path).catch(ignore);
  if (!found?.isFile()) throw new ToolError('not_found', `There is no file at ${path}.`);
  if (found.size > MAX_BYTES) throw tooLarge();
  return readFile(path);
}

/** No browser hands over the file that it shows, so the page fetches it again, with its own sign-in. */
async function download(tab: Tab, url: string): Promise<Buffer> {
  const wait = tab.deadline.within(DOWNLOAD_MS);
  const { frame } = await startJob(tab, 'startDownload', { url, maxBytes: MAX_BYTES, timeoutMs: DOWNLOAD_MS });
  const failure = (why: string) =>
    new ToolError('navigation_failed', `The PDF could not be fetched again, to read it: ${why}. Take a screenshot.`);
  const pieces: Buffer[] = [];
  for (let offset = 0; offset <= MAX_BYTES; ) {
    const progress = await continueJob(frame, 'continueDownload', { offset });
    if ('status' in progress) throw failure(`its server answered ${progress.status}`);
    if ('error' in progress) throw failure(`it is gone, or now leads to another origin (${progress.error})`);
    if ('isTooLarge' in progress) break;
    if ('base64' in progress) {
      const piece = Buffer.from(progress.base64, 'base64');
      pieces.push(piece);
      offset += piece.length;
      if (progress.isLast) return Buffer.concat(pieces);
    } else await wait.pause();
    if (wait.expired) throw new ToolError('timed_out', `The PDF had not arrived after ${DOWNLOAD_MS / 1_000} s.`);
  }
  throw tooLarge();
}

/** The bytes of a PDF that the tab shows or embeds. */
export async function fetchPdf(tab: Tab, url: string): Promise<Buffer> {
  const [page, pdf] = [new URL(tab.page?.url ?? 'about:blank'), new URL(url)];
  const isLocal = pdf.protocol === 'file:';
  const isInline = pdf.protocol === 'data:';
  if (!isInline) await checkAddress(tab.rules, url);
  const isOfPagesOrigin = isLocal ? page.protocol === 'file:' : pdf.origin === page.origin;
  if (!isInline && !isOfPagesOrigin) {
    throw new ToolError(
      'unsupported',
      `The PDF is from another origin. Call open_url with ${abbreviate(url, 2_000)}, and read that tab.`,
    );
  }
  const bytes = await (isLocal ? readLocal(url) : download(tab, url));
  if (bytes.subarray(0, HEADER_BYTES).includes('%PDF-')) return bytes;
  const why = isLocal ? '' : ' The sign-in may have ended, or the address may give the file only once.';
  throw new ToolError('invalid_file', `The file at that address is not a PDF, or is a broken one.${why}`);
}

/** Each part of a long text asks for the same file. */
const lastRead = new WeakMap<TabState, { key: string; pages: string[] }>();

export async function readPdf(tab: Tab, url: string, isContinued: boolean) {
  const key = `${tab.page?.documentId} ${url}`;
  let last = lastRead.get(tab.state);
  if (!isContinued || last?.key !== key) {
    const [bytes, { textOfPages }] = await Promise.all([fetchPdf(tab, url), import('./pdf-text.ts')]);
    last = { key, pages: await textOfPages(bytes, tab.deadline) };
    lastRead.set(tab.state, last);
  }
  const { pages } = last;
  const wordless = pages.flatMap((text, index) => (text ? [] : index + 1));
  if (wordless.length === pages.length) {
    throw new ToolError(
      'unsupported',
      'The PDF has no text that can be read: it may hold only pictures, as a scan does. Take a screenshot.',
    );
  }
  const note =
    wordless.length > 0
      ? `These pages have no text, and may be pictures: ${abbreviate(wordless.join(', '), 200)}.`
      : undefined;
  return { text: pages.filter(Boolean).join('\n\n'), pages: pages.length, note };
}
