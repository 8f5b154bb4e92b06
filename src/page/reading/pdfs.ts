import { joinNotes } from '../../core/text.ts';
import { bodyOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { visibleTextOf } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { embeddedPdfOf, isPdf } from '../outline/opaque.ts';
import { refFor } from '../outline/refs.ts';
import { type Selection, selected } from './content.ts';

const EMBEDDING = 'embed, object, iframe';
const MAX_NAMED = 5;

/** Has a command that reads text also give the address of the PDF that it was asked for, which only the host can read. */
export function noticingPdfs<Request extends Selection, Read extends { note?: string }>(
  read: (request: Request) => Read,
) {
  return (request: Request): Read & { pdfUrl?: string } => {
    if (isPdf(document)) return { ...read({ ...request, selector: undefined }), pdfUrl: location.href };
    const result = read(request);
    const embedded = selectEverywhere(EMBEDDING).filter((element) => embeddedPdfOf(element) && isVisible(element));
    const [only, other] = embedded;
    if (!only) return result;
    if (request.selector !== undefined) {
      const [first] = selected(request).elements;
      return first && embedded.includes(first) ? { ...result, pdfUrl: embeddedPdfOf(first) } : result;
    }
    if (!other && !visibleTextOf(bodyOf(document), 0).trim()) return { ...result, pdfUrl: embeddedPdfOf(only) };
    const refs = embedded.slice(0, MAX_NAMED).map((element) => `ref=${refFor(element)}`);
    return {
      ...result,
      note: joinNotes(result.note, `To read an embedded PDF, give its selector: ${refs.join(', ')}.`),
    };
  };
}
