import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';

/** A request that goes no further. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message);
  }
}

export function sendJson(response: ServerResponse, status: number, body: object, headers: OutgoingHttpHeaders = {}) {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers });
  response.end(JSON.stringify(body));
}

/** In the form of the SDK's own refusals, so that a client has one kind to read. */
export function sendRefusal(response: ServerResponse, { status, message, headers }: Refusal): void {
  sendJson(response, status, { jsonrpc: '2.0', error: { code: -32000, message }, id: null }, headers);
}
