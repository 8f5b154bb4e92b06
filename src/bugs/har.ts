import { isUtf8 } from 'node:buffer';
import { z } from 'zod/v3';
import { PACKAGE } from '../core/package.ts';
import type { Exchange, Header, SocketMessage } from '../drivers/log.ts';

const MAX_REQUESTS = 25_000;

const headers = z.array(z.object({ name: z.string(), value: z.string() })).max(1_000);
const body = { text: z.string().optional(), encoding: z.literal('base64').optional() };

const [TEXT_OPCODE, BINARY_OPCODE] = [1, 2];

/** As Chrome writes it: the time is in epoch seconds, and binary data is in base64. */
const harMessage = z.object({
  type: z.enum(['send', 'receive']),
  time: z.number(),
  opcode: z.number(),
  data: z.string(),
});

/** The part of HAR 1.2 that is read back. Keys that start with an underscore are ours, as HAR allows. */
const harEntry = z.object({
  startedDateTime: z.string(),
  request: z.object({
    method: z.string(),
    url: z.string().url(),
    headers,
    postData: z.object({ text: body.text, _encoding: body.encoding }).optional(),
  }),
  response: z.object({
    status: z.number().int().min(0).max(999),
    statusText: z.string(),
    headers,
    content: z.object(body),
    _error: z.string().optional(),
  }),
  timings: z.object({ wait: z.number() }),
  _resourceType: z.string().default('other'),
  _webSocketMessages: z.array(harMessage).optional(),
  _webSocketClosed: z.number().optional(),
});
export const harSchema = z.object({ log: z.object({ entries: z.array(harEntry).max(MAX_REQUESTS) }) });

export function headerOf(list: Header[], wanted: string): string | undefined {
  return list.find(({ name }) => name.toLowerCase() === wanted)?.value;
}

export function cookieIn(text: string): Header {
  const [, name = '', value = ''] = /^(?:([^=;]*)=)?([^;]*)/.exec(text) ?? [];
  return { name: name.trim(), value: value.trim() };
}

function cookiesIn(list: Header[]): Header[] {
  return list.flatMap(({ name, value }) => {
    if (name === 'cookie') return value.split(';').map(cookieIn);
    return name === 'set-cookie' ? [cookieIn(value)] : [];
  });
}

function encoded(content: Buffer | undefined) {
  if (!content) return {};
  return isUtf8(content) ? { text: content.toString() } : { text: content.toString('base64'), encoding: 'base64' };
}

function toHarMessage({ isSent, time, isBinary, data }: SocketMessage): z.input<typeof harMessage> {
  return {
    type: isSent ? 'send' : 'receive',
    time: time / 1_000,
    opcode: isBinary ? BINARY_OPCODE : TEXT_OPCODE,
    data: data.toString(isBinary ? 'base64' : 'utf8'),
  };
}

function fromHarMessage({ type, time, opcode, data }: z.output<typeof harMessage>): SocketMessage {
  const isBinary = opcode === BINARY_OPCODE;
  return {
    isSent: type === 'send',
    time: time * 1_000,
    isBinary,
    data: Buffer.from(data, isBinary ? 'base64' : 'utf8'),
  };
}

function entryOf(exchange: Exchange) {
  const { requestHeaders, responseHeaders, requestBody, body: content, waitMs, socket } = exchange;
  const { text, encoding } = encoded(requestBody);
  const common = { httpVersion: exchange.protocol ?? '', headersSize: -1 };
  return {
    startedDateTime: new Date(exchange.time).toISOString(),
    time: waitMs,
    request: {
      method: exchange.method,
      url: exchange.url,
      ...common,
      cookies: cookiesIn(requestHeaders),
      headers: requestHeaders,
      queryString: [...new URL(exchange.url).searchParams].map(([name, value]) => ({ name, value })),
      postData: requestBody && { mimeType: headerOf(requestHeaders, 'content-type') ?? '', text, _encoding: encoding },
      bodySize: requestBody?.length ?? 0,
    },
    response: {
      status: exchange.status ?? 0,
      statusText: exchange.statusText ?? '',
      ...common,
      cookies: cookiesIn(responseHeaders),
      headers: responseHeaders,
      content: {
        size: content?.length ?? 0,
        mimeType: headerOf(responseHeaders, 'content-type') ?? '',
        ...encoded(content),
      },
      redirectURL: headerOf(responseHeaders, 'location') ?? '',
      bodySize: -1,
      _error: exchange.error,
    },
    cache: {},
    timings: { send: 0, wait: waitMs, receive: 0 },
    _resourceType: exchange.type,
    _webSocketMessages: socket?.messages.map(toHarMessage),
    _webSocketClosed: socket?.closedAt && socket.closedAt / 1_000,
  };
}

export function toHar(exchanges: Exchange[]) {
  const creator = { name: PACKAGE.name, version: PACKAGE.version };
  return { log: { version: '1.2', creator, entries: exchanges.map(entryOf) } };
}

const decoded = (text?: string, encoding?: 'base64') => (text === undefined ? undefined : Buffer.from(text, encoding));

function exchangeOf(entry: z.output<typeof harEntry>): Exchange {
  const { request, response, _webSocketMessages: messages, _webSocketClosed: closedAt } = entry;
  return {
    time: Date.parse(entry.startedDateTime),
    type: entry._resourceType,
    method: request.method,
    url: request.url,
    requestHeaders: request.headers,
    requestBody: decoded(request.postData?.text, request.postData?._encoding),
    status: response.status || undefined,
    statusText: response.statusText,
    responseHeaders: response.headers,
    body: decoded(response.content.text, response.content.encoding),
    waitMs: entry.timings.wait,
    error: response._error,
    socket: messages && { messages: messages.map(fromHarMessage), closedAt: closedAt && closedAt * 1_000 },
  };
}

export function fromHar({ log }: z.output<typeof harSchema>): Exchange[] {
  return log.entries.map(exchangeOf);
}
