import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/errors.ts';
import { postDataOf } from './bodies.ts';
import { fulfillment, type MadeResponse } from './fulfillment.ts';
import type { Connection, Protocol } from './puppeteer.ts';

/** Request interception misses sockets and preconnects, so these flags stop every name and address from resolving. */
export const CLOSED_NETWORK_FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];

export interface AskedRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: Buffer;
}

export type Answer = { delayMs: number } & (MadeResponse | { error: Protocol.Network.ErrorReason });

/**
 * Answers every request of a browser of our own: of all its tabs, frames and workers. A request that gets no answer
 * stays open for good.
 */
export async function answerRequests(connection: Connection, answerTo: (request: AskedRequest) => Answer | undefined) {
  const give = async (requestId: string, answer: Answer) => {
    await sleep(answer.delayMs, undefined, { ref: false });
    if ('error' in answer) return connection.send('Fetch.failRequest', { requestId, errorReason: answer.error });
    return connection.send('Fetch.fulfillRequest', fulfillment(requestId, answer));
  };
  connection.on('Fetch.requestPaused', ({ requestId, request }: Protocol.Fetch.RequestPausedEvent) => {
    const body = postDataOf(request) ?? Buffer.alloc(0);
    const answer = answerTo({ method: request.method, url: request.url, headers: request.headers, body });
    const refuse = () => connection.send('Fetch.failRequest', { requestId, errorReason: 'Failed' }).catch(ignore);
    if (answer) give(requestId, answer).catch(refuse);
  });
  await connection.send('Fetch.enable', { patterns: [{ urlPattern: 'http*' }] });
}
