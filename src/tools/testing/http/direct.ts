import { type Deadline, TIMED_OUT } from '../../../core/deadline.ts';
import { networkFailureOf, readBody } from '../../../core/fetching.ts';
import type { Debugging } from '../../../drivers/capabilities.ts';
import type { Exchange } from '../../../drivers/log.ts';
import type { Host } from '../../../session/host.ts';
import type { Session } from '../../../session/session.ts';
import {
  admitRequest,
  type HttpRequest,
  headerList,
  logged,
  MAX_RESPONSE_BYTES,
  noAnswerInTime,
  redirected,
  requestFailed,
} from './request.ts';

const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export type Cookies = Pick<Debugging, 'cookieHeaderFor' | 'acceptCookies'>;
type Received = Pick<Exchange, 'status' | 'responseHeaders' | 'body' | 'error'>;

export interface Sending {
  session: Session;
  /** The time that the request has, with its redirects. */
  wait: Deadline;
  /** A redirect with such a status is the answer, and is not followed. */
  isExpected(status: number): boolean;
}

async function fromNetwork({ url, method, headers, body }: HttpRequest, signal: AbortSignal): Promise<Received> {
  try {
    const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' });
    const received = await readBody(response, MAX_RESPONSE_BYTES);
    return { status: response.status, responseHeaders: headerList(response.headers), body: received };
  } catch (error) {
    return { responseHeaders: [], error: networkFailureOf(error).reason };
  }
}

/** What got no answer when it was recorded gets none now. */
async function fromRecording(request: HttpRequest, answerTo: NonNullable<Host['answerRequest']>): Promise<Received> {
  const answer = answerTo({ ...request, body: Buffer.from(request.body ?? '') });
  if (!answer) return new Promise(() => {});
  if ('error' in answer) return { responseHeaders: [], error: answer.error };
  return { status: answer.status, responseHeaders: answer.headers, body: answer.body };
}

async function sendOnce(given: HttpRequest, cookies: Cookies, { session, wait }: Sending): Promise<Exchange> {
  const cookie = await cookies.cookieHeaderFor(given.url);
  const request = cookie ? { ...given, headers: { cookie, ...given.headers } } : given;
  const { answerRequest } = session.host;
  const exchange = await logged(request, session, async (unanswered) => {
    const stop = new AbortController();
    const receiving = answerRequest ? fromRecording(request, answerRequest) : fromNetwork(request, stop.signal);
    const received = await wait.race(receiving).finally(() => stop.abort());
    if (received === TIMED_OUT) throw noAnswerInTime(request.url);
    Object.assign(unanswered, received);
  });
  if (exchange.error) throw requestFailed(request.url, exchange.error);
  const setCookies = exchange.responseHeaders.filter(({ name }) => name === 'set-cookie').map(({ value }) => value);
  await cookies.acceptCookies(request.url, setCookies);
  return exchange;
}

/** Sends a request from this process, and checks each redirect before following it. Gives every hop. */
export async function sendDirectly(first: HttpRequest, cookies: Cookies, sending: Sending): Promise<Exchange[]> {
  const hops: Exchange[] = [];
  for (let request = first; hops.length <= MAX_REDIRECTS; ) {
    const exchange = await sendOnce(request, cookies, sending);
    hops.push(exchange);
    const { status = 0, responseHeaders } = exchange;
    const location = responseHeaders.find(({ name }) => name === 'location')?.value;
    if (!REDIRECTS.has(status) || location === undefined || sending.isExpected(status)) return hops;
    // A header's bytes arrive as Latin-1, and an address is UTF-8.
    const target = Buffer.from(location, 'latin1').toString();
    if (!URL.canParse(target, request.url)) throw requestFailed(request.url, 'it redirects to an invalid address');
    request = redirected(request, status, new URL(target, request.url), sending.session);
    await admitRequest(request, sending.session);
  }
  throw requestFailed(first.url, `it was redirected more than ${MAX_REDIRECTS} times`);
}
