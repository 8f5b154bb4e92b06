import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { examplesOnPage, refreshed } from '../../../scripts/docs/results/examples.ts';
import { readResultKeys } from '../../../scripts/docs/results/handlers.ts';
import { headingOf, renderResults } from '../../../scripts/docs/results/page.ts';
import { runCalls } from '../../../scripts/docs/results/run.ts';
import type { Shape } from '../../../scripts/docs/results/shapes.ts';
import { read, textsOf } from '../../support/manual.ts';
import { block } from './examples.ts';

const PAGE = 'docs/results.md';

/** The places where a real value is not as its shape says. */
function mismatches(value, shape: Shape, path: string): string[] {
  const { scalars, items, keys, values } = shape;
  const names = ['any', JSON.stringify(value), value === null ? 'null' : typeof value];
  if (names.some((name) => scalars.includes(name))) return [];
  if (Array.isArray(value) && items) return value.flatMap((item) => mismatches(item, items, `${path}[]`));
  if (value?.constructor !== Object || !(keys || values)) return [`${path} has another type`];

  const missing = (keys ?? []).filter(({ name, isAlways }) => isAlways && !(name in value));
  const inner = Object.entries(value).flatMap(([name, item]) => {
    const listed = values ?? keys.find((key) => key.name === name)?.shape;
    return listed ? mismatches(item, listed, `${path}.${name}`) : `${path}.${name} is not listed`;
  });
  return [...missing.map(({ name }) => `${path}.${name} is missing`), ...inner];
}

describe(PAGE, () => {
  for (const text of textsOf(PAGE, 'code')) block(PAGE, text);
  let types;
  let examples;

  before(async () => {
    types = readResultKeys();
    examples = await runCalls();
  });

  it('is what `npm run docs -- --examples` would write now', () => {
    const page = renderResults(types, refreshed(examplesOnPage(), examples));
    assert.deepEqual(read(PAGE).split('\n'), page.split('\n'));
  });

  it('has an example of every tool and action, whose real result fits the listed keys', () => {
    const problems = types.results.flatMap((listed) => {
      const heading = headingOf(listed);
      const example = examples.find((each) => each.heading === heading);
      if (!example) return `${heading} has no call in scripts/docs/results/calls.ts`;
      const { ok, ...result } = example.result;
      return mismatches(result, { scalars: [], keys: listed.keys }, heading);
    });
    assert.deepEqual(problems, []);
  });
});
