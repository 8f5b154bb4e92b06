import { isAscii, isUtf8 } from 'node:buffer';
import { unescape as urlDecoded } from 'node:querystring';
import type { Answer, AskedRequest } from '../drivers/devtools/playback.ts';
import type { Protocol } from '../drivers/devtools/puppeteer.ts';
import type { Exchange, Header } from '../drivers/log.ts';

const MAX_DELAY_MS = 60_000;
const MAX_NOTED = 1_000;
const ABORTED = 'net::ERR_ABORTED';
/** The body is stored whole and decoded. */
const TRANSPORT_HEADERS = new Set(['content-length', 'content-encoding', 'transfer-encoding', 'alt-svc']);
/** What a page makes up anew each time: a UUID, a timestamp, a random number. */
const MADE_UP = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![\d.])(?:1\d{9}(?:\d{3})?|0\.\d{6,})(?!\d)/gi;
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

type Addressed = { method: string; url: string };

const exactKey = ({ method, url }: Addressed) => `${method} ${urlDecoded(url.replace(/#.*/s, ''))}`;
export const looseKey = (request: Addressed) => exactKey(request).replace(MADE_UP, '*').replace(CACHE_BUSTER, '*');

/** A cookie that was good when it was set must be good on the day of the replay. */
function undated(cookie: string, time: number): string {
  return cookie.replace(/;\s*expires=([^;]*)/i, (whole, date) => (Date.parse(date) > time ? '' : whole));
}

function headersOf({ responseHeaders, body, time }: Exchange): Header[] {
  const isDecoded = body !== undefined && isUtf8(body) && !isAscii(body);
  return responseHeaders
    .filter(({ name }) => !TRANSPORT_HEADERS.has(name.toLowerCase()))
    .map(({ name, value }) => {
      if (name === 'set-cookie') return { name, value: undated(value, time) };
      return {
        name,
        value: name === 'content-type' && isDecoded ? value.replace(/charset=[^;]*/i, 'charset=utf-8') : value,
      };
    });
}

/** What was slow is slow again, and what was never answered is not answered now: either may be the bug. */
function answerOf(exchange: Exchange): Answer | undefined {
  const { status, error, body = Buffer.alloc(0), waitMs, type } = exchange;
  const delayMs = Math.max(0, Math.min(waitMs, MAX_DELAY_MS));
  if (error === ABORTED && type !== 'document') return undefined;
  if (error) return { error: Object.hasOwn(REASONS, error) ? (REASONS[error] ?? 'Failed') : 'Failed', delayMs };
  return status === undefined ? undefined : { status, headers: headersOf(exchange), body, delayMs };
}

/** The browser may have remembered a preflight's answer at the capture, and asks afresh now. */
function permissionFor({ method, headers }: AskedRequest): Answer | undefined {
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
export class Player {
  /** Requests that had no recording, each once. */
  readonly unrecorded = new Map<string, Addressed>();
  answered = 0;
  readonly #byLooseKey = new Map<string, Exchange[]>();
  readonly #used = new Set<Exchange>();

  constructor(exchanges: Exchange[]) {
    // Whether the page gives a request up again is a matter of timing, so an answer to the same request is better.
    const completed = new Set(exchanges.filter(({ error }) => error !== ABORTED).map(exactKey));
    for (const exchange of exchanges) {
      if (exchange.error === ABORTED && completed.has(exactKey(exchange))) continue;
      const alike = this.#byLooseKey.get(looseKey(exchange)) ?? [];
      alike.push(exchange);
      this.#byLooseKey.set(looseKey(exchange), alike);
    }
  }

  /** The first unused recording, one with the same body before others. Past the last, a repeat gets the last again. */
  #choose(request: AskedRequest): Exchange | undefined {
    const alike = this.#byLooseKey.get(looseKey(request)) ?? [];
    const exact = alike.filter((exchange) => exactKey(exchange) === exactKey(request));
    const candidates = exact.length > 0 ? exact : alike;
    const sameBody = candidates.filter(({ requestBody }) => request.body.equals(requestBody ?? Buffer.alloc(0)));
    const isUnused = (exchange: Exchange) => !this.#used.has(exchange);
    return sameBody.find(isUnused) ?? sameBody.at(-1) ?? candidates.find(isUnused);
  }

  readonly answerTo = (request: AskedRequest): Answer | undefined => {
    const { method, url } = request;
    const exchange = this.#choose(request);
    if (exchange) {
      this.#used.add(exchange);
      this.answered++;
      return answerOf(exchange);
    }
    if (url.endsWith('/favicon.ico')) return { status: 204, headers: [], body: Buffer.alloc(0), delayMs: 0 };
    const permission = permissionFor(request);
    if (!permission && this.unrecorded.size < MAX_NOTED) this.unrecorded.set(exactKey(request), { method, url });
    return permission ?? { error: 'InternetDisconnected', delayMs: 0 };
  };
}
