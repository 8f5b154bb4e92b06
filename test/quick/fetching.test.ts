import assert from 'node:assert/strict';
import { test } from 'node:test';
import { networkFailureOf, readBody } from '../../src/core/fetching.ts';

test('a body is read whole up to the limit, and an endless one is given up', async () => {
  assert.equal(String(await readBody(new Response('12345'), 5)), '12345');
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(4)) });
  assert.equal((await readBody(new Response(endless), 10)).length, 12);
});

test('a host whose addresses all refuse is reported by the code, since Node gives no message', () => {
  const cause = Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' });
  assert.equal(networkFailureOf(new TypeError('fetch failed', { cause })).reason, 'ECONNREFUSED');
  assert.equal(networkFailureOf({ error: cause }).reason, 'ECONNREFUSED');
});
