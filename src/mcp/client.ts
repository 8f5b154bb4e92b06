import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type RequestId, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';

/** This protocol version added resource links and removed JSON-RPC batches. */
const RESOURCE_LINKS_SINCE = '2025-06-18';

export type ClientTransport = Transport & { closeSSEStream?(requestId: RequestId): void };

export interface Client {
  supportsResourceLinks: boolean;
}

/** Reads the messages that the SDK's server does not pass on. Call it before the server connects. */
export function watchClient(transport: ClientTransport): Client {
  const client = { supportsResourceLinks: true };
  transport.onmessage = (message) => {
    if (!('method' in message)) return;
    if (message.method === 'initialize') {
      const version = String(message.params?.protocolVersion);
      client.supportsResourceLinks = version >= RESOURCE_LINKS_SINCE || !SUPPORTED_PROTOCOL_VERSIONS.includes(version);
    }
    // A cancelled request gets no reply, so its stream would stay open. We leave it open for an older client, whose
    // stream may still carry the replies to other requests of a batch.
    if (message.method === 'notifications/cancelled' && client.supportsResourceLinks) {
      transport.closeSSEStream?.(message.params?.requestId as RequestId);
    }
  };
  return client;
}
