import { lstat } from 'node:fs/promises';
import { csvFileOf } from '../../core/csv.ts';
import { ignore, storageError, ToolError } from '../../core/errors.ts';
import { checkThenChange, writeAtomically } from '../../core/files.ts';
import { joinNotes, withNotes } from '../../core/text.ts';
import { readHtml, readText, WHOLE_TEXT } from '../../tab/content.ts';
import { fetchPdf } from '../../tab/pdf.ts';
import { printToPdf } from '../../tab/print.ts';
import { FILE_LIMITS, RENDERED_NOTE, takePicture } from '../../tab/screenshot.ts';
import { find } from '../../tab/search.ts';
import type { Tab } from '../../tab/tab.ts';
import { readTable, type TableRequest } from '../../tab/table.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from '../flows/confirmation.ts';
import { loadingNote } from './loading-note.ts';
import type { FileFormat } from './save.ts';

/** As many as can be turned into Markdown within one call. */
const MAX_MARKDOWN_ELEMENTS = 100_000;
const JPEG_QUALITY = 90;
/** The first declaration counts, and the page's own may name the encoding that it was sent in. */
const HTML_START = '<!doctype html>\n<meta charset="utf-8">\n';

type SaveRequest = TableRequest & { format: FileFormat };

interface Export {
  content: string | Buffer;
  matched?: number;
  truncated?: boolean;
  note?: string;
}

type Exporter = (tab: Tab, request: SaveRequest, mask: (text: string) => string) => Promise<Export>;

const firstMatchNote = (matched = 1) => matched > 1 && `This is the first of ${matched} matches.`;

const asCsv: Exporter = async (tab, request, mask) => {
  const { lines, ...table } = await readTable(tab, request);
  return { ...table, content: lines.length > 0 ? csvFileOf(lines.map((line) => line.map(mask))) : '' };
};

const asText: Exporter = async (tab, { selector, exact, format }, mask) => {
  const request = { selector, exact, ...WHOLE_TEXT, maxElements: MAX_MARKDOWN_ELEMENTS };
  const { text, matched, truncated, note } = await readText(tab, {
    ...request,
    format: format === 'md' ? 'markdown' : 'text',
  });
  return { content: text && `${mask(text)}\n`, matched, truncated, note };
};

const asHtml: Exporter = async (tab, { selector, exact }, mask) => {
  const { text, matched } = await readHtml(tab, { selector, exact, outer: true, ...WHOLE_TEXT });
  return { content: `${HTML_START}${mask(text)}\n`, matched, note: joinNotes(firstMatchNote(matched)) };
};

const asPicture: Exporter = async (tab, { selector, exact, format, timeoutMs }) => {
  const encoding = { format: format === 'png' ? 'png' : 'jpeg', quality: JPEG_QUALITY } as const;
  const request = { selector, exact, fullPage: selector === undefined, timeoutMs, ...encoding };
  const { base64, ...picture } = await takePicture(tab, request, FILE_LIMITS);
  const note = joinNotes(
    picture.note ??
      (picture.truncated && `The picture ends after ${FILE_LIMITS.areaPx} px. Give a selector for the rest.`),
    picture.method === 'rendered' && RENDERED_NOTE,
    firstMatchNote(picture.matched),
  );
  return { ...picture, content: Buffer.from(base64, 'base64'), note };
};

/** A PDF that the tab shows is saved as it is, which needs no DevTools. */
const asPdf: Exporter = async (tab, { selector, exact, timeoutMs }) => {
  const { pdfUrl } = (await find(tab, 'text', { selector, exact, offset: 0, maxChars: 1 })).value;
  if (pdfUrl) return { content: await fetchPdf(tab, pdfUrl) };
  const printed = await printToPdf(tab, { selector, exact }, timeoutMs);
  return { ...printed, note: joinNotes(firstMatchNote(printed.matched)) };
};

const EXPORTERS = { csv: asCsv, md: asText, txt: asText, html: asHtml, png: asPicture, jpeg: asPicture, pdf: asPdf };

export async function saveTo(given: string, request: SaveRequest, isConfirmed: boolean, tab: Tab, call: Call) {
  const { session, deadline } = call;
  const path = await session.host.fileRoots.admit(given);
  let exported: Export | undefined;

  const check = async () => {
    const existing = await lstat(path).catch(ignore);
    if (existing && !existing.isFile()) throw new ToolError('invalid_arguments', `${given} is not a file.`);
    if (existing) await confirmationFor(call, isConfirmed)(`Overwrite ${path}?`);
    exported ??= await EXPORTERS[request.format](tab, request, (text) => session.mask(text));
    if (exported.content.length === 0) {
      throw new ToolError('not_found', withNotes('There is no text to save, so nothing was written.', exported.note));
    }
    deadline.throwIfCancelled();
    // Reading can take many seconds, in which a folder may have been replaced by a link.
    if ((await session.host.fileRoots.admit(path)) !== path) {
      throw new ToolError('blocked', `${given} now leads elsewhere, so nothing was written.`);
    }
  };
  const write = async () => {
    const { content, truncated, note, ...details } = exported as Export;
    await writeAtomically(path, content);
    return {
      path,
      format: request.format,
      bytes: Buffer.byteLength(content),
      ...details,
      truncated: truncated ?? false,
      note: joinNotes(note, loadingNote(tab)),
    };
  };
  return checkThenChange(path, check, write).catch((error: unknown) => {
    const problem = storageError(error);
    throw problem ? new ToolError('invalid_arguments', `${given} cannot be written. ${problem.message}`) : error;
  });
}
