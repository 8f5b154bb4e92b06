import { ToolError } from '../../../core/errors.ts';
import { rewriteStrings, stringsIn } from '../../../core/json.ts';
import { originOf, refusalOfSecret } from '../../../core/origins.ts';
import { contentTypeOf, escapeFor, FORM_TYPE, isPastOrigin } from '../../../core/request-template.ts';
import type { Exchange } from '../../../drivers/log.ts';
import { isCredentialName } from '../../../privacy/credentials.ts';
import { Masker } from '../../../privacy/masker.ts';
import { SECRET_REFERENCE, type Secrets, secretNamesIn } from '../../../privacy/secrets.ts';
import type { Session } from '../../../session/session.ts';
import { checkAddress } from '../../../tab/tab.ts';
import { parseAddress } from '../../browser/address.ts';
import type { HttpArgs } from '../http-request.ts';

export const MAX_RESPONSE_BYTES = 5_000_000;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** A request with its secrets in place. */
export interface HttpRequest {
  url: string;
  method: string;
  /** By name, in lower case. */
  headers: Record<string, string>;
  body?: string;
  /** The names of the secrets in each of its parts. */
  secrets: { url: string[]; body: string[]; headers: Record<string, string[]> };
}

const secretsIn = (value: unknown) => stringsIn(value).flatMap(secretNamesIn);

function encodeBody(body: unknown, type: string): string {
  if (typeof body === 'string') return body;
  if (type.toLowerCase().startsWith('multipart/')) {
    throw new ToolError('invalid_arguments', 'body: A multipart body must be given as text, with its boundaries.');
  }
  if (!type.toLowerCase().startsWith(FORM_TYPE)) return JSON.stringify(body);
  const form = new URLSearchParams();
  for (const [name, values] of Object.entries(Object(body))) {
    for (const value of [values].flat()) form.append(name, typeof value === 'string' ? value : JSON.stringify(value));
  }
  return form.toString();
}

export function requestFrom(args: HttpArgs, secrets: Secrets): HttpRequest {
  const filled = <Value>(argument: string, value: Value) =>
    rewriteStrings(value, (text) =>
      text.replace(SECRET_REFERENCE, (reference: string, _name: string, offset: number) => {
        const before = text.slice(0, offset);
        if (argument === 'url' && before !== '' && !isPastOrigin(before)) {
          throw new ToolError('invalid_arguments', "url: A secret cannot be part of a host's name.");
        }
        return escapeFor(argument, args)(secrets.entryFor(reference).text, before);
      }),
    );
  const given = Object.entries(args.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)] as const);
  const headers = Object.fromEntries(given.map(([name, value]) => [name, filled('headers', value).trim()]));
  const [broken] = Object.entries(headers).find(([, value]) => !HEADER_VALUE.test(value)) ?? [];
  if (broken) {
    const problem = 'It has a line break, or another character that a header cannot hold. Nothing was sent.';
    throw new ToolError('invalid_arguments', `headers.${broken}: ${problem}`);
  }
  const hasBody = args.body !== undefined && args.body !== '';
  const type = contentTypeOf(args);
  if (hasBody) headers['content-type'] ??= type;
  return {
    url: parseAddress(filled('url', args.url)).replace(/#.*/s, ''),
    method: args.method,
    headers,
    body: hasBody ? encodeBody(filled('body', args.body), type) : undefined,
    secrets: {
      url: secretsIn(args.url),
      body: secretsIn(args.body),
      headers: Object.fromEntries(given.map(([name, value]) => [name, secretsIn(value)])),
    },
  };
}

/** Throws `blocked` unless the origin rules, and those of each secret in the request, allow its address. */
export async function admitRequest({ url, secrets }: HttpRequest, { host }: Session): Promise<void> {
  if (!/^https?:\/\/[^/@]+\//.test(url)) {
    throw new ToolError(
      'blocked',
      `The request leads to ${originOf(url)}, and only plain http and https are followed.`,
    );
  }
  await checkAddress(host.rules, url);
  for (const name of [...secrets.url, ...secrets.body, ...Object.values(secrets.headers).flat()]) {
    const refusal = refusalOfSecret({ name, origins: host.secrets.byName.get(name)?.origins }, url);
    if (refusal) throw new ToolError('blocked', refusal);
  }
}

/** The request that a redirect asks for. As in a browser, credentials in headers do not go on to another origin. */
export function redirected(request: HttpRequest, status: number, target: URL, session: Session): HttpRequest {
  const { method, body, secrets } = request;
  const becomesGet = status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST';
  const staysOnOrigin = target.origin === new URL(request.url).origin;
  const isPrivate = (name: string, value: string) =>
    isCredentialName(name) || secrets.headers[name]?.length || session.mask(value) !== value;
  const kept = Object.entries(request.headers).filter(
    ([name, value]) => !(becomesGet && name.startsWith('content-')) && (staysOnOrigin || !isPrivate(name, value)),
  );
  const url = target.href.replace(/#.*/s, '');
  // A server may repeat in the new address a secret that it was sent.
  const repeated = [...session.host.secrets.byName].filter(
    ([, { value }]) => new Masker([value]).maskAddress(url) !== url,
  );
  return {
    url,
    method: becomesGet ? 'GET' : method,
    headers: Object.fromEntries(kept),
    body: becomesGet ? undefined : body,
    secrets: {
      url: staysOnOrigin ? [] : repeated.map(([name]) => name),
      body: becomesGet ? [] : secrets.body,
      headers: staysOnOrigin ? secrets.headers : {},
    },
  };
}

export const headerList = (headers: Iterable<[string, string]>) =>
  [...headers].map(([name, value]) => ({ name, value }));

/** Sends a request through `send`, which fills in the answer, and keeps both for bug files and for `impact`. */
export async function logged(request: HttpRequest, session: Session, send: (exchange: Exchange) => Promise<void>) {
  const { method, url, headers, body } = request;
  const exchange: Exchange = {
    time: Date.now(),
    type: 'http_request',
    method,
    url,
    requestHeaders: headerList(Object.entries(headers)),
    requestBody: body === undefined ? undefined : Buffer.from(body),
    responseHeaders: [],
    waitMs: 0,
  };
  try {
    await send(exchange);
    return exchange;
  } finally {
    exchange.waitMs = Date.now() - exchange.time;
    session.sentRequests.add(exchange);
  }
}

export function noAnswerInTime(url: string): ToolError {
  const message = `${originOf(url)} gave no whole answer in time. It may have acted on the request all the same.`;
  return new ToolError('timed_out', message);
}

export function requestFailed(url: string, reason: string): ToolError {
  const error = new ToolError('navigation_failed', `The request to ${originOf(url)} failed: ${reason}.`);
  return error.because({ code: 'load_failed', url: url.replace(/\?.*/s, '') });
}
