import { createHash } from 'node:crypto';
import type { Cause, CauseCode, ElementFacts } from '../core/cause.ts';
import { MASK } from '../core/text.ts';
import type { Step } from './format.ts';
import { legacyCauseOf } from './legacy-cause.ts';
import { selectorsOf } from './steps.ts';

/** What a bug file has in place of a private value. */
export const PLACEHOLDER = /Masked_Value_\d+|masked_\d+@example\.invalid|00000000-0000-4000-8000-\d{12}/;

/** For these codes, the step's arguments already say what went wrong. */
const CODES_WITHOUT_CAUSE = new Set(['no_match', 'expectation_failed', 'timed_out']);
/** But these causes say which rules were broken, or which picture did not match, and how. */
const VISUAL_CAUSES = new Set<CauseCode | undefined>([
  'inaccessible',
  'picture_missing',
  'picture_size',
  'picture_differs',
]);
const IDENTIFYING_ARGUMENTS = ['url', 'key', 'text', 'state', 'url_contains', 'title_contains'];
/** Version 0.5.0 stored only the start of a long id or class. */
const MAX_ATTRIBUTE_CHARS = 30;

/** Only a failure that version 0.5.0 stored has no `cause`, and only there is `error` read. */
interface ComparedFailure {
  code: string;
  error: string;
  cause?: Cause;
}

/** Takes out what differs from one run to the next: origins and ports, ids, times and other numbers. */
export function normalise(text: string): string {
  return text
    .replace(/\bhttps?:\/\/[^\s/?#"']+/gi, '')
    .replace(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '#')
    .replace(/[a-z\d]+/gi, (word) => (/\d/.test(word) ? '#' : word))
    .replace(/#(?:[-+:./, ]*(?:#|[ap]m\b))+/gi, '#');
}

/** A private value is a placeholder in a bug file, and is masked in a run or a replay. */
export const masked = (text = '') => text.replace(new RegExp(PLACEHOLDER, 'g'), MASK);

/** What follows the first sentence of a page's text tends to vary, and is not compared. */
const firstSentenceOf = (text?: string) => masked(text).replace(/\.(?:\s.*)?$/s, '');

function traitsOfElement(element: ElementFacts): string[] {
  const attribute = masked(element.id ?? element.class).slice(0, MAX_ATTRIBUTE_CHARS);
  return [element.tag, attribute, firstSentenceOf(element.name)];
}

function traitsOf({ code, elements = [], text, url }: Cause): string[] {
  return code ? [code, ...elements.flatMap(traitsOfElement), firstSentenceOf(text), masked(url)] : [''];
}

/**
 * A hash that is the same for failures of the same kind at the same place, in any flow, run or browser. To compare
 * stored failures, compute it again: the one that version 0.5.0 stored may depend on the wording of its message.
 */
export function fingerprintOf(step: Step, failure: ComparedFailure): string {
  const cause = failure.cause ?? legacyCauseOf(failure);
  const selectors = selectorsOf(step);
  const failedSelectors = cause.field === undefined ? selectors : selectors.slice(cause.field, cause.field + 1);
  const wanted = step.tool === 'type' ? [] : IDENTIFYING_ARGUMENTS.map((name) => String(step.args[name] ?? ''));
  const observed = traitsOf(CODES_WITHOUT_CAUSE.has(failure.code) && !VISUAL_CAUSES.has(cause.code) ? {} : cause);
  // An error of the page is the same whichever step it is put down to.
  const isOfStep = failure.code !== 'page_error';
  const place = isOfStep ? [step.tool, failure.code, ...failedSelectors, ...wanted] : [failure.code];
  const traits = [...place, ...observed].map(normalise);
  return createHash('sha256').update(JSON.stringify(traits)).digest('hex').slice(0, 12);
}
