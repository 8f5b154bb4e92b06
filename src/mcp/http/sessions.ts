import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import { SessionStore, type StoredSession } from '../../session/store.ts';
import type { Registry } from '../../tools/registry.ts';
import { createServer } from '../server.ts';
import { HttpError } from './errors.ts';

const MAX_SESSIONS = 200;

interface HttpSession extends StoredSession {
  principal: string;
  transport: StreamableHTTPServerTransport;
}

/** Returns the handler of `/mcp`, which passes each request to the session that its `Mcp-Session-Id` names. */
export function createMcpHandler(host: Host, registry: Registry, idleMs: number) {
  const store = new SessionStore<HttpSession>({ maxSessions: MAX_SESSIONS, idleMs });

  /** A session with a call in progress or an open event stream is not idle. */
  function holdWhileOpen(id: string, response: ServerResponse): void {
    if (!response.closed) response.once('close', store.hold(id));
  }

  function findTransport(id: string, principal: string, response: ServerResponse) {
    const found = store.get(id);
    if (found?.principal !== principal) {
      throw new HttpError(404, 'Session not found: it has ended or expired. Send initialize to start another.');
    }
    holdWhileOpen(id, response);
    return found.transport;
  }

  /** The session is stored only if the request turns out to be `initialize`. The transport refuses any other. */
  async function createTransport(principal: string, response: ServerResponse) {
    if (store.isFull) {
      throw new HttpError(
        503,
        `All ${MAX_SESSIONS} sessions are in use. Close a client, or wait for a session to expire.`,
        { 'retry-after': '30' },
      );
    }
    const id = randomUUID();
    const session = new Session(host);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessioninitialized() {
        store.add(id, { session, principal, transport, disconnect: () => transport.close() });
        holdWhileOpen(id, response);
      },
      // The answer to DELETE waits for this, so that the client's next session finds the tabs stale.
      onsessionclosed: () => store.end(id),
    });
    const server = createServer(registry, session, transport);
    server.onclose = () => store.end(id);
    await server.connect(transport);
    return transport;
  }

  return async (request: IncomingMessage, response: ServerResponse, principal: string): Promise<void> => {
    // The client may have left while its token was checked.
    if (response.closed) return;
    const id = request.headers['mcp-session-id'];
    const transport =
      id === undefined ? await createTransport(principal, response) : findTransport(String(id), principal, response);
    await transport.handleRequest(request, response);
  };
}
