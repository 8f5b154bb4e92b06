import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type RequestId, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';

/** It added resource links, and took JSON-RPC batches away. */
const LINKS_SINCE = '2025-06-18';

export type ClientTransport = Transport & { closeSSEStream?(requestId: RequestId): void };

export interface Client {
  takesLinks: boolean;
}

/** Listens for what the SDK's server does not pass on. It must be called before that connects. */
export function watchClient(transport: ClientTransport): Client {
  const client = { takesLinks: true };
  transport.onmessage = (message) => {
    if (!('method' in message)) return;
    if (message.method === 'initialize') {
      const version = String(message.params?.protocolVersion);
      client.takesLinks = version >= LINKS_SINCE || !SUPPORTED_PROTOCOL_VERSIONS.includes(version);
    }
    // A cancelled request gets no reply, so its stream would stay open. An older client's may owe other replies too.
    if (message.method === 'notifications/cancelled' && client.takesLinks) {
      transport.closeSSEStream?.(message.params?.requestId as RequestId);
    }
  };
  return client;
}
