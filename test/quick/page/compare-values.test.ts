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
      ['12,50', '12.50'],
      ['1234,5', '1.234,50 €'],
      ['1,250', '1250'],
      ['1234567', '12,34,567'],
      ['1234.5', "1'234.50"],
      ['-5', '($5.00)'],
      ['-5', '−5'],
      ['31122026', '31.12.2026'],
      ['ab1234', 'AB-1234'],
      ['1250', '1.250', ','],
      ['ab1 2cd', 'AB1 2CD'],
      ['  padded ', 'padded'],
    ],
    rejected: [
      ['hello!', 'hello'],
      ['1.5', '15'],
      ['-5', '5'],
      ['1/2', '12'],
      ['1:30', '130'],
      ['5-10', '510'],
      ['1234', '12.34'],
      ['12,50', '1250'],
      ['12,50', '1,250'],
      ['1250', '12,50'],
      ['0,500', '500'],
      ['1.234,56', '1.23456'],
      ['12,50 EUR', '1250 EUR'],
      ['-12,50', '12,50'],
      ['−5 kg', '5 kg'],
      ['5', '(5)'],
      ['$5', '€5'],
      ['120', '1,200'],
      ['12345', '1.2345'],
      ['9007199254740993', '9,007,199,254,740,992'],
      ['1,250', '1250', ','],
      ['007', '7'],
      ['a.b@x.io', 'ab@xio'],
      ['hi 😀 there', 'hi there'],
      ['---', ''],
    ],
  };
  for (const [expected, pairs] of Object.entries(cases)) {
    for (const [wanted, actual, decimalMark] of pairs)
      assert.equal(compareValues(wanted, actual, decimalMark), expected, `${wanted} as ${actual}`);
  }
});
