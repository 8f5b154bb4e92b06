import { isAscii, isUtf8 } from 'node:buffer';
import { EventEmitter, once } from 'node:events';
import { unescape as urlDecoded } from 'node:querystring';
import { groupBy } from '../../core/group.ts';
import { withoutFragment } from '../../core/origins.ts';
import { anyOf, UUID } from '../../core/text.ts';
import type { Answer, AskedRequest } from '../../drivers/devtools/playback.ts';
import type { Protocol } from '../../drivers/devtools/puppeteer.ts';
import type { Exchange, Header } from '../../drivers/log.ts';
import { GeneratedIds } from './generated-ids.ts';

const MAX_DELAY_MS = 60_000;
const MAX_UNRECORDED = 1_000;
const ABORTED = 'net::ERR_ABORTED';
/** These headers no longer apply, because the body is stored whole and decoded. */
const TRANSPORT_HEADERS = new Set(['content-length', 'content-encoding', 'transfer-encoding', 'alt-svc']);
const TIMESTAMP_OR_RANDOM = /(?<![\d.])(?:1\d{9}(?:\d{3})?|0\.\d{6,})(?!\d)/;
/** A value that a page generates anew each time. */
const GENERATED_VALUE = anyOf([UUID, TIMESTAMP_OR_RANDOM], 'gi');
const CACHE_BUSTER = /(?<=[?&](?:_|t|ts|cb|r|rand|nonce|cachebust|nocache)=)[^&]*/gi;
const REASONS: Record<string, Protocol.Network.ErrorReason> = {
  'net::ERR_ABORTED': 'Aborted',
  'net::ERR_TIMED_OUT': 'TimedOut',
  'net::ERR_CONNECTION_CLOSED': 'ConnectionClosed',
  'net::ERR_CONNECTION_RESET': 'ConnectionReset',
  'net::ERR_CONNECTION_REFUSED': 'ConnectionRefused',
  'net::ERR_NAME_NOT_RESOLVED': 'NameNotResolved',
  'net::ERR_INTERNET_DISCONNECTED': 'InternetDisconnected',
  'net::ERR_ADDRESS_UNREACHABLE': 'AddressUnreachable',
  'net::ERR_BLOCKED_BY_CLIENT': 'BlockedByClient',
};

type RequestLine = { method: string; url: string };

const exactKey = ({ method, url }: RequestLine) => `${method} ${urlDecoded(withoutFragment(url))}`;
export const looseKey = (request: RequestLine) =>
  exactKey(request).replace(GENERATED_VALUE, '*').replace(CACHE_BUSTER, '*');

const isData = ({ type }: Exchange) => type === 'fetch' || type === 'xhr';
const sentBytesOf = (url: string, body: Buffer = Buffer.alloc(0)) => Buffer.concat([Buffer.from(`${url} `), body]);

function dataOf(exchange: Exchange): Buffer[] {
  const { url, requestBody, body, type, socket } = exchange;
  const received = body && (isData(exchange) || type === 'document') ? [body] : [];
  return [sentBytesOf(url, requestBody), ...received, ...(socket?.messages.map(({ data }) => data) ?? [])];
}

