import assert from 'node:assert/strict';
import { it } from 'node:test';
import { differencesBetween } from '../../../src/bugs/verdict.ts';

const request = (path, status, type = 'fetch') => ({ method: 'GET', url: `http://shop.test${path}`, type, status });

function seen({ expected = 'Thank you', actual = 'Sorry', failure = {}, ...rest } = {}) {
  const texts = { expected: { text: expected }, actual: { text: actual } };
  return {
    step: { tool: 'expect', args: { text: expected } },
    failure: { failedIndex: 1, code: 'expectation_failed', error: 'Ours', cause: {}, ...texts, ...failure },
    url: 'http://shop.test/orders/17?from=mail',
    outline: 'heading Shop',
    exceptions: [],
    failedRequests: [],
    base: 'http://shop.test',
    ...rest,
  };
}

const whatDiffers = (recorded, now) => differencesBetween(seen(recorded), seen(now)).map(({ what }) => what);

it('finds the same cause through other words of ours, ids, times, masks and another base URL', () => {
  const total = { expected: 'Total: 30' };
  for (const [recorded, now] of [
    [{}, { failure: { error: 'Reworded', actual: { text: 'Sorry', note: 'Also ours' } } }],
    [{ actual: 'Order 48213 was refused' }, { actual: 'Order 7 was refused' }],
    [
      { ...total, actual: 'Total: 0 at 9:59:58 PM, 2026-12-31' },
      { ...total, actual: 'Total: 0 at 10:00:03 PM, 2027-01-01' },
    ],
    [
      { ...total, actual: 'Cart 3fa9c01b77: 0, 2 minutes ago' },
      { ...total, actual: 'Cart 99e0d1c2aa: 0, an hour ago' },
    ],
    [{ actual: 'Key Masked_Value_004 is wrong' }, { actual: 'Key sk-live is wrong' }],
    [{ exceptions: ['Uncaught Error: no item 5'] }, { exceptions: ['Uncaught Error: no item 81'] }],
    [
      { outline: 'Your cart\nGreen tea\nalert Order 7 failed' },
      { outline: 'Your cart\nCoffee\nalert Order 81 failed' },
    ],
    [{ url: 'http://shop.test/#/orders/17?t=a' }, { url: 'http://shop.test/#/orders/18?t=b' }],
    [{}, { failedRequests: [request('/logo.png', 404, 'image')] }],
    [
      { failedRequests: [request('/api/orders/17?t=1', 500)] },
      {
        base: 'http://shop.test/next',
        url: 'http://shop.test/next/orders/18',
        failedRequests: [request('/next/api/orders/18', 500)],
      },
    ],
    [{ failure: { expected: undefined, actual: undefined } }, { actual: 'Anything' }],
  ]) {
    assert.deepEqual(whatDiffers(recorded, now), [], JSON.stringify(now));
  }
});

it('names each observation that differs', () => {
  const [disabled, covered] = ['disabled', 'covered'].map((code) => ({
    failure: { code: 'not_actionable', cause: { code } },
  }));
  for (const [recorded, now, what] of [
    [{}, { failure: { failedIndex: 0 } }, 'step'],
    [{}, { failure: { code: 'timed_out' } }, 'code'],
    [disabled, covered, 'cause'],
    [{}, { actual: 'Out of stock' }, 'actual'],
    [{}, { actual: '' }, 'actual'],
    [{ expected: 'Total: 30', actual: 'Total: 0' }, { expected: 'Total: 30', actual: 'Total: 25' }, 'actual'],
    [{ failure: { actual: { count: 2 } } }, { failure: { actual: { count: 0 } } }, 'actual'],
    [{}, { outline: '' }, 'page'],
    [{ url: 'http://shop.test/#/cart' }, { url: 'http://shop.test/#/login' }, 'page'],
    [{ outline: 'Cart\nTea, two boxes\n[e1] button Pay' }, { outline: 'Sign in\n[e1] button Go' }, 'page'],
    [{ outline: 'Shop\nalert Card declined' }, { outline: 'Shop\nalert Session expired' }, 'page'],
    [
      { failedRequests: [request('/api', 500)] },
      { failedRequests: [{ ...request('/api', 500), method: 'PUT' }] },
      'failedRequests',
    ],
    [{}, { url: 'http://shop.test/login' }, 'page'],
    [{}, { exceptions: ['Uncaught SyntaxError: Unexpected string'] }, 'exceptions'],
    [{ exceptions: ['Uncaught TypeError: no cart'] }, {}, 'exceptions'],
    [{ failedRequests: [request('/api', 500)] }, { failedRequests: [request('/api', 403)] }, 'failedRequests'],
    [{}, { failedRequests: [request('/app.js', 404, 'script')] }, 'failedRequests'],
  ]) {
    assert.deepEqual(whatDiffers(recorded, now), [what], JSON.stringify(now));
  }
});

it('holds against a capture without DevTools only what it could see', () => {
  const inSafari = {
    isPartial: true,
    exceptions: ["Uncaught TypeError: undefined is not an object (evaluating 'a.b')"],
  };
  const atLoad = 'Uncaught ReferenceError: ads is not defined';
  assert.deepEqual(whatDiffers(inSafari, { exceptions: [atLoad, 'Uncaught TypeError: Cannot read properties'] }), []);
  assert.deepEqual(whatDiffers(inSafari, { exceptions: [atLoad] }), ['exceptions']);
});

it('allows for the unseen words that version 0.5.0 took for text', () => {
  const old = { actual: 'Skip to content Sorry', failure: { cause: undefined } };
  assert.deepEqual(whatDiffers(old, { actual: 'Sorry' }), []);
  assert.deepEqual(whatDiffers(old, { actual: 'Loading' }), ['actual']);
});
