import { setTimeout as sleep } from 'node:timers/promises';
import { tryParseJson } from '../../../core/text.ts';
import type { MockFinder } from '../../overrides.ts';
import { fulfillment } from '../fulfillment.ts';
import { MOCK_HEADER } from '../network.ts';
import type { Protocol, Session } from '../puppeteer.ts';

const TYPES_BY_USE: Partial<Record<Protocol.Network.ResourceType, string>> = {
  Document: 'text/html',
  Script: 'text/javascript',
  Stylesheet: 'text/css',
  EventSource: 'text/event-stream',
};

function contentTypeOf(body: string, use: Protocol.Network.ResourceType): string {
  const byContent = tryParseJson(body) === undefined ? 'text/plain' : 'application/json';
  return `${TYPES_BY_USE[use] ?? byContent}; charset=utf-8`;
}

/** A mock stands in for a server that the page may read, so it allows whatever the request asks for. */
function corsHeadersFor(asked: Headers): Record<string, string | null> {
  return {
    'access-control-allow-origin': asked.get('origin'),
    'access-control-allow-credentials': asked.has('origin') ? 'true' : null,
    'access-control-allow-methods': asked.get('access-control-request-method'),
    'access-control-allow-headers': asked.get('access-control-request-headers'),
    'access-control-max-age': asked.has('origin') ? '0' : null,
  };
}

export async function answerPaused(session: Session, paused: Protocol.Fetch.RequestPausedEvent, find?: MockFinder) {
  const { requestId, request, resourceType } = paused;
  const asked = new Headers(
    Object.entries(request.headers).filter(([name]) => /^(?:origin|access-control)/i.test(name)),
  );
  const fulfil = (status: number, body = '') => {
    const byName = {
      'content-type': contentTypeOf(body, resourceType),
      'cache-control': 'no-store',
      [MOCK_HEADER]: '1',
      ...corsHeadersFor(asked),
    };
    const headers = Object.entries(byName).flatMap(([name, value]) => (value ? [{ name, value }] : []));
    return session.send('Fetch.fulfillRequest', fulfillment(requestId, { status, headers, body: Buffer.from(body) }));
  };
  const letThrough = () => session.send('Fetch.continueRequest', { requestId });

  const preflightOf = request.method === 'OPTIONS' ? asked.get('access-control-request-method') : null;
  const mock = find?.(request.url, preflightOf ?? request.method);
  if (!mock) return letThrough();
  if (preflightOf) return mock.status || mock.abort ? fulfil(204) : letThrough();
  mock.hits++;
  await sleep(mock.delayMs, undefined, { ref: false });
  if (mock.abort) return session.send('Fetch.failRequest', { requestId, errorReason: 'Failed' });
  return mock.status ? fulfil(mock.status, mock.body) : letThrough();
}
