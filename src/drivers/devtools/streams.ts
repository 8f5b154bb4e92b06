import { excerpt } from '../../core/excerpt.ts';
import type { RequestEntry, StreamMessage, TabLog } from '../log.ts';
import { startOf, textOfBase64 } from './bodies.ts';
import type { Protocol, Session } from './puppeteer.ts';
import { boundedHeaders } from './requests.ts';

const MAX_MESSAGES = 500;
const TEXT_OPCODE = 1;

/** Writes a tab's WebSockets to its log, and keeps the newest messages of those and of its event streams. */
export class Streams {
  /** For each message that is kept, its stream. Oldest first. */
  readonly #holders: NonNullable<RequestEntry['stream']>[] = [];

  constructor(private readonly log: TabLog) {}

  addMessage(entry: RequestEntry | undefined, message: StreamMessage): void {
    if (!entry) return;
    entry.stream ??= { messages: [], dropped: 0 };
    entry.stream.messages.push(message);
    const oldest = this.#holders.push(entry.stream) > MAX_MESSAGES ? this.#holders.shift() : undefined;
    if (!oldest) return;
    oldest.messages.shift();
    oldest.dropped++;
  }

  /** A socket is listed by its handshake. `onUnknown` is called for a message on one that is older than the session. */
  listenTo(session: Session, about: () => Pick<RequestEntry, 'source' | 'fromWorker'>, onUnknown: () => void): void {
    const sockets = new Map<string, RequestEntry>();
    const settle = (id: string, outcome: Partial<RequestEntry>) => {
      const entry = sockets.get(id);
      if (entry) Object.assign(entry, outcome, { durationMs: entry.durationMs ?? Date.now() - entry.time });
    };
    const noteFrame = (id: string, direction: StreamMessage['direction'], frame: Protocol.Network.WebSocketFrame) => {
      const data = frame.opcode === TEXT_OPCODE ? startOf(frame.payloadData) : textOfBase64(frame.payloadData);
      if (sockets.has(id)) this.addMessage(sockets.get(id), { direction, data });
      else onUnknown();
    };
    session.on('Network.webSocketCreated', ({ requestId, url }) => {
      const entry = { method: 'GET', url: excerpt(url, 2_000), type: 'websocket', time: Date.now(), ...about() };
      sockets.set(requestId, entry);
      this.log.addRequest(entry);
    });
    session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) => {
      settle(requestId, { status: response.status, responseHeaders: boundedHeaders(response.headers) });
    });
    session.on('Network.webSocketFrameSent', ({ requestId, response }) => noteFrame(requestId, 'sent', response));
    session.on('Network.webSocketFrameReceived', ({ requestId, response }) =>
      noteFrame(requestId, 'received', response),
    );
    session.on('Network.webSocketFrameError', ({ requestId, errorMessage }) => {
      const status = Number(/response code: (\d{3})/.exec(errorMessage)?.[1]) || sockets.get(requestId)?.status;
      settle(requestId, { status, error: excerpt(errorMessage, 200) || 'The connection failed' });
    });
    session.on('Network.webSocketClosed', ({ requestId }) => {
      settle(requestId, {});
      sockets.delete(requestId);
    });
  }
}
