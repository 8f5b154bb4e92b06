import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { HttpError } from './errors.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
const HOST_HEADER = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d+)?$/;

export interface Address {
  host: string;
  port: number;
}

/** Formats a host as URLs and Host headers do. */
function asUrlHost(host: string): string {
  return isIPv6(host) ? `[${host}]` : host.toLowerCase();
}

export function isLoopback(host: string): boolean {
  return LOOPBACK_NAMES.includes(asUrlHost(host));
}

/** The origin at which a client on this machine reaches the daemon. */
export function localOrigin({ host, port }: Address): string {
  const isEveryInterface = host === '0.0.0.0' || host === '::';
  return `http://${isEveryInterface ? '127.0.0.1' : asUrlHost(host)}:${port}`;
}

/**
 * Keeps web pages out, since they can reach loopback too. The Host header reveals DNS rebinding, and the Origin header
 * reveals a direct request. Any port is accepted in Host, because a forwarded port differs from ours.
 */
export function checkHostAndOrigin({ headers, socket }: IncomingMessage, boundHost: string, publicUrl?: URL): void {
  const host = headers.host?.toLowerCase() ?? '';
  const [, name] = HOST_HEADER.exec(host) ?? [];
  const localAddress = asUrlHost(socket.localAddress?.replace(/^::ffff:/, '') ?? boundHost);
  if (!name || ![...LOOPBACK_NAMES, asUrlHost(boundHost), localAddress, publicUrl?.hostname].includes(name)) {
    throw new HttpError(403, 'The Host header names another server. Behind a proxy, set ARC_MCP_PUBLIC_URL.');
  }
  const ownOrigin = name === publicUrl?.hostname && !isLoopback(name) ? publicUrl.origin : `http://${host}`;
  if (headers.origin !== undefined && ![ownOrigin, publicUrl?.origin].includes(headers.origin)) {
    throw new HttpError(403, 'The Origin header names another site. Web pages may not call this server.');
  }
}
