import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';

/** Thrown to answer a request with an HTTP error status. */
export class HttpError extends Error {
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

/** Uses the same JSON-RPC body as the SDK's own errors, so a client has only one format to read. */
export function sendError(response: ServerResponse, { status, message, headers }: HttpError): void {
  sendJson(response, status, { jsonrpc: '2.0', error: { code: -32000, message }, id: null }, headers);
}
