import { ignore } from '../../core/errors.ts';
import { type Piece, pieceAt, readBody, Transfer, type Unfinished } from './body.ts';

type Refusal = { status: number } | { isTooLarge: true };
type Outcome = Refusal | { bytes: Uint8Array };
export type DownloadProgress = Unfinished | Refusal | Piece;

const transfer = new Transfer<Outcome>();

/** The browser's cache may have a file that its address gives only once, or else a sign-in page that is out of date. */
async function fetchPdf(url: string, timeoutMs: number): Promise<Response> {
  // This mode also refuses a redirect to another origin, which the origin rules have not been asked about.
  const options = { mode: 'same-origin', signal: AbortSignal.timeout(timeoutMs) } as const;
  const cached = await fetch(url, { ...options, cache: 'only-if-cached' }).catch(ignore);
  const isPdf = cached?.ok && cached.headers.get('content-type')?.includes('pdf');
  return isPdf ? cached : fetch(url, { ...options, cache: 'no-store' });
}

async function download(url: string, maxBytes: number, timeoutMs: number): Promise<Outcome> {
  const response = await fetchPdf(url, timeoutMs);
  if (!response.ok || !response.body) return { status: response.status };
  if (Number(response.headers.get('content-length')) > maxBytes) {
    await response.body.cancel();
    return { isTooLarge: true };
  }
  const bytes = await readBody(response, maxBytes);
  return bytes.length > maxBytes ? { isTooLarge: true } : { bytes };
}

/** Fetches a file as the page would, with its cookies. */
export function startDownload(request: { url: string; maxBytes: number; timeoutMs: number }): null {
  void transfer.start(download(request.url, request.maxBytes, request.timeoutMs));
  return null;
}

export function continueDownload({ offset }: { offset: number }): DownloadProgress {
  const { state } = transfer;
  return 'bytes' in state ? pieceAt(state.bytes, offset) : state;
}
