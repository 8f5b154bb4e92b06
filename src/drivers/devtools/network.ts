import type { EventEmitter } from 'node:events';
import { excerpt } from '../../core/excerpt.ts';
import type { Unwatched } from '../capabilities.ts';
import type { RequestEntry, TabLog } from '../log.ts';
import type { Protocol, Session } from './puppeteer.ts';

const MAX_OPEN = 1_000;
/** The kinds of request whose answer may change what the page says. */
const AWAITED_TYPES = new Set(['document', 'xhr', 'fetch', 'script', 'stylesheet']);
/** A body that the page never reads never finishes, so a response that has gone quiet counts as ended. */
const QUIET_BODY_MS = 100;

interface OpenRequest {
  entry: RequestEntry;
  number: number;
  /** On the browser's own clock, in seconds. */
  startedAt: number;
  lastDataAt?: number;
}

function bounded(headers: Protocol.Network.Headers): Record<string, string> {
  const entries = Object.entries(headers).filter(([name]) => !name.startsWith(':'));
  return Object.fromEntries(entries.slice(0, 50).map(([name, value]) => [name.toLowerCase(), excerpt(value, 500)]));
}

/** Writes a tab's requests to its log, and knows which are still in flight. */
export class Network {
  /** How many requests have begun. `isBusySince` takes an earlier value of it. */
  count = 0;
  /** The kinds of traffic that the tab has had, of which the log holds little or nothing. */
  readonly unwatched = new Set<Unwatched>();
  readonly #open = new Map<string, OpenRequest>();

  constructor(
    private readonly log: TabLog,
    private readonly events: EventEmitter<{ change: [] }>,
  ) {}

  isBusySince(count: number): boolean {
    return [...this.#open.values()].some(({ entry, number, lastDataAt }) => {
      const isQuiet = lastDataAt !== undefined && Date.now() - lastDataAt > QUIET_BODY_MS;
      return number > count && AWAITED_TYPES.has(entry.type) && !isQuiet;
    });
  }

  #respond(id: string, response: Protocol.Network.Response, timestamp: number): void {
    const open = this.#open.get(id);
    if (!open) return;
    open.entry.status = response.status;
    open.entry.responseHeaders = bounded(response.headers);
    open.entry.durationMs = Math.round((timestamp - open.startedAt) * 1_000);
    open.lastDataAt = Date.now();
  }

  #end(id: string, timestamp: number, error?: string): void {
    const open = this.#open.get(id);
    if (!open) return;
    this.#open.delete(id);
    // A page that has the status it wanted may drop the body, which is no failure.
    if (error !== 'net::ERR_ABORTED' || open.entry.status === undefined) {
      open.entry.error = error;
      open.entry.durationMs = Math.round((timestamp - open.startedAt) * 1_000);
    }
    this.events.emit('change');
  }

  /** A socket is listed by its handshake. It is never awaited, so it is not among the open requests. */
  #listenToSockets(session: Session, originOf: () => string): void {
    const sockets = new Map<string, RequestEntry>();
    const settle = (id: string, outcome: Partial<RequestEntry>) => {
      const entry = sockets.get(id);
      if (entry) Object.assign(entry, outcome, { durationMs: entry.durationMs ?? Date.now() - entry.time });
    };
    session.on('Network.webSocketCreated', ({ requestId, url }) => {
      const entry = {
        method: 'GET',
        url: excerpt(url, 2_000),
        type: 'websocket',
        time: Date.now(),
        source: originOf(),
      };
      sockets.set(requestId, entry);
      this.log.addRequest(entry);
    });
    session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) => {
      settle(requestId, { status: response.status, responseHeaders: bounded(response.headers) });
      this.unwatched.add('socketMessages');
    });
    session.on('Network.webSocketFrameError', ({ requestId, errorMessage }) => {
      const status = Number(/response code: (\d{3})/.exec(errorMessage)?.[1]) || sockets.get(requestId)?.status;
      settle(requestId, { status, error: excerpt(errorMessage, 200) || 'The connection failed' });
    });
    session.on('Network.webSocketClosed', ({ requestId }) => {
      settle(requestId, {});
      sockets.delete(requestId);
    });
    session.on('Network.eventSourceMessageReceived', () => this.unwatched.add('socketMessages'));
    session.on('Network.webTransportCreated', () => this.unwatched.add('webTransport'));
  }

  /** `originOf` gives the origin of the session's document. */
  listenTo(session: Session, originOf: () => string): void {
    this.#listenToSockets(session, originOf);
    session.on('Network.requestWillBeSent', (event) => {
      const { requestId, request, timestamp } = event;
      if (event.redirectResponse) this.#respond(requestId, event.redirectResponse, timestamp);
      // A worker's script belongs to no document, and only the worker is told what came of it.
      if (event.type === 'Script' && event.loaderId === '') {
        this.unwatched.add('workers');
        return;
      }
      const isBrowsersOwn = event.type === 'Other' && request.url.endsWith('/favicon.ico');
      if (isBrowsersOwn || !/^(?:https?|file):/.test(request.url)) return;
      const entry = {
        method: request.method,
        url: excerpt(request.url, 2_000),
        type: (event.type ?? 'Other').toLowerCase(),
        requestHeaders: bounded(request.headers),
        time: event.wallTime * 1_000,
        source: excerpt(event.documentURL, 300),
      };
      this.log.addRequest(entry);
      this.#open.set(requestId, { entry, number: ++this.count, startedAt: timestamp });
      if (this.#open.size > MAX_OPEN) this.#open.delete(this.#open.keys().next().value ?? '');
    });
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      const open = this.#open.get(requestId);
      if (open) open.entry.requestHeaders = bounded(headers);
    });
    session.on('Network.responseReceived', ({ requestId, response, timestamp }) => {
      this.#respond(requestId, response, timestamp);
      if (response.fromServiceWorker) this.unwatched.add('workers');
    });
    session.on('Network.dataReceived', ({ requestId }) => {
      const open = this.#open.get(requestId);
      if (open) open.lastDataAt = Date.now();
    });
    session.on('Network.loadingFinished', ({ requestId, timestamp }) => this.#end(requestId, timestamp));
    session.on('Network.loadingFailed', ({ requestId, timestamp, errorText, blockedReason, corsErrorStatus }) => {
      const blocked = corsErrorStatus
        ? `CORS: ${corsErrorStatus.corsError}`
        : blockedReason && `blocked: ${blockedReason}`;
      this.#end(requestId, timestamp, blocked ?? errorText);
    });
  }
}
