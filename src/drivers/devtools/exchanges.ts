import { ignore } from '../../core/errors.ts';
import type { Exchange } from '../log.ts';
import { decode, getResponseBody, postDataOf } from './bodies.ts';
import type { Protocol, Session } from './puppeteer.ts';
import { corsErrorOf, headerList, isFaviconRequest } from './requests.ts';

export const MAX_BODY_BYTES = 8_000_000;
const MAX_TOTAL_BODY_BYTES = 32_000_000;
const MAX_EXCHANGES = 3_000;
const MAX_SOCKET_MESSAGES = 20_000;
const BINARY_OPCODE = 2;
/** Leaves time for the requests that were recorded last to be answered. */
const MAX_REQUESTS_SINCE_FULL = 1_000;
/** Of addresses and headers. One address can have two million characters. */
const MAX_TOTAL_HEAD_CHARS = 16_000_000;

/** One request id. A redirect adds a hop, and the raw headers of each hop come in events of their own, in order. */
interface RedirectChain {
  hops: Exchange[];
  rawRequests: Protocol.Network.Headers[];
  rawResponses: Protocol.Network.Headers[];
  startedAt: number;
}

function setResponse(exchange: Exchange, { status, statusText, protocol, headers, timing }: Protocol.Network.Response) {
  const waitMs = timing ? Math.max(0, Math.round(timing.receiveHeadersEnd - timing.sendEnd)) : 0;
  Object.assign(exchange, { status, statusText, protocol, responseHeaders: headerList(headers), waitMs });
}

function withRawHeaders({ hops, rawRequests, rawResponses }: RedirectChain): Exchange[] {
  return hops.map((hop, index) => {
    const cookies = headerList(rawResponses[index] ?? {}).filter(({ name }) => name === 'set-cookie');
    const sent = rawRequests[index];
    return {
      ...hop,
      requestHeaders: sent ? headerList(sent) : hop.requestHeaders,
      responseHeaders: [...hop.responseHeaders.filter(({ name }) => name !== 'set-cookie'), ...cookies],
    };
  });
}

/** A tab's requests and responses with their bodies. When it is full it drops new ones, as a replay needs the first. */
export class Exchanges {
  bytes = 0;
  isFull = false;
  hasLostMessages = false;
  #messageCount = 0;
  #headChars = 0;
  readonly #chains = new Map<string, RedirectChain>();
  /** For each response whose body has not been read yet, the function that reads it. */
  readonly #unread = new Map<string, () => Promise<void>>();

  async all(): Promise<Exchange[]> {
    await Promise.all([...this.#unread.values()].map((read) => read()));
    return [...this.#chains.values()].flatMap(withRawHeaders).sort((a, b) => a.time - b.time);
  }

  #chain(id: string): RedirectChain | undefined {
    if (this.#chains.has(id)) return this.#chains.get(id);
    if (this.#chains.size >= MAX_EXCHANGES || this.#headChars > MAX_TOTAL_HEAD_CHARS) this.isFull = true;
    else this.#chains.set(id, { hops: [], rawRequests: [], rawResponses: [], startedAt: 0 });
    return this.#chains.get(id);
  }

  #latest(id: string): Exchange | undefined {
    return this.#chains.get(id)?.hops.at(-1);
  }

  #ifRoomFor(body: Buffer): Buffer | undefined {
    if (body.length > MAX_BODY_BYTES || this.bytes + body.length > MAX_TOTAL_BODY_BYTES) return undefined;
    this.bytes += body.length;
    return body;
  }

  #keepBody(exchange: Exchange, content: string, isBase64: boolean): void {
    this.bytes -= exchange.body?.length ?? 0;
    exchange.body = this.#ifRoomFor(decode(content, isBase64));
  }

  #begin(session: Session, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request, redirectResponse } = event;
    const previous = this.#latest(requestId);
    if (previous && redirectResponse) setResponse(Object.assign(previous, { body: Buffer.alloc(0) }), redirectResponse);
    const chain = isFaviconRequest(event) || !/^https?:/.test(request.url) ? undefined : this.#chain(requestId);
    if (!chain) return;
    const postData = postDataOf(request);
    const exchange: Exchange = {
      time: event.wallTime * 1_000,
      type: (event.type ?? 'Other').toLowerCase(),
      method: request.method,
      url: request.url,
      requestHeaders: headerList(request.headers),
      requestBody: postData && this.#ifRoomFor(postData),
      responseHeaders: [],
      waitMs: 0,
    };
    chain.hops.push(exchange);
    this.#headChars += request.url.length + JSON.stringify(request.headers).length;
    chain.startedAt = event.timestamp;
    if (!request.hasPostData || exchange.requestBody?.length) return;
    session.send('Network.getRequestPostData', { requestId }).then(({ postData, base64Encoded }) => {
      exchange.requestBody = this.#ifRoomFor(decode(postData, base64Encoded));
    }, ignore);
  }

