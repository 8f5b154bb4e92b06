import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import type { Registry } from '../../tools/registry.ts';
import { createServer } from '../server.ts';
import { HttpError } from './responses.ts';

const MAX_SESSIONS = 200;

interface Entry {
  principal: string;
  transport: StreamableHTTPServerTransport;
  /** Calls in progress and event streams: a client that is still connected is not idle. */
  openRequests: number;
  expiry?: NodeJS.Timeout;
}

/** The daemon's MCP sessions, each with a server and tabs of its own. */
export class Sessions {
  /** Least recently used first. */
  readonly #byId = new Map<string, Entry>();

  constructor(
    private readonly host: Host,
    private readonly registry: Registry,
    private readonly idleMs: number,
  ) {}

  async serve(request: IncomingMessage, response: ServerResponse, principal: string): Promise<void> {
    const id = request.headers['mcp-session-id'];
    const entry = id === undefined ? await this.#prepare(principal) : this.#find(String(id), principal);
    // The client may have left while its token was checked, and then no `close` is to come.
    if (response.closed) return;
    clearTimeout(entry.expiry);
    entry.openRequests++;
    response.once('close', () => this.#release(entry));
    await entry.transport.handleRequest(request, response);
  }

  #find(id: string, principal: string): Entry {
    const entry = this.#byId.get(id);
    if (entry?.principal === principal) return entry;
    throw new HttpError(404, 'Session not found: it has ended or expired. Send initialize to start another.');
  }

  /** It becomes a session only if the request turns out to be `initialize`; the transport refuses any other. */
  async #prepare(principal: string): Promise<Entry> {
    if (this.#byId.size >= MAX_SESSIONS && !this.#longestIdle()) {
      throw new HttpError(503, `All ${MAX_SESSIONS} sessions are in use. End one first.`, { 'retry-after': '30' });
    }
    const session = new Session(this.host);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => this.#admit(id, entry),
      // The answer to DELETE waits for this, so that the client's next session finds the tabs stale.
      onsessionclosed: () => session.end(),
    });
    const entry: Entry = { principal, transport, openRequests: 0 };
    const server = createServer(this.registry, session, transport);
    server.onclose = () => {
      clearTimeout(entry.expiry);
      this.#byId.delete(transport.sessionId ?? '');
      session.end();
    };
    await server.connect(transport);
    return entry;
  }

  /** Many clients never end a session, so at the limit an idle one makes way. */
  async #admit(id: string, entry: Entry): Promise<void> {
    if (this.#byId.size >= MAX_SESSIONS) await this.#longestIdle()?.transport.close();
    this.#byId.set(id, entry);
    this.#expireIfIdle(entry);
  }

  #longestIdle(): Entry | undefined {
    return [...this.#byId.values()].find((entry) => entry.openRequests === 0);
  }

  #release(entry: Entry): void {
    entry.openRequests--;
    const id = entry.transport.sessionId ?? '';
    if (!this.#byId.delete(id)) return;
    this.#byId.set(id, entry);
    this.#expireIfIdle(entry);
  }

  #expireIfIdle(entry: Entry): void {
    if (entry.openRequests === 0) entry.expiry = setTimeout(() => entry.transport.close(), this.idleMs).unref();
  }
}
