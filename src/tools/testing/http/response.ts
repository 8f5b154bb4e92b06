import { isUtf8 } from 'node:buffer';
import { isNestedTooDeeply } from '../../../core/json.ts';
import type { Unmasked } from '../../../core/result.ts';
import { abbreviate, joinNotes, MASK, tryParseJson } from '../../../core/text.ts';
import type { Exchange, Header } from '../../../drivers/log.ts';
import { isCredentialName, MIN_PRIVATE_COOKIE_CHARS, maskCredentials } from '../../../privacy/credentials.ts';
import { Detector } from '../../../privacy/detect.ts';
import { Masker } from '../../../privacy/masker.ts';
import type { Session } from '../../../session/session.ts';
import { MAX_RESPONSE_BYTES } from './request.ts';

const MAX_HEADER_CHARS = 2_000;
/** These mention credentials, but never hold one. */
const PROTOCOL_HEADER = /^(?:access-control-|www-authenticate$)/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const isPrivateHeader = (name: string) => isCredentialName(name) && !PROTOCOL_HEADER.test(name);

/** Gives nothing for bytes that are not text. */
function decode(body: Buffer, contentType = ''): string | undefined {
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  try {
    if (charset) return new TextDecoder(charset).decode(body);
  } catch {
    // An unknown charset says no more than none.
  }
  const isText = /^text\/|json|xml/i.test(contentType) || (isUtf8(body) && !body.includes(0));
  return isText ? new TextDecoder().decode(body) : undefined;
}

/** An id with more digits than a number can hold becomes text, and so stays the same id. */
function parseExactly(json: string): unknown {
  const isTooLong = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(json.replace(STRING_OR_NUMBER, (token) => (isTooLong(token) ? `"${token}"` : token)));
}

function credentialsIn({ name, value }: Header): string[] {
  const cookieValue = (cookie = '') => cookie.slice(cookie.indexOf('=') + 1).trim();
  if (name === 'cookie') return value.split(';').map(cookieValue);
  if (name === 'set-cookie') return [cookieValue(value.split(';')[0])];
  return isPrivateHeader(name) ? [value.replace(/^\w+ /, '')] : [];
}

async function maskerFor(hops: Exchange[], text: string, session: Session) {
  const headers = hops.flatMap(({ requestHeaders, responseHeaders }) => [...requestHeaders, ...responseHeaders]);
  const found = new Set(headers.flatMap(credentialsIn).filter(({ length }) => length >= MIN_PRIVATE_COOKIE_CHARS));
  const detector = new Detector((value) => found.add(value));
  detector.text(text);
  await detector.lint();
  const masker = new Masker([...found]);
  return (value: string) => maskCredentials(masker.mask(session.mask(value)));
}

function maskJson(value: unknown, mask: (text: string) => string): unknown {
  if (typeof value === 'string') return mask(value);
  if (typeof value === 'number') return mask(String(value)) === String(value) ? value : MASK;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => maskJson(item, mask));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [mask(key), maskJson(inner, mask)]));
}

function joinHeaders(list: Header[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const { name, value } of list) headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  return Object.fromEntries(headers);
}

/** The last hop's response: as the agent sees it, as a flow saves from it, and as JSON for a schema. */
export async function readResponse(hops: Exchange[], maxChars: number, session: Session) {
  const { status = 0, url, responseHeaders, body: bytes = Buffer.alloc(0) } = hops.at(-1) as Exchange;
  const headers = joinHeaders(responseHeaders);
  const isTooLarge = bytes.length > MAX_RESPONSE_BYTES;
  const text = isTooLarge ? undefined : decode(bytes, headers['content-type']);
  const parsed = text === undefined ? undefined : tryParseJson(text);
  const json = isNestedTooDeeply(parsed) ? undefined : parsed;
  const isShownAsJson = json !== undefined && (typeof json === 'object' || /json/i.test(headers['content-type'] ?? ''));
  const body = isShownAsJson ? parseExactly(text as string) : text;

  const mask = await maskerFor(hops, text ?? '', session);
  const maskedBody = maskJson(body, mask);
  const bodyText = typeof maskedBody === 'string' ? maskedBody : (JSON.stringify(maskedBody) ?? '');
  const isCut = bodyText.length > maxChars;
  const maskedHeaders = Object.entries(headers).map(([name, value]): [string, string] => [
    name,
    isPrivateHeader(name) ? MASK : abbreviate(mask(value), MAX_HEADER_CHARS),
  ]);
  const shown = {
    status,
    /** The address that answered, after any redirects. */
    url: abbreviate(maskCredentials(session.maskAddress(url)), MAX_HEADER_CHARS),
    headers: Object.fromEntries(maskedHeaders),
    /** Parsed if it is JSON, and otherwise text. */
    body: isCut ? abbreviate(bodyText, maxChars) : maskedBody,
    truncated: isCut || isTooLarge || undefined,
    note: joinNotes(
      isCut && `The body has ${bodyText.length} characters, so its start is given as text. Raise max_chars for more.`,
      isTooLarge && `The body is over the limit of ${MAX_RESPONSE_BYTES / 1e6} MB, and was not read.`,
      !isTooLarge && text === undefined && `The body is ${bytes.length} bytes that are not text, so it is left out.`,
    ),
  };
  const privateHeaders = Object.entries(headers).flatMap(([name, value]) => (isPrivateHeader(name) ? [value] : []));
  const unmasked: Unmasked = {
    result: { status, url, headers, body },
    isPrivate: (value) => privateHeaders.includes(value) || mask(value) !== value,
  };
  return { shown, unmasked, json, mask, isTooLarge };
}