  #fail(event: Protocol.Network.LoadingFailedEvent): void {
    const { requestId, errorText, timestamp } = event;
    const exchange = this.#latest(requestId);
    if (!exchange || (exchange.status !== undefined && errorText === 'net::ERR_ABORTED')) return;
    exchange.error = corsErrorOf(event) ?? (errorText || 'blocked');
    exchange.waitMs = Math.round((timestamp - (this.#chains.get(requestId)?.startedAt ?? timestamp)) * 1_000);
  }

  /** `owner` is the tab's own session, which keeps the bodies of a frame or a worker that has gone. */
  listenTo(session: Session, owner: Session): void {
    let requestsSinceFull = 0;
    session.on('Network.requestWillBeSent', (event) => {
      this.#begin(session, event);
      if (!this.isFull || ++requestsSinceFull !== MAX_REQUESTS_SINCE_FULL) return;
      // The page's process keeps a record of each request for as long as this session listens.
      this.all()
        .then(() => session.send('Network.disable'))
        .catch(ignore);
    });
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      this.#chain(requestId)?.rawRequests.push(headers);
    });
    session.on('Network.responseReceivedExtraInfo', ({ requestId, headers }) => {
      this.#chain(requestId)?.rawResponses.push(headers);
    });
    session.on('Network.responseReceived', ({ requestId, response, type }) => {
      const exchange = this.#latest(requestId);
      if (!exchange) return;
      setResponse(exchange, response);
      this.#headChars += JSON.stringify(response.headers).length;
      if (type === 'Preflight' || type === 'EventSource' || response.status === 204) exchange.body = Buffer.alloc(0);
      else this.#unread.set(requestId, () => this.#read(requestId, exchange, [session, owner]));
    });
    session.on('Network.eventSourceMessageReceived', ({ requestId, eventName, eventId, data }) => {
      const exchange = this.#latest(requestId);
      const message = `event: ${eventName}\nid: ${eventId}\n${data.replace(/^/gm, 'data: ')}\n\n`;
      if (exchange?.body) this.#keepBody(exchange, exchange.body + message, false);
    });
    session.on('Network.loadingFinished', ({ requestId }) => void this.#unread.get(requestId)?.());
    session.on('Network.loadingFailed', (event) => {
      this.#fail(event);
      this.#unread.get(event.requestId)?.();
    });
    this.#listenToSockets(session);
  }

  #addMessage({ requestId, response, timestamp }: Protocol.Network.WebSocketFrameSentEvent, isSent: boolean): void {
    const messages = this.#latest(requestId)?.socket?.messages;
    if (!messages) return;
    const isBinary = response.opcode === BINARY_OPCODE;
    const hasRoom = !this.hasLostMessages && ++this.#messageCount <= MAX_SOCKET_MESSAGES;
    const data = hasRoom && this.#ifRoomFor(decode(response.payloadData, isBinary));
    if (data) messages.push({ time: this.#wallTime(requestId, timestamp), isSent, isBinary, data });
    else this.hasLostMessages = true;
  }

  #wallTime(requestId: string, timestamp: number): number {
    const { hops, startedAt } = this.#chains.get(requestId) ?? {};
    const first = hops?.[0];
    return first && startedAt ? first.time + (timestamp - startedAt) * 1_000 : Date.now();
  }

  #listenToSockets(session: Session): void {
    session.on('Network.webSocketCreated', ({ requestId, url }) => {
      const request = { time: Date.now(), type: 'websocket', method: 'GET', url, requestHeaders: [] };
      this.#chain(requestId)?.hops.push({ ...request, responseHeaders: [], waitMs: 0, socket: { messages: [] } });
      this.#headChars += url.length;
    });
    session.on('Network.webSocketWillSendHandshakeRequest', ({ requestId, request, timestamp, wallTime }) => {
      const [chain, exchange] = [this.#chains.get(requestId), this.#latest(requestId)];
      if (!chain || !exchange) return;
      chain.startedAt = timestamp;
      Object.assign(exchange, { time: wallTime * 1_000, requestHeaders: headerList(request.headers) });
    });
    session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response, timestamp }) => {
      const exchange = this.#latest(requestId);
      if (!exchange) return;
      const { status, statusText, headers } = response;
      const waitMs = Math.round(this.#wallTime(requestId, timestamp) - exchange.time);
      Object.assign(exchange, {
        status,
        statusText,
        responseHeaders: headerList(headers),
        body: Buffer.alloc(0),
        waitMs,
      });
    });
    session.on('Network.webSocketFrameSent', (event) => this.#addMessage(event, true));
    session.on('Network.webSocketFrameReceived', (event) => this.#addMessage(event, false));
    session.on('Network.webSocketClosed', ({ requestId, timestamp }) => {
      const socket = this.#latest(requestId)?.socket;
      if (socket) socket.closedAt = this.#wallTime(requestId, timestamp);
    });
  }

  async #read(requestId: string, exchange: Exchange, sessions: Session[]): Promise<void> {
    for (const session of new Set(sessions)) {
      const found = await getResponseBody(session, requestId);
      if (!found) continue;
      this.#keepBody(exchange, found.body, found.base64Encoded);
      this.#unread.delete(requestId);
      return;
    }
  }

  /** Adds what a page had loaded before the recording began, as far as the browser still has it. */
  async backfill(session: Session, time: number): Promise<void> {
    const { frame, resources } = (await session.send('Page.getResourceTree')).frameTree;
    const recorded = new Set([...this.#chains.values()].flatMap(({ hops }) => hops.map(({ url }) => url)));
    const document = { url: frame.url, type: 'Document', mimeType: frame.mimeType };
    for (const { url, type, mimeType } of [document, ...resources].filter(({ url }) => /^https?:/.test(url))) {
      if (recorded.has(url)) continue;
      const found = await session.send('Page.getResourceContent', { frameId: frame.id, url }).catch(ignore);
      if (!found) continue;
      const responseHeaders = [
        { name: 'content-type', value: found.base64Encoded ? mimeType : `${mimeType}; charset=utf-8` },
      ];
      const request = { time, type: type.toLowerCase(), method: 'GET', url, requestHeaders: [] };
      const exchange = { ...request, status: 200, responseHeaders, waitMs: 0 };
      this.#keepBody(exchange, found.content, found.base64Encoded);
      this.#chain(`earlier ${url}`)?.hops.push(exchange);
    }
  }
}
