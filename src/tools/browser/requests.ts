import { originOf } from '../../core/origins.ts';
import { abbreviate } from '../../core/text.ts';
import type { RequestEntry, TabLog } from '../../drivers/log.ts';
import { maskHeaders, withoutQueries } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';
import { safeText } from './observing.ts';

const MAX_URL_CHARS = 300;

/** What a call has asked to see besides the plain facts of each request. */
interface Shows {
  query?: boolean;
  headers?: boolean;
  bodies?: boolean;
}

export type FoldedRequest = RequestEntry & { count?: number };

/** Of a request to a refused origin, the agent sees only that it was made and how it ended. */
export function visibleRequests(session: Session, log: TabLog): RequestEntry[] {
  return log.requests
    .filter(({ source }) => !session.isRefused(source))
    .map((entry) => {
      const { requestHeaders, responseHeaders, requestBody, readResponse, stream, ...outcome } = entry;
      return session.isRefused(entry.url) ? { ...outcome, url: originOf(entry.url) } : entry;
    })
    .sort((a, b) => a.time - b.time);
}

function shownUrlOf(session: Session, url: string, { query }: Shows): string {
  const masked = safeText(session, url, (whole) => (query ? whole : whole.replace(/[?#].*/s, '')));
  return abbreviate(masked, query ? 2_000 : MAX_URL_CHARS);
}

/** Folds the requests that would read alike into the latest. Bodies and messages never do. */
export function foldRequests(session: Session, entries: RequestEntry[], shows: Shows = {}): FoldedRequest[] {
  const folded = new Map<unknown, FoldedRequest>();
  for (const entry of entries) {
    const { method, url, status, error, durationMs, mocked, fromWorker } = entry;
    const facts = [
      method,
      shownUrlOf(session, url, shows),
      status,
      error,
      durationMs === undefined,
      mocked,
      fromWorker,
    ];
    const key = shows.bodies || entry.stream ? entry : JSON.stringify(facts);
    const earlier = folded.get(key);
    folded.delete(key);
    folded.set(key, { ...entry, count: earlier && (earlier.count ?? 1) + 1 });
  }
  return [...folded.values()];
}

export function presentRequest(session: Session, entry: FoldedRequest, shows: Shows = {}) {
  const headersOf = (headers: Record<string, string> | undefined) => {
    if (!shows.headers || !headers) return undefined;
    const shown = Object.entries(headers).map(([name, value]) => {
      const masked = session.mask(value);
      return [name, name === 'referer' && !shows.query ? withoutQueries(masked) : masked];
    });
    return maskHeaders(Object.fromEntries(shown));
  };
  const { method, type, status, error, durationMs, fromWorker, mocked, count } = entry;
  return {
    method,
    url: shownUrlOf(session, entry.url, shows),
    type,
    status,
    error,
    durationMs,
    pending: durationMs === undefined || undefined,
    fromWorker,
    mocked,
    requestHeaders: headersOf(entry.requestHeaders),
    responseHeaders: headersOf(entry.responseHeaders),
    count,
  };
}

export function presentRequests(session: Session, entries: RequestEntry[]) {
  return foldRequests(session, entries).map((entry) => presentRequest(session, entry));
}
