import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { Deadline } from '../../../src/core/deadline.ts';
import { Pace } from '../../../src/drivers/apple-events/empty-replies/pace.ts';
import { tempFolder } from '../../support/server.ts';

const soon = () => new Deadline(30_000);
const newPath = () => join(tempFolder(), 'turns.json');

/** An attempt that gives `count` empty replies and then an answer. */
function emptyAtFirst(count: number, onTry = (_tries: number) => {}) {
  let tries = 0;
  return async () => {
    onTry(++tries);
    return tries > count ? 'answer' : undefined;
  };
}

describe('the pace of scripts', () => {
  it('holds other scripts back while one is finding the gap', async () => {
    const pace = new Pace(newPath());
    const order = [];
    const other = emptyAtFirst(0, () => order.push('other'));
    let sendingOther: Promise<unknown>;
    const first = emptyAtFirst(2, (tries) => {
      order.push(tries);
      if (tries === 2) sendingOther = pace.send(other, soon());
    });
    await pace.send(first, soon());
    await sendingOther;
    assert.deepEqual(order, [1, 2, 3, 'other']);
  });

  it('gives up within the time, and learns nothing from a page that never answers', async () => {
    const pace = new Pace(newPath());
    assert.equal(await pace.send(emptyAtFirst(Number.POSITIVE_INFINITY), new Deadline(500)), undefined);
    assert.equal(pace.isKnown, false);
  });

  it("waits for another server's turn, but not for a damaged or far-off booking", async () => {
    const path = newPath();
    const until = Date.now() + 300;
    writeFileSync(path, JSON.stringify({ by: 'another', until }));
    await new Pace(path).send(emptyAtFirst(1), soon());
    assert.ok(Date.now() >= until - 1);
    for (const content of ['{', 'null', JSON.stringify({ by: 'another', until: Date.now() + 3_600_000 })]) {
      writeFileSync(path, content);
      assert.equal(await new Pace(path).send(emptyAtFirst(1), soon()), 'answer');
    }
  });
});
