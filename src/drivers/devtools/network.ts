import type { EventEmitter } from 'node:events';
import { excerpt } from '../../core/excerpt.ts';
import { keepNewest } from '../../core/newest.ts';
import type { Unwatched } from '../capabilities.ts';
import type { RequestEntry, TabLog } from '../log.ts';
import { readResponse, requestBodyOf, startOf } from './bodies.ts';
import { Pairing } from './pairing.ts';
import type { Protocol, Session } from './puppeteer.ts';
import { boundedHeaders, corsErrorOf, isFaviconRequest } from './requests.ts';
import { Streams } from './streams.ts';

export const MOCK_HEADER = 'x-arc-control-mock';
const MAX_OPEN = 1_000;
/** A document may bring more scripts, and a style sheet holds back those that follow it. */
const SCRIPT_TYPES = new Set(['script', 'document', 'stylesheet']);
/** The kinds of request whose answer may change what the page says. */
const AWAITED_TYPES = new Set([...SCRIPT_TYPES, 'xhr', 'fetch']);
/** A body that the page never reads never finishes, so a response that has gone quiet counts as ended. */
const QUIET_BODY_MS = 100;

interface PendingRequest {
  entry: RequestEntry;
  number: number;
  /** On the browser's own clock, in seconds. */
  startedAt: number;
  lastDataAt?: number;
  bytes: number;
}

/** Writes a tab's requests to its log, and knows which are still in flight. */
export class Network {
  /** How many requests have begun. `isBusySince` takes an earlier value of it. */
  count = 0;
  watchesServiceWorker = false;
  readonly #unwatched = new Set<Unwatched>();
  readonly #open = new Map<string, PendingRequest>();
  /** Only a worker is told what came of its script, so that request is listed once we listen to the worker. */
  readonly #workerScripts = new Pairing<() => void, true>((list) => list());
  /** The headers that were really sent, cookies included, come in an event of their own. */
  readonly #sentHeaders = new Pairing<RequestEntry, Protocol.Network.Headers>((entry, headers) => {
    entry.requestHeaders = boundedHeaders(headers);
  });
  readonly #streams: Streams;

  constructor(
    private readonly log: TabLog,
    private readonly events: EventEmitter<{ change: [] }>,
  ) {
    this.#streams = new Streams(log);
  }

  /** The kinds of traffic that the tab has had, of which the log holds little or nothing. */
  get unwatched(): ReadonlySet<Unwatched> {
    return this.#workerScripts.hasLoneFirst ? new Set(this.#unwatched).add('workers') : this.#unwatched;
  }

  noteUnwatched(kind: Unwatched): void {
    this.#unwatched.add(kind);
  }

  isBusySince(count: number): boolean {
    return [...this.#open.values()].some(({ entry, number, lastDataAt }) => {
      const isQuiet = lastDataAt !== undefined && Date.now() - lastDataAt > QUIET_BODY_MS;
      return number > count && AWAITED_TYPES.has(entry.type) && !entry.fromWorker && !isQuiet;
    });
  }

  isLoadingScripts(withinMs: number): boolean {
    return [...this.#open.values()].some(
      ({ entry: { type, time, fromWorker } }) => SCRIPT_TYPES.has(type) && !fromWorker && Date.now() - time < withinMs,
    );
  }

  #respond(id: string, response: Protocol.Network.Response, timestamp: number): void {
    const open = this.#open.get(id);
    if (!open) return;
    open.entry.status = response.status;
    open.entry.responseHeaders = boundedHeaders(response.headers);
    open.entry.mocked = MOCK_HEADER in response.headers || undefined;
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

  /** The request for a worker's script has the worker's own id. */
  noteWorker(targetId: string): void {
    this.#workerScripts.add(targetId, { second: true });
  }

  #begin(event: Protocol.Network.RequestWillBeSentEvent, about: Pick<RequestEntry, 'source' | 'fromWorker'>): void {
    const { requestId, request, timestamp } = event;
    if (isFaviconRequest(event) || !/^(?:https?|file):/.test(request.url)) return;
    const entry = {
      method: request.method,
      url: excerpt(request.url, 2_000),
      type: (event.type ?? 'Other').toLowerCase(),
      requestHeaders: boundedHeaders(request.headers),
      requestBody: requestBodyOf(request),
      time: event.wallTime * 1_000,
      ...about,
    };
    this.log.addRequest(entry);
    this.#sentHeaders.add(requestId, { first: entry });
    this.#open.set(requestId, { entry, number: ++this.count, startedAt: timestamp, bytes: 0 });
    keepNewest(this.#open, MAX_OPEN);
  }

  /** `originOf` gives the origin of the session's document, or of the one that started the worker. */
  listenTo(session: Session, originOf: () => string, fromWorker?: true): void {
    const noteUnknownSocket = () => this.noteUnwatched('socketMessages');
    this.#streams.listenTo(session, () => ({ source: originOf(), fromWorker }), noteUnknownSocket);
    session.on('Network.eventSourceMessageReceived', ({ requestId, data }) => {
      this.#streams.addMessage(this.#open.get(requestId)?.entry, { direction: 'received', data: startOf(data) });
    });
    session.on('Network.webTransportCreated', () => this.noteUnwatched('webTransport'));
    session.on('Network.requestWillBeSent', (event) => {
      const { requestId, redirectResponse, timestamp } = event;
      if (redirectResponse) this.#respond(requestId, redirectResponse, timestamp);
      const isWorkerScript = !fromWorker && event.type === 'Script' && event.loaderId === '';
      const source = fromWorker || isWorkerScript ? originOf() : excerpt(event.documentURL, 300);
      const begin = () => this.#begin(event, { source, fromWorker });
      if (isWorkerScript) this.#workerScripts.add(requestId, { first: begin });
      else begin();
    });
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      this.#sentHeaders.add(requestId, { second: headers });
    });
    session.on('Network.responseReceived', ({ requestId, response, timestamp }) => {
      this.#respond(requestId, response, timestamp);
      const open = this.#open.get(requestId);
      if (open) open.entry.readResponse = () => readResponse(session, requestId, open.bytes);
      if (response.fromServiceWorker && !this.watchesServiceWorker) this.noteUnwatched('workers');
    });
    session.on('Network.dataReceived', ({ requestId, dataLength }) => {
      const open = this.#open.get(requestId);
      if (open) Object.assign(open, { lastDataAt: Date.now(), bytes: open.bytes + dataLength });
    });
    session.on('Network.loadingFinished', ({ requestId, timestamp }) => this.#end(requestId, timestamp));
    session.on('Network.loadingFailed', (event) => {
      const blocked = event.blockedReason && `blocked: ${event.blockedReason}`;
      this.#end(event.requestId, event.timestamp, corsErrorOf(event) ?? blocked ?? event.errorText);
    });
  }
}
