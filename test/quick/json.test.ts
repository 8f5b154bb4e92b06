import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseJson } from '../../src/core/json.ts';

test('a mistake in JSON is named in words, with its place', async () => {
  const mistakes = {
    '{"a": 1\n "b": 2}': 'line 2, column 2: a comma is missing',
    "{'a': 1}": 'line 1, column 2: this is not a JSON value, and text needs double quotes',
    '{"path": "C:\\work"}': 'line 1, column 10: this string has a backslash that must be doubled',
    '{"a": [1, 2': 'line 1, column 12: a closing ] is missing',
    '{} {}': 'line 1, column 4: more text follows the end of the JSON',
    '': 'line 1, column 1: a value is missing',
  };
  for (const [text, reason] of Object.entries(mistakes)) {
    await assert.rejects(parseJson(text, 'a.json'), { message: `a.json is not valid JSON at ${reason}.` });
  }
});
