// How the log, the traffic recorder and a replay read the protocol's requests.

import { excerpt } from '../../core/excerpt.ts';
import type { Header } from '../log.ts';
import type { Protocol } from './puppeteer.ts';

const MAX_HEADERS = 50;
const MAX_HEADER_CHARS = 500;

/** Without the pseudo-headers of HTTP/2, and with names in lower case. */
function entriesOf(headers: Protocol.Network.Headers): [name: string, value: string][] {
  const named = Object.entries(headers).filter(([name]) => !name.startsWith(':'));
  return named.map(([name, value]) => [name.toLowerCase(), value]);
}

export function boundedHeaders(headers: Protocol.Network.Headers): Record<string, string> {
  const entries = entriesOf(headers).slice(0, MAX_HEADERS);
  return Object.fromEntries(entries.map(([name, value]) => [name, excerpt(value, MAX_HEADER_CHARS)]));
}

/** The protocol joins the values of a repeated header with line breaks. */
export function headerList(headers: Protocol.Network.Headers): Header[] {
  return entriesOf(headers).flatMap(([name, values]) => values.split('\n').map((value) => ({ name, value })));
}

/** The browser asks for a site's icon by itself, so that request is not the page's. */
export function isFaviconRequest({ type, request }: Protocol.Network.RequestWillBeSentEvent): boolean {
  return type === 'Other' && request.url.endsWith('/favicon.ico');
}

export function corsErrorOf({ corsErrorStatus }: Protocol.Network.LoadingFailedEvent): string | undefined {
  return corsErrorStatus && `CORS: ${corsErrorStatus.corsError}`;
}
