import { isUtf8 } from 'node:buffer';
import type { Exchange, SocketMessage } from '../../drivers/log.ts';
import { headerOf } from '../har.ts';
import type { Context, Syntax } from './syntax/region.ts';

const SYNTAXES: [RegExp, Syntax][] = [
  [/json/, 'json'],
  [/script/, 'script'],
  [/css/, 'css'],
  [/html/, 'html'],
  [/[/+]xml/, 'xml'],
  [/urlencoded/, 'form'],
];
const MEDIA = /^(?:image\/(?!svg)|audio\/|video\/|font\/)/;

/** Bytes, and what is known of their kind. */
export interface Body {
  content: Buffer;
  /** A media type, or what the browser loaded it as. */
  type: string;
  isBinary?: boolean;
  /** The page sent it, so no code of the page reads it. */
  isSent?: boolean;
}

export const isMedia = ({ type }: Body) => MEDIA.test(type);

export function contextOf({ type, isSent }: Body): Context {
  const [mediaType = ''] = type.toLowerCase().split(';');
  return { syntax: SYNTAXES.find(([pattern]) => pattern.test(mediaType))?.[1], place: isSent ? 'text' : 'literal' };
}

/** Text that is not UTF-8 is searched byte for byte. */
export const encodingOf = ({ content }: Body) => (isUtf8(content) ? 'utf8' : 'latin1');

export const textOf = (body: Body) => body.content.toString(encodingOf(body));

export function isBinary(body: Body): boolean {
  const isDeclaredText = /^(?:text|multipart)\//.test(body.type) || contextOf(body).syntax !== undefined;
  return body.isBinary || (!isDeclaredText && (body.content.includes(0) || !isUtf8(body.content)));
}

export function requestBodyOf({ requestBody: content, requestHeaders }: Exchange): Body | undefined {
  return content && { content, type: headerOf(requestHeaders, 'content-type') ?? '', isSent: true };
}

/** A browser runs a script whatever type its server gave it. */
export function responseBodyOf({ body: content, responseHeaders, type }: Exchange): Body | undefined {
  const declared = headerOf(responseHeaders, 'content-type') ?? '';
  return content && { content, type: type === 'script' && !/json|wasm/.test(declared) ? type : declared };
}

export function bodyOfMessage({ data, isBinary, isSent }: SocketMessage): Body {
  return { content: data, type: '', isBinary, isSent };
}

export function bodiesOf(exchange: Exchange): Body[] {
  const messages = exchange.socket?.messages.map(bodyOfMessage) ?? [];
  return [requestBodyOf(exchange), responseBodyOf(exchange), ...messages].filter((body) => body !== undefined);
}
