import { messageOf } from '../../core/errors.ts';
import { PIECE_BYTES, toBase64 } from './download.ts';

interface PageRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  maxBytes: number;
  timeoutMs: number;
}

type Head = { status: number; url: string; headers: [string, string][] };
type Unfinished = { isPending: true } | { error: string };

let state: Unfinished | (Head & { bytes: Uint8Array }) = { error: 'another call took over' };

/** Stops reading soon after `maxBytes`. */
async function send(request: Request, maxBytes: number): Promise<typeof state> {
  const response = await fetch(request);
  const reader = response.body?.getReader();
  const chunks: BlobPart[] = [];
  for (let bytes = 0; reader && bytes <= maxBytes; ) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    bytes += value.length;
  }
  await reader?.cancel();
  const headers: Head['headers'] = [];
  response.headers.forEach((value, name) => void headers.push([name, value]));
  const bytes = new Uint8Array(await new Blob(chunks).arrayBuffer());
  return { status: response.status, url: response.url, headers, bytes };
}

/** Gives the headers that a page may not set. If there are any, nothing is sent. */
export function startRequest({ url, maxBytes, timeoutMs, ...given }: PageRequest): string[] {
  // A page cannot see where a redirect leads. This mode refuses one to another origin, before it is followed.
  const options = { mode: 'same-origin', cache: 'no-store', signal: AbortSignal.timeout(timeoutMs) } as const;
  const request = new Request(url, { ...given, ...options });
  const refused = Object.keys(given.headers).filter((name) => !request.headers.has(name));
  if (refused.length > 0) return refused;
  const mine: typeof state = { isPending: true };
  state = mine;
  void send(request, maxBytes)
    .catch((error) => ({ error: messageOf(error) }))
    .then((outcome) => {
      if (state === mine) state = outcome;
    });
  return [];
}

export function continueRequest({
  offset,
}: {
  offset: number;
}): Unfinished | (Head & { base64: string; isLast: boolean }) {
  if (!('bytes' in state)) return state;
  const { bytes, ...head } = state;
  const end = offset + PIECE_BYTES;
  return { ...head, base64: toBase64(bytes.subarray(offset, end)), isLast: end >= bytes.length };
}