/** Whether one address is the other or lies below it, as an item lies below its list. */
function isSameResource(...requests: [RequestLine, RequestLine]): boolean {
  const [first = '', second = ''] = requests.map(({ url }) => url.replace(/\/?(?:[?#].*)?$/s, '/'));
  return first.startsWith(second) || second.startsWith(first);
}

/** A cookie that was valid when it was recorded must still be valid in a later replay. */
function withoutFutureExpiry(cookie: string, time: number): string {
  return cookie.replace(/;\s*expires=([^;]*)/i, (whole, date) => (Date.parse(date) > time ? '' : whole));
}

function headersOf({ responseHeaders, body, time }: Exchange): Header[] {
  const isDecoded = body !== undefined && isUtf8(body) && !isAscii(body);
  return responseHeaders
    .filter(({ name }) => !TRANSPORT_HEADERS.has(name.toLowerCase()))
    .map(({ name, value }) => {
      if (name === 'set-cookie') return { name, value: withoutFutureExpiry(value, time) };
      if (name !== 'content-type' || !isDecoded) return { name, value };
      return { name, value: value.replace(/charset=[^;]*/i, 'charset=utf-8') };
    });
}

/** Keeps the recorded delay, and leaves an unanswered request unanswered, because either may cause the bug. */
function answerOf(exchange: Exchange): Answer | undefined {
  const { status, error, body = Buffer.alloc(0), waitMs, type } = exchange;
  const delayMs = Math.max(0, Math.min(waitMs, MAX_DELAY_MS));
  if (error === ABORTED && type !== 'document') return undefined;
  if (error) return { error: (Object.hasOwn(REASONS, error) && REASONS[error]) || 'Failed', delayMs };
  return status === undefined ? undefined : { status, headers: headersOf(exchange), body, delayMs };
}

/** Allows a CORS preflight that was not recorded, because the capturing browser may have had the answer cached. */
function preflightAnswerFor({ method, headers }: AskedRequest): Answer | undefined {
  const asked = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  if (method !== 'OPTIONS' || !asked.has('access-control-request-method')) return undefined;
  const allowed = {
    origin: asked.get('origin'),
    methods: asked.get('access-control-request-method'),
    headers: asked.get('access-control-request-headers'),
    credentials: 'true',
  };
  const granted = Object.entries(allowed).map(([what, value = '']) => ({
    name: `access-control-allow-${what}`,
    value,
  }));
  return { status: 204, headers: granted, body: Buffer.alloc(0), delayMs: 0 };
}

/** Chooses the recorded answer to each request of a replay. */
export class RequestPlayer {
  /** Requests that had no recording, each once. */
  readonly unrecorded = new Map<string, RequestLine>();
  answered = 0;
  readonly ids: GeneratedIds;
  readonly #byLooseKey: Map<string, Exchange[]>;
  /** When each recording was first asked for. */
  readonly #used = new Map<Exchange, number>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #changes: Exchange[];

  constructor(exchanges: Exchange[]) {
    // Whether the page aborts a request again depends on timing, so prefer a completed recording of that request.
    const completed = new Set(exchanges.filter(({ error }) => error !== ABORTED).map(exactKey));
    const playable = exchanges.filter((exchange) => exchange.error !== ABORTED || !completed.has(exactKey(exchange)));
    this.#byLooseKey = groupBy(playable, looseKey);
    this.ids = new GeneratedIds(exchanges.flatMap(dataOf));
    this.#changes = playable.filter(({ method, type }) => !/^(?:GET|HEAD|OPTIONS)$/.test(method) && type !== 'ping');
  }

  /** The last recorded request in this time that may have changed something on the server. */
  lastChangeBetween(from: number, to: number): Exchange | undefined {
    return this.#changes.findLast(({ time }) => time > from && time <= to);
  }

  /** Gives the `performance.now()` at which the page made this request. */
  async whenAsked(exchange: Exchange): Promise<number | undefined> {
    while (!this.#used.has(exchange)) await once(this.#events, 'asked');
    return this.#used.get(exchange);
  }

  #use(exchange: Exchange): void {
    if (!this.#used.has(exchange)) this.#used.set(exchange, performance.now());
    this.answered++;
    this.#events.emit('asked');
  }

  #noteUnrecorded({ method, url }: RequestLine): void {
    if (this.unrecorded.size < MAX_UNRECORDED) this.unrecorded.set(exactKey({ method, url }), { method, url });
  }

  /** A socket's address often holds a ticket or a client's id, so one that differs only in its query will do. */
  recordingOfSocket(url: string): Exchange | undefined {
    const request = { method: 'GET', url };
    const unused = [...this.#byLooseKey.values()].flat().filter((each) => each.socket && !this.#used.has(each));
    const pathKey = (line: RequestLine) => looseKey(line).replace(/\?.*/s, '');
    const [recording] = [exactKey, looseKey, pathKey].flatMap((keyOf) =>
      unused.filter((each) => keyOf(each) === keyOf(request)),
    );
    if (recording) this.#use(recording);
    else this.#noteUnrecorded(request);
    return recording;
  }

  /**
   * A page may poll more or less often than it did. It must then not see the result of a change that it has yet to
   * make, nor the state from before one that it has made.
   */
  #current(recordings: Exchange[]): Exchange[] {
    const [first] = recordings;
    if (first?.method !== 'GET' || !isData(first) || recordings.length === 1) return recordings;
    const next = this.#changes.find((change) => !this.#used.has(change) && isSameResource(change, first));
    const until = next?.time ?? Infinity;
    const earlier = recordings.filter(({ time }) => time <= until);
    const since = this.#changes.findLast((change) => this.#used.has(change) && change.time < until)?.time ?? 0;
    const between = earlier.filter(({ time }) => time >= since);
    if (between.length > 0) return between;
    return earlier.length > 0 ? earlier : recordings;
  }

  /** Picks the first unused recording, preferring the same request body. When those run out, the last is reused. */
  #choose(request: AskedRequest): Exchange | undefined {
    const alike = this.#byLooseKey.get(looseKey(request)) ?? [];
    const exact = alike.filter((exchange) => exactKey(exchange) === exactKey(request));
    const candidates = this.#current(exact.length > 0 ? exact : alike);
    const sameBody = candidates.filter(({ requestBody }) => request.body.equals(requestBody ?? Buffer.alloc(0)));
    const isUnused = (exchange: Exchange) => !this.#used.has(exchange);
    return sameBody.find(isUnused) ?? sameBody.at(-1) ?? candidates.find(isUnused);
  }

  readonly answerTo = (request: AskedRequest): Answer | undefined => {
    const { url } = request;
    const exchange = this.#choose(request);
    if (exchange) {
      this.#use(exchange);
      this.ids.learn(sentBytesOf(exchange.url, exchange.requestBody), sentBytesOf(url, request.body));
      const { body } = exchange;
      if (!body || !isData(exchange)) return answerOf(exchange);
      return answerOf({ ...exchange, body: this.ids.renewIn(body, !isUtf8(body)) });
    }
    if (url.endsWith('/favicon.ico')) return { status: 204, headers: [], body: Buffer.alloc(0), delayMs: 0 };
    const preflight = preflightAnswerFor(request);
    if (!preflight) this.#noteUnrecorded(request);
    return preflight ?? { error: 'InternetDisconnected', delayMs: 0 };
  };
}
