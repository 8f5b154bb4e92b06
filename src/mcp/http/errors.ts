import type { OutgoingHttpHeaders } from 'node:http';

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
