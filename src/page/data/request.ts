import { type Piece, pieceAt, readBody, Transfer, type Unfinished } from './body.ts';

interface PageRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  maxBytes: number;
  timeoutMs: number;
}

type Head = { status: number; url: string; headers: [string, string][] };
type Outcome = Head & { bytes: Uint8Array };

const transfer = new Transfer<Outcome>();

async function send(request: Request, maxBytes: number): Promise<Outcome> {
  const response = await fetch(request);
  const headers: Head['headers'] = [];
  response.headers.forEach((value, name) => void headers.push([name, value]));
  const bytes = await readBody(response, maxBytes);
  return { status: response.status, url: response.url, headers, bytes };
}

/** Gives the headers that a page may not set. If there are any, nothing is sent. */
export function startRequest({ url, maxBytes, timeoutMs, ...given }: PageRequest): string[] {
  // A page cannot see where a redirect leads. This mode refuses one to another origin, before it is followed.
  const options = { mode: 'same-origin', cache: 'no-store', signal: AbortSignal.timeout(timeoutMs) } as const;
  const request = new Request(url, { ...given, ...options });
  const refused = Object.keys(given.headers).filter((name) => !request.headers.has(name));
  if (refused.length > 0) return refused;
  void transfer.start(send(request, maxBytes));
  return [];
}

export function continueRequest({ offset }: { offset: number }): Unfinished | (Head & Piece) {
  const { state } = transfer;
  if (!('bytes' in state)) return state;
  const { bytes, ...head } = state;
  return { ...head, ...pieceAt(bytes, offset) };
}
