const MAX_ENTRIES = 1_000;
/** Of a body or a message. It is more than is ever shown, so that a credential which a cut goes through is recognised. */
export const MAX_KEPT_CHARS = 12_000;

export const LEVELS = ['error', 'warning', 'info', 'log', 'debug'] as const;
export type Level = (typeof LEVELS)[number];

interface Entry {
  /** Epoch milliseconds. */
  time: number;
  /** The address or origin of the document that it came from, for the origin rules. */
  source: string;
}

export interface ConsoleEntry extends Entry {
  level: Level;
  text: string;
  count: number;
  stack?: string;
  url?: string;
  /** The browser wrote it about a failed request or a blocked resource, which a diagnosis lists apart. */
  isAboutRequest?: boolean;
}

export interface RequestEntry extends Entry {
  method?: string;
  url: string;
  type: string;
  status?: number;
  error?: string;
  durationMs?: number;
  requestHeaders?: Record<string, string>;
  responseHeaders?: Record<string, string>;
  /** The start of what was sent. */
  requestBody?: string;
  /** Asks the browser, which keeps a body only until the page navigates. */
  readResponse?(): Promise<Body>;
  /** Of a WebSocket or an event stream. */
  stream?: { messages: StreamMessage[]; dropped: number };
  fromWorker?: boolean;
  mocked?: boolean;
}

/** The start of a body's text, or why there is none. */
export type Body = { text: string } | { missing: string };

export interface StreamMessage {
  direction: 'sent' | 'received';
  data: string;
}

export type Header = { name: string; value: string };

/** One request and what came back, whole enough to be played again. */
export interface Exchange {
  /** Epoch milliseconds. */
  time: number;
  type: string;
  method: string;
  url: string;
  requestHeaders: Header[];
  requestBody?: Buffer;
  /** Unset while nothing has come back. */
  status?: number;
  statusText?: string;
  protocol?: string;
  responseHeaders: Header[];
  body?: Buffer;
  /** How long the server took to answer, or the request to fail. */
  waitMs: number;
  error?: string;
  /** Of a WebSocket. `closedAt` is in epoch milliseconds. */
  socket?: { messages: SocketMessage[]; closedAt?: number };
}

export interface SocketMessage {
  /** Epoch milliseconds. */
  time: number;
  /** By the page. */
  isSent: boolean;
  isBinary: boolean;
  data: Buffer;
}

export function hasFailed({ status = 0, error }: RequestEntry | Exchange): boolean {
  return status >= 400 || (error !== undefined && error !== 'net::ERR_ABORTED');
}

/** A document's own request is sent just about when its clock starts. */
const CLOCK_SLACK_MS = 5;

/** For `filter`: keeps the entries of the document whose clock started at this time. */
export function since(startedAt: number): (entry: Entry) => boolean {
  return ({ time }) => time >= startedAt - CLOCK_SLACK_MS;
}

export function isUncaught({ level, text }: Pick<ConsoleEntry, 'level' | 'text'>): boolean {
  return level === 'error' && /^Uncaught\b/.test(text);
}

/** The newest console messages and requests of one tab, across its navigations. */
export class TabLog {
  readonly id = crypto.randomUUID().slice(0, 8);
  readonly dropped = { messages: 0, requests: 0 };
  requests: RequestEntry[] = [];
  readonly #messages = new Map<string, ConsoleEntry>();

  get messages(): ConsoleEntry[] {
    return [...this.#messages.values()];
  }

  /** Repeats within one document are folded into the latest. */
  addMessage(entry: ConsoleEntry, documentKey: string): void {
    const key = `${documentKey} ${entry.level} ${entry.text} ${entry.url}`;
    const count = entry.count + (this.#messages.get(key)?.count ?? 0);
    this.#messages.delete(key);
    this.#messages.set(key, { ...entry, count });
    for (const [oldestKey, oldest] of this.#messages) {
      if (this.#messages.size <= MAX_ENTRIES) break;
      this.#messages.delete(oldestKey);
      this.dropped.messages += oldest.count;
    }
  }

  addRequest(entry: RequestEntry): void {
    if (this.requests.push(entry) <= MAX_ENTRIES) return;
    this.requests.shift();
    this.dropped.requests++;
  }

  clearMessages(): void {
    this.#messages.clear();
    this.dropped.messages = 0;
  }

  clearRequests(): void {
    this.requests = [];
    this.dropped.requests = 0;
  }
}
