/**
 * Runs the manual's shell transcripts, in which a line `$ command` is followed by what the command prints.
 * The real output must be all that is shown. `…` stands for any text, and durations, sizes and hashes may differ.
 */
import assert from 'node:assert/strict';
import escapeRegExp from 'escape-string-regexp';
import type { openTerminal } from './terminal.ts';

const VARYING = /\b(?:\d+ ms|\d+\.\d s)(?=[):])|\b\d+ kB|\b[\da-f]{12,}\b/g;
const isCommand = (line: string) => line.startsWith('$ ');

export function parseTranscript(text: string) {
  const lines = text.split('\n');
  const commands = lines.filter(isCommand).map((line) => line.slice(2));
  return { script: commands.join('\n'), shown: lines.filter((line) => !isCommand(line)).join('\n') };
}

export async function runTranscript(terminal: ReturnType<typeof openTerminal>, text: string) {
  const { script, shown } = parseTranscript(text);
  // One stream keeps the lines in order. A transcript that cares about an exit code prints it.
  const { stdout } = await terminal.start(`set +e\nexec 2>&1\n${script}`);
  const pattern = shown.replace(VARYING, '#').split('…').map(escapeRegExp).join('.*');
  const isAsShown = new RegExp(`^${pattern}$`, 's').test(stdout.replace(VARYING, '#'));
  assert.ok(isAsShown, `The manual shows\n${text}\nbut the output was\n${stdout}`);
}
