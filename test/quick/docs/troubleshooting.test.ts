import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { ROOT, read, tokensOf } from '../../support/manual.ts';

/** Joins the strings that the source splits over lines with `+`. */
const joined = (source: string) => source.replace(/['"`] \+\s+['"`]/g, '');

/** The words of a quoted message that never vary. The page has the others in italics. */
const fixedParts = (quote: string) =>
  quote
    .split(/\*[^*]+\*/)
    .map((part) => part.trim())
    .filter((part) => /\w/.test(part));

it('docs/troubleshooting.md quotes only messages that the source has', () => {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true })
    .filter((path) => path.endsWith('.ts') && !path.startsWith('generated'))
    .map((path) => joined(read(join('src', path)).replace(/^\s*(\/\/|\/?\*).*/gm, '')));
  const quotes = tokensOf('docs/troubleshooting.md', 'blockquote').map(({ text }) => text.replaceAll('\n', ' '));
  assert.ok(quotes.length > 0 && quotes.every((quote) => fixedParts(quote).length > 0));

  const isInSource = (quote: string) => sources.some((text) => fixedParts(quote).every((part) => text.includes(part)));
  assert.deepEqual(
    quotes.filter((quote) => !isInSource(quote)),
    [],
  );
});
