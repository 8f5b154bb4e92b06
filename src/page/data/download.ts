import { ignore, messageOf } from '../../core/errors.ts';

/** Small enough for one Apple Event. */
export const PIECE_BYTES = 1_500_000;
const MAX_CALL_ARGUMENTS = 30_000;

export type DownloadProgress =
  | { isPending: true }
  | { base64: string; isLast: boolean }
  | { status: number }
  | { isTooLarge: true }
  | { error: string };

let state: DownloadProgress | { bytes: Uint8Array } = { error: 'another call took over' };

/** The browser's cache may have a file that its address gives only once, or else a sign-in page that is out of date. */
async function fetchPdf(url: string, timeoutMs: number): Promise<Response> {
  // This mode also refuses a redirect to another origin, which the origin rules have not been asked about.
  const options = { mode: 'same-origin', signal: AbortSignal.timeout(timeoutMs) } as const;
  const cached = await fetch(url, { ...options, cache: 'only-if-cached' }).catch(ignore);
  const isPdf = cached?.ok && cached.headers.get('content-type')?.includes('pdf');
  return isPdf ? cached : fetch(url, { ...options, cache: 'no-store' });
}

async function download(url: string, maxBytes: number, timeoutMs: number): Promise<typeof state> {
  const response = await fetchPdf(url, timeoutMs);
  if (!response.ok || !response.body) return { status: response.status };
  const reader = response.body.getReader();
  const chunks: BlobPart[] = [];
  const declaredBytes = Number(response.headers.get('content-length'));
  for (let bytes = 0; Math.max(bytes, declaredBytes) <= maxBytes; ) {
    const { done, value } = await reader.read();
    if (done) return { bytes: new Uint8Array(await new Blob(chunks).arrayBuffer()) };
    chunks.push(value);
    bytes += value.length;
  }
  await reader.cancel();
  return { isTooLarge: true };
}

/** Fetches a file as the page would, with its cookies. */
export function startDownload(request: { url: string; maxBytes: number; timeoutMs: number }): null {
  state = { isPending: true };
  void download(request.url, request.maxBytes, request.timeoutMs)
    .catch((error) => ({ error: messageOf(error) }))
    .then((outcome) => {
      state = outcome;
    });
  return null;
}

export function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let start = 0; start < bytes.length; start += MAX_CALL_ARGUMENTS) {
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + MAX_CALL_ARGUMENTS));
  }
  return btoa(binary);
}

/** Gives the piece at `offset`, so that a read which is sent twice skips nothing. */
export function continueDownload({ offset }: { offset: number }): DownloadProgress {
  if (!('bytes' in state)) return state;
  const end = offset + PIECE_BYTES;
  return { base64: toBase64(state.bytes.subarray(offset, end)), isLast: end >= state.bytes.length };
}
