import assert from 'node:assert/strict';
import { it } from 'node:test';
import { parse } from 'csv-parse/sync';
import { csvFileOf } from '../../src/core/csv.ts';

const roundTrip = (cells: string[]) => parse(csvFileOf([cells]), { bom: true })[0];

it('puts an apostrophe before whatever a spreadsheet would run', () => {
  const formulas = [
    '=A1',
    '+A1',
    '-A1',
    '@SUM(A1)',
    '-1+2',
    '-1-2',
    '+1 (555) 010-0000',
    '\t1',
    '\r1',
    ' =A1',
    '＝A1',
    '-5 kg',
    '-1\n=A1',
  ];
  assert.deepEqual(
    roundTrip(formulas),
    formulas.map((text) => `'${text}`),
  );
});

it('leaves numbers and other text as they are', () => {
  const plain = [
    '-5',
    '+3.5%',
    '-.5',
    '-1e-3',
    '-1,234.50',
    '-1.234,50',
    '-1 234,5 €',
    '-$5',
    '-1,23,456',
    '-',
    '−5',
    'a=b',
    '',
  ];
  assert.deepEqual(roundTrip(plain), plain);
});
