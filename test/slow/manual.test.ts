import assert from 'node:assert/strict';
import { it } from 'node:test';
import './manual/browsers.ts';
import './manual/calls.ts';
import './manual/ci.ts';
import './manual/contributing.ts';
import './manual/first-session.ts';
import './manual/flows.ts';
import './manual/readme.ts';
import './manual/results.ts';
import './manual/set-up.ts';
import { untriedBlocks } from './manual/examples.ts';

it('leaves no code block of the docs untried', () => {
  assert.deepEqual(untriedBlocks(), []);
});
