import assert from 'node:assert/strict';
import { it } from 'node:test';
import { compareValues } from '../../../src/page/actions/compare-values.ts';

it('tells a value that was formatted from one that was changed', () => {
  const cases = {
    kept: [['a', 'a']],
    reformatted: [
      ['5551234', '555-1234'],
      ['5551234', '555.1234'],
      ['2025550123', '+1 (202) 555-0123'],
      ['1200', '$1,200.00'],
      ['ab1 2cd', 'AB1 2CD'],
      ['  padded ', 'padded'],
    ],
    rejected: [
      ['hello!', 'hello'],
      ['1.5', '15'],
      ['-5', '5'],
      ['1234', '12.34'],
      ['007', '7'],
      ['a.b@x.io', 'ab@xio'],
      ['hi 😀 there', 'hi there'],
      ['---', ''],
    ],
  };
  for (const [expected, pairs] of Object.entries(cases)) {
    for (const [wanted, actual] of pairs)
      assert.equal(compareValues(wanted, actual), expected, `${wanted} as ${actual}`);
  }
});
