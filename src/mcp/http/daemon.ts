import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, ToolError, toFailure } from '../../core/errors.ts';
import { PACKAGE } from '../../core/package.ts';
import type { Host } from '../../session/host.ts';
import type { Registry } from '../../tools/registry.ts';
import { Gate } from './gate.ts';
import { type Address, localOrigin, refuseForeigners } from './hosts.ts';
import { Refusal, sendJson, sendRefusal } from './refusal.ts';
import { readPublicUrl } from './resource.ts';
import { Sessions } from './sessions.ts';

/** TCP probes find a client that vanished with its event stream open, whose session could otherwise never expire. */
const SOCKET_OPTIONS = { keepAlive: true, keepAliveInitialDelay: 60_000 };
/** Longer than clients keep an unused connection, so that none is closed under a request that is on its way. */
const KEEP_CONNECTION_MS = 120_000;

export interface DaemonOptions extends Address {
  /** In seconds. */
  idleTimeout: number;
}

function cannotListen({ host, port }: Address, error: unknown): ToolError {
  const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
  const cause = isTaken ? 'it is in use. Stop what has it, or give another --port' : messageOf(error);
  return new ToolError('blocked', `Cannot listen on port ${port} of ${host}: ${cause}.`);
}

function answerFailure(response: ServerResponse, error: unknown): void {
  const refusal = error instanceof Refusal ? error : new Refusal(500, toFailure(error).error);
  if (refusal.status >= 500) console.error(refusal.message);
  if (response.headersSent) response.destroy();
  else sendRefusal(response, refusal);
}

/** Serves Streamable HTTP until the process ends. It touches no browser until a tool needs one. */
export async function startDaemon(host: Host, registry: Registry, options: DaemonOptions) {
  const gate = await Gate.open(host.settings);
  const publicUrl = readPublicUrl(host.settings);
  const sessions = new Sessions(host, registry, options.idleTimeout * 1000);
  const health = { ok: true, name: PACKAGE.name, version: PACKAGE.version, pid: process.pid };
  const documents = new Map([['/health', health], ...(gate.resource?.metadata ?? [])]);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    refuseForeigners(request, options.host, publicUrl);
    const [path = ''] = (request.url ?? '').split('?');
    if (path === '/mcp' || path === '/mcp/') {
      return sessions.serve(request, response, await gate.identify(request.headers.authorization));
    }
    const document = documents.get(path);
    if (!document) throw new Refusal(404, 'Nothing is here. MCP is served at /mcp.');
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      throw new Refusal(405, 'Use GET.', { allow: 'GET, HEAD' });
    }
    sendJson(response, 200, document);
  }

  const server = createServer({ ...SOCKET_OPTIONS, keepAliveTimeout: KEEP_CONNECTION_MS }, (request, response) => {
    route(request, response).catch((error: unknown) => answerFailure(response, error));
  });
  await once(server.listen(options.port, options.host), 'listening').catch((error: unknown) => {
    throw cannotListen(options, error);
  });
  const { port } = server.address() as AddressInfo;
  return { url: `${localOrigin({ host: options.host, port })}/mcp`, closed: once(server, 'close') };
}
