import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { Refusal } from './refusal.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
const HOST_HEADER = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d+)?$/;

export interface Address {
  host: string;
  port: number;
}

/** As a URL or a Host header spells it. */
function spell(host: string): string {
  return isIPv6(host) ? `[${host}]` : host.toLowerCase();
}

export function isLoopback(host: string): boolean {
  return LOOPBACK_NAMES.includes(spell(host));
}

/** Where a client on this machine finds a daemon that listens there. */
export function localOrigin({ host, port }: Address): string {
  const isEveryInterface = host === '0.0.0.0' || host === '::';
  return `http://${isEveryInterface ? '127.0.0.1' : spell(host)}:${port}`;
}

/**
 * A web page can reach loopback too: by a name of its own that resolves there, which Host gives away, or directly,
 * which Origin does. The port in Host is free, since a forwarded port differs from ours.
 */
export function refuseForeigners({ headers, socket }: IncomingMessage, boundHost: string, publicUrl?: URL): void {
  const host = headers.host?.toLowerCase() ?? '';
  const [, name] = HOST_HEADER.exec(host) ?? [];
  const arrivedAt = spell(socket.localAddress?.replace(/^::ffff:/, '') ?? boundHost);
  if (!name || ![...LOOPBACK_NAMES, spell(boundHost), arrivedAt, publicUrl?.hostname].includes(name)) {
    throw new Refusal(403, 'The Host header names another server. Behind a proxy, set ARC_MCP_PUBLIC_URL.');
  }
  const ownOrigin = name === publicUrl?.hostname && !isLoopback(name) ? publicUrl.origin : `http://${host}`;
  if (headers.origin !== undefined && ![ownOrigin, publicUrl?.origin].includes(headers.origin)) {
    throw new Refusal(403, 'The Origin header names another site. Web pages may not call this server.');
  }
}
