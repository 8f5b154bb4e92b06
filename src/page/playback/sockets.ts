import { blobToBase64, fromBase64 } from '../base64.ts';

/** What a page does with a socket. Binary data is in base64. */
export type SocketRequest = { id: number } & (
  | { kind: 'open'; url: string }
  | { kind: 'send'; data: string; isBinary: boolean }
  | { kind: 'close' }
);

/** What the recording does with a socket. */
export type SocketEvent =
  | { kind: 'open'; protocol: string }
  | { kind: 'message'; data: string; isBinary: boolean }
  | { kind: 'close' }
  | { kind: 'fail' };

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const [NO_STATUS, ABNORMAL] = [1005, 1006];
const sockets = new Map<number, PlayedSocket>();
let lastId = 0;
let tell: (request: SocketRequest) => void;

class PlayedSocket extends EventTarget {
  readonly url: string;
  readonly bufferedAmount = 0;
  readonly extensions = '';
  readyState = STATES.CONNECTING;
  protocol = '';
  binaryType = 'blob';
  readonly #id = ++lastId;
  /** A Blob takes time to read, and messages must stay in order. */
  #sending = Promise.resolve();

  constructor(url: string | URL) {
    super();
    this.url = new URL(url, location.href).href.replace(/^http/, 'ws');
    for (const type of ['open', 'message', 'error', 'close']) {
      this.addEventListener(type, (event) => {
        const handler: unknown = Reflect.get(this, `on${type}`);
        if (typeof handler === 'function') handler.call(this, event);
      });
    }
    sockets.set(this.#id, this);
    tell({ id: this.#id, kind: 'open', url: this.url });
  }

  send(data: unknown): void {
    if (this.readyState === STATES.CONNECTING)
      throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
    if (this.readyState !== STATES.OPEN) return;
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const content = isBinary ? new Blob([data as BlobPart]) : String(data);
    this.#sending = this.#sending.then(async () => {
      const text = typeof content === 'string' ? content : await blobToBase64(content);
      tell({ id: this.#id, kind: 'send', data: text, isBinary });
    });
  }

  close(code = NO_STATUS, reason = ''): void {
    if (this.readyState >= STATES.CLOSING) return;
    this.readyState = STATES.CLOSING;
    tell({ id: this.#id, kind: 'close' });
    setTimeout(() => this.#end(code, reason));
  }

  #end(code: number, reason = ''): void {
    sockets.delete(this.#id);
    this.readyState = STATES.CLOSED;
    if (code === ABNORMAL) this.dispatchEvent(new Event('error'));
    this.dispatchEvent(new CloseEvent('close', { code, reason, wasClean: code !== ABNORMAL }));
  }

  #binary(base64: string): Blob | ArrayBuffer {
    const buffer = fromBase64(base64);
    return this.binaryType === 'blob' ? new Blob([buffer]) : buffer;
  }

  static deliver(id: number, event: SocketEvent): void {
    const socket = sockets.get(id);
    if (!socket || socket.readyState >= STATES.CLOSING) return;
    if (event.kind === 'open') {
      Object.assign(socket, { readyState: STATES.OPEN, protocol: event.protocol });
      socket.dispatchEvent(new Event('open'));
    } else if (event.kind === 'message') {
      const data = event.isBinary ? socket.#binary(event.data) : event.data;
      socket.dispatchEvent(new MessageEvent('message', { data, origin: new URL(socket.url).origin }));
    } else socket.#end(event.kind === 'fail' ? ABNORMAL : NO_STATUS);
  }
}

/** Replaces `WebSocket` with one that talks to the named DevTools binding. */
export function playSockets(binding: string): void {
  tell = (request) => Reflect.get(globalThis, binding)(JSON.stringify(request));
  const handlers = { onopen: null, onmessage: null, onerror: null, onclose: null };
  Object.assign(PlayedSocket.prototype, STATES, handlers);
  Reflect.set(globalThis, 'WebSocket', Object.assign(PlayedSocket, STATES));
  // A page may put a wrapper of its own in the place of `WebSocket`.
  Reflect.set(globalThis, Symbol.for(binding), PlayedSocket.deliver);
}
