import { STATUS_CODES } from 'node:http';
import type { Header } from '../log.ts';
import type { Protocol } from './puppeteer.ts';

export interface MadeResponse {
  status: number;
  headers: Header[];
  body: Buffer;
}

/** The arguments with which `Fetch.fulfillRequest` answers a paused request. */
export function fulfillment(requestId: string, response: MadeResponse): Protocol.Fetch.FulfillRequestRequest {
  return {
    requestId,
    responseCode: response.status,
    // Chromium knows no phrase for an unusual status, and refuses it without one.
    responsePhrase: STATUS_CODES[response.status] ?? 'Unknown',
    responseHeaders: response.headers,
    body: response.body.toString('base64'),
  };
}
