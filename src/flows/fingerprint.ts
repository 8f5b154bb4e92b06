import { createHash } from 'node:crypto';
import type { Failure } from '../core/errors.ts';
import type { Step } from './format.ts';
import { selectorsOf } from './steps.ts';

/** The step says all about these. Their wording adds only advice, which differs between browsers. */
const TOLD_BY_THE_STEP = new Set(['no_match', 'expectation_failed', 'timed_out']);
const TELLING_ARGUMENTS = ['url', 'key', 'text', 'state', 'url_contains', 'title_contains'];

/** Text without what differs from one run to the next: origins and ports, ids, times and other numbers. */
function withoutParticulars(text: string): string {
  return text
    .replace(/\bhttps?:\/\/[^\s/?#"']+/gi, '')
    .replace(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '#')
    .replace(/[a-z\d]+/gi, (word) => (/\d/.test(word) ? '#' : word))
    .replace(/#(?:[-+:./, ]*(?:#|[ap]m\b))+/gi, '#');
}

/** The same for failures of the same kind at the same place, whichever flow, run or browser met them. */
export function fingerprintOf(step: Step, { code, error, failedIndex }: Failure): string {
  const selectors = selectorsOf(step);
  const aim = typeof failedIndex === 'number' ? selectors.slice(failedIndex, failedIndex + 1) : selectors;
  const wanted = step.tool === 'type' ? [] : TELLING_ARGUMENTS.map((name) => String(step.args[name] ?? ''));
  const [firstSentence = ''] = TOLD_BY_THE_STEP.has(code) ? [] : error.split(/\.(?:\s|$)/);
  const traits = [step.tool, code, ...aim, ...wanted, firstSentence].map(withoutParticulars);
  return createHash('sha256').update(JSON.stringify(traits)).digest('hex').slice(0, 12);
}
