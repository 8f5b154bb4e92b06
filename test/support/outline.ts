import assert from 'node:assert/strict';

/** The first line of an outline, or of a list of lines, that holds the words. */
export function lineWith(outline: string | string[], words: string) {
  const lines = Array.isArray(outline) ? outline : outline.split('\n');
  const line = lines.find((candidate) => candidate.includes(words));
  assert.ok(line, `No line has "${words}" in:\n${lines.join('\n')}`);
  return line.trim();
}

/** The `ref=` selector of the first line that holds the words. */
export function refOf(outline: string | string[], words: string) {
  const line = lineWith(outline, words);
  const ref = /\[(e\d+)\]/.exec(line)?.[1];
  assert.ok(ref, `This line has no ref: ${line}`);
  return `ref=${ref}`;
}
