import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, ToolError, toFailure } from '../../core/errors.ts';
import { PACKAGE } from '../../core/package.ts';
import { maskFailure } from '../../privacy/output.ts';
import type { Host } from '../../session/host.ts';
import type { Registry } from '../../tools/registry.ts';
import { createAuthenticator } from './authenticator.ts';
import { HttpError } from './errors.ts';
import { type Address, checkHostAndOrigin, localOrigin } from './hosts.ts';
import { readPublicUrl } from './protected-resource.ts';
import { createMcpHandler } from './sessions.ts';

/** TCP keep-alive detects a client that vanished with its event stream open, so its session can expire. */
const SOCKET_OPTIONS = { keepAlive: true, keepAliveInitialDelay: 60_000 };
/** Longer than clients keep an idle connection, so we never close one just as a request is sent on it. */
const KEEP_ALIVE_MS = 120_000;

export interface DaemonOptions extends Address {
  /** In seconds. */
  idleTimeout: number;
}

function cannotListen({ host, port }: Address, error: unknown): ToolError {
  const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
  const cause = isTaken ? 'it is in use. Stop the program that uses it, or give another --port' : messageOf(error);
  return new ToolError('blocked', `Cannot listen on port ${port} of ${host}: ${cause}.`);
}

function sendJson(response: ServerResponse, status: number, body: object, headers?: HttpError['headers']): void {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers });
  response.end(JSON.stringify(body));
}

/** Uses the same JSON-RPC body as the SDK's own errors, so a client has only one format to read. */
function sendError(response: ServerResponse, error: unknown): void {
  const { status, message, headers } =
    error instanceof HttpError ? error : new HttpError(500, maskFailure(toFailure(error).error));
  if (status >= 500) console.error(message);
  if (response.headersSent) response.destroy();
  else sendJson(response, status, { jsonrpc: '2.0', error: { code: -32000, message }, id: null }, headers);
}

/** Serves Streamable HTTP until the process ends. It touches no browser until a tool needs one. */
export async function startDaemon(host: Host, registry: Registry, options: DaemonOptions) {
  const authenticator = await createAuthenticator(host.settings);
  const publicUrl = readPublicUrl(host.settings);
  const handleMcp = createMcpHandler(host, registry, options.idleTimeout * 1000);
  const health = { ok: true, name: PACKAGE.name, version: PACKAGE.version, pid: process.pid };
  const documents = new Map<string, object>([['/health', health], ...(authenticator.resource?.metadata ?? [])]);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    checkHostAndOrigin(request, options.host, publicUrl);
    const [path = ''] = (request.url ?? '').split('?');
    if (path === '/mcp' || path === '/mcp/') {
      return handleMcp(request, response, await authenticator.identify(request.headers.authorization));
    }
    const document = documents.get(path);
    if (!document) throw new HttpError(404, 'Nothing is here. MCP is served at /mcp.');
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      throw new HttpError(405, 'Use GET.', { allow: 'GET, HEAD' });
    }
    sendJson(response, 200, document);
  }

  const server = createServer({ ...SOCKET_OPTIONS, keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    route(request, response).catch((error: unknown) => sendError(response, error));
  });
  await once(server.listen(options.port, options.host), 'listening').catch((error: unknown) => {
    throw cannotListen(options, error);
  });
  const { port } = server.address() as AddressInfo;
  return { url: `${localOrigin({ host: options.host, port })}/mcp`, closed: once(server, 'close') };
}
