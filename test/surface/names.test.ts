import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { before, describe, it } from 'node:test';
import { publicNames } from './names.ts';

const released = readFileSync(new URL('samples/names.txt', import.meta.url), 'utf8')
  .split(/\r?\n/)
  .filter(Boolean);

describe('the released names', () => {
  let current: string[];
  before(async () => {
    current = await publicNames();
  });

  it('are all still there, with their types and defaults', () => {
    const lost = released.filter((line) => !current.includes(line) && !line.endsWith(' is required'));
    assert.deepEqual(lost, []);
  });

  it('need no argument that they did not need', () => {
    const isOfReleased = (line) => {
      const holder = line.slice(0, line.lastIndexOf('.'));
      return released.includes(holder) || released.includes(`${holder} takes object`);
    };
    const required = current.filter((line) => line.endsWith(' is required') && isOfReleased(line));
    assert.deepEqual(
      required.filter((line) => !released.includes(line)),
      [],
    );
  });
});
