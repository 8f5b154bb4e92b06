import assert from 'node:assert/strict';
import { afterEach, beforeEach, describe, it, mock } from 'node:test';
import { SessionStore } from '../../../src/session/store.ts';

const IDLE_MS = 1_000;

describe('the session store', () => {
  let store;
  let ended;
  let disconnected;
  beforeEach(() => {
    mock.timers.enable({ apis: ['setTimeout'] });
    store = new SessionStore({ maxSessions: 2, idleMs: IDLE_MS });
    ended = [];
    disconnected = [];
  });
  afterEach(() => mock.timers.reset());

  function add(key: string) {
    const stored = {
      session: { end: async () => ended.push(key) },
      async disconnect() {
        disconnected.push(key);
        // A transport reports its own closing, which asks the store to end the session again.
        await store.end(key);
      },
    };
    store.add(key, stored);
    return stored;
  }

  it('gives a session by its key until it ends, and ends it once', async () => {
    const stored = add('a');
    assert.equal(store.get('a'), stored);
    assert.equal(store.get('b'), undefined);
    await store.end('a');
    await store.end('a');
    mock.timers.tick(IDLE_MS);
    assert.deepEqual([store.get('a'), ended, disconnected], [undefined, ['a'], ['a']]);
  });

  it('waits for the session to finish ending', async () => {
    let isFinished = false;
    add('a').session.end = async () => {
      await new Promise(setImmediate);
      isFinished = true;
    };
    await store.end('a');
    assert.equal(isFinished, true);
  });

  it('ends a session that stays idle', () => {
    add('a');
    mock.timers.tick(IDLE_MS - 1);
    assert.deepEqual(ended, []);
    mock.timers.tick(1);
    assert.deepEqual([store.get('a'), ended, disconnected], [undefined, ['a'], ['a']]);
  });

  it('counts idle time from the release of the last hold', () => {
    add('a');
    for (const release of [store.hold('a'), store.hold('a')]) {
      mock.timers.tick(IDLE_MS * 2);
      release();
    }
    mock.timers.tick(IDLE_MS - 1);
    assert.deepEqual(ended, []);
    mock.timers.tick(1);
    assert.deepEqual(ended, ['a']);
  });

  it('does not bring back a session that ended while it was held', async () => {
    add('a');
    const release = store.hold('a');
    await store.end('a');
    release();
    assert.equal(store.get('a'), undefined);
  });

  it('evicts the session that has been idle longest, at the limit', () => {
    add('a');
    add('b');
    store.hold('a')();
    assert.deepEqual(ended, []);
    add('c');
    assert.deepEqual([store.get('b'), ended, disconnected], [undefined, ['b'], ['b']]);
  });

  it('evicts no session that is held, and is full when all are', () => {
    add('a');
    store.hold('a');
    add('b');
    assert.equal(store.isFull, false);
    add('c');
    assert.deepEqual(ended, ['b']);
    const release = store.hold('c');
    assert.equal(store.isFull, true);
    release();
    assert.equal(store.isFull, false);
  });
});
