import { setTimeout as sleep } from 'node:timers/promises';
import type { Deadline } from '../../core/deadline.ts';
import { ignore, ToolError } from '../../core/errors.ts';
import { source as storageBundle } from '../../generated/page-storage.ts';
import type { OriginStorage } from '../../page/bundles/storage.ts';
import { fulfillment, type MadeResponse } from './fulfillment.ts';
import type { Connection, Protocol } from './puppeteer.ts';
import type { DevToolsTab } from './tab.ts';

/** Request interception misses sockets and preconnects, so these flags stop every name and address from resolving. */
export const CLOSED_NETWORK_FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];
const BLANK_PATH = '/arc-control-storage';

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
    const body = Buffer.concat((request.postDataEntries ?? []).map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
    const answer = answerTo({ method: request.method, url: request.url, headers: request.headers, body });
    const refuse = () => connection.send('Fetch.failRequest', { requestId, errorReason: 'Failed' }).catch(ignore);
    if (answer) give(requestId, answer).catch(refuse);
  });
  await connection.send('Fetch.enable', { patterns: [{ urlPattern: 'http*' }] });
}

async function visit(tab: DevToolsTab, url: string, deadline: Deadline): Promise<void> {
  const { events } = tab;
  const activity = events.watch();
  await tab.navigate(url, deadline);
  const hasArrived = () => activity.hasCommitted && !events.state.isLoading;
  if (await deadline.until(hasArrived, () => events.next())) return;
  throw new ToolError('timed_out', `The starting storage could not be restored: ${url} did not load.`);
}

/** Fills a blank tab's storage by visiting an empty page on each origin. No server sees that request. */
export async function restoreStorage(tab: DevToolsTab, saved: OriginStorage[], deadline: Deadline): Promise<void> {
  if (saved.length === 0) return;
  const { session } = tab;
  const answerBlank = ({ requestId }: Protocol.Fetch.RequestPausedEvent) => {
    const headers = [{ name: 'content-type', value: 'text/html' }];
    const body = Buffer.from('<link rel="icon" href="data:,">');
    session.send('Fetch.fulfillRequest', fulfillment(requestId, { status: 200, headers, body })).catch(ignore);
  };
  session.on('Fetch.requestPaused', answerBlank);
  await session.send('Fetch.enable', { patterns: [{ urlPattern: `*${BLANK_PATH}` }] });
  for (const storage of saved) {
    await visit(tab, storage.origin + BLANK_PATH, deadline);
    await session.send('Runtime.evaluate', {
      expression: `${storageBundle};bundle.restore(${JSON.stringify(storage)})`,
    });
  }
  await visit(tab, 'about:blank', deadline);
  await session.send('Page.resetNavigationHistory');
  await session.send('Fetch.disable');
  session.off('Fetch.requestPaused', answerBlank);
}
