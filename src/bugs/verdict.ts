import { abbreviate, cut, foldSpace, MASK, UUID } from '../core/text.ts';
import { hasFailed, isUncaught } from '../drivers/log.ts';
import { fingerprintOf, masked, normalise } from '../flows/fingerprint.ts';
import type { Step } from '../flows/format.ts';
import { describeRequest } from '../flows/reports/text.ts';
import type { Evidence } from '../flows/runner/evidence.ts';
import { describeStep } from '../flows/steps.ts';
import { startOf } from '../flows/variables.ts';
import type { Bug } from './format.ts';

/** An expectation cuts the text that it found a little after this, at a place that shifts with every id in it. */
const MAX_COMPARED_CHARS = 200;
const MAX_LISTED = 5;
/** Two visits to one screen share its labels and menus, however much its data has changed. */
const MIN_SHARED_WORDS = 1 / 4;
const MIN_COMPARED_WORDS = 4;
const ROLES_IN_OUTLINE = /\[e\d+\] \S+|^\s*heading\b/gm;
/** A picture or a beacon that fails makes no step fail. */
const JUDGED_REQUESTS = /^(?:document|script|stylesheet|fetch|xhr)$/;
const TIMES_AND_IDS = [
  /\bhttps?:\/\/[^\s/?#"']+/gi,
  new RegExp(`\\b${UUID.source}\\b`, 'gi'),
  /\b(?=\w*\d)(?=\w*[a-z])\w{8,}\b|\b\d{9,}\b/gi,
  /\d{1,4}([-/.])\d\d?\1\d{1,4}T?|\d\d?:\d\d(?::[\d.]+)?Z?(?:\s?[ap]m\b)?/gi,
  /\b(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago\b|\b(?:just )?now\b/gi,
];

/** A failure, and what the page had done by then. None of it is wording of ours. */
export interface Observation extends Pick<Evidence, 'url' | 'outline' | 'failedRequests'> {
  step: Step;
  failure: Omit<Bug['failure'], 'fingerprint'>;
  exceptions: string[];
  /** The addresses of the application begin with this. */
  base: string | undefined;
  /** The capture had no DevTools, so it missed what a page did while loading, and may be of another engine. */
  isPartial?: boolean;
}

export interface Difference {
  what: 'step' | 'code' | 'cause' | 'expected' | 'actual' | 'page' | 'exceptions' | 'failedRequests';
  recorded: string;
  now: string;
}

type Sides = [recorded: Observation, now: Observation];

function differenceIn(
  what: Difference['what'],
  [recorded, now]: Sides,
  show: (side: Observation) => string,
): Difference {
  return { what, recorded: show(recorded), now: show(now) };
}

export function observationOf({ flow, failure, console: messages, exchanges, outline, about }: Bug): Observation {
  return {
    step: flow.steps[failure.failedIndex] as Step,
    failure,
    url: failure.url,
    outline,
    exceptions: messages.filter(isUncaught).map(({ text }) => text),
    failedRequests: exchanges.filter(hasFailed),
    base: startOf(flow.steps)?.origin,
    isPartial: about.replay === 'live',
  };
}

/** What is masked on one side may be anything on the other, so the comparison ends there. */
function isSameText(...texts: [string, string]): boolean {
  const [first = '', second = ''] = texts.map((text) => cut(text, MAX_COMPARED_CHARS));
  const ends = [first, second].map((text) => text.indexOf(MASK)).filter((end) => end >= 0);
  return first.slice(0, Math.min(...ends)) === second.slice(0, Math.min(...ends));
}

/** Version 0.5.0 also reported text that nobody could see, so its text may have more words. */
function hasWordsOf(recorded: string, now: string): boolean {
  const words = new Set(recorded.split(' '));
  const wasCut = recorded.length > MAX_COMPARED_CHARS;
  const compared = now.split(' ').slice(0, wasCut ? Math.ceil(words.size / 2) : undefined);
  return now !== '' && compared.every((word) => words.has(word));
}

function pathOf(url: string, { base }: Observation): string {
  const [address = ''] = url.split(/[?#]/);
  return normalise(masked(base && address.startsWith(base) ? address.slice(base.length) : address)) || '/';
}

/** The path, and the route of an application that keeps it in the hash. */
function placeOf(side: Observation): string {
  const route = /#[/!][^?]+/.exec(side.url ?? '')?.[0] ?? '';
  return pathOf(side.url ?? '', side) + normalise(masked(route));
}

/** Whether two outlines are of different screens, such as a cart and the sign-in form that took its place. */
function shareFewWords(...outlines: [string, string]): boolean {
  const [fewer = [], more = []] = outlines
    .map((outline) => normalise(masked(outline).replace(ROLES_IN_OUTLINE, '')).toLowerCase())
    .map((text) => [...new Set(text.match(/\p{L}+/gu))])
    .sort((a, b) => a.length - b.length);
  const shared = fewer.filter((word) => more.includes(word));
  return more.length >= MIN_COMPARED_WORDS && shared.length < fewer.length * MIN_SHARED_WORDS;
}

/** What the page announces, which is often the reason why a step failed. */
const alertsIn = (outline: string) => normalise(masked(outline.match(/^\s*alert\b.*/gm)?.join(' '))).trim();

function pageDifference(sides: Sides): Difference | false {
  const [recorded, now] = sides;
  if (sides.some(({ url, outline }) => url === undefined || outline === undefined)) return false;
  const pageOf = (side: Observation) => `${placeOf(side)}${side.outline?.trim() === '' ? ', blank' : ''}`;
  if (!isSameText(pageOf(recorded), pageOf(now))) return differenceIn('page', sides, pageOf);
  // Version 0.5.0 wrote its outlines in another way.
  if (recorded.failure.cause === undefined) return false;
  const [before = '', after = ''] = sides.map(({ outline }) => outline);
  // An alert may go by itself, so one that a side lacks says nothing.
  const hasOtherAlert = alertsIn(before) && alertsIn(after) && !isSameText(alertsIn(before), alertsIn(after));
  if (hasOtherAlert) return differenceIn('page', sides, ({ outline = '' }) => alertsIn(outline));
  return shareFewWords(before, after) && differenceIn('page', sides, ({ outline = '' }) => foldSpace(outline));
}

function isSameValue(key: 'expected' | 'actual', recorded: Observation, now: Observation): boolean {
  // Numbers count only if the step is about one: a total matters, and the number of the order that was refused does not.
  const isAboutNumber = /\d/.test(JSON.stringify(recorded.failure.expected ?? ''));
  const comparable = (value: unknown, { base = '' }: Observation) => {
    const text = masked(String(value))
      .replaceAll(base, '')
      .replace(/^\(hidden\) /, '');
    const steady = TIMES_AND_IDS.reduce((rest, pattern) => rest.replace(pattern, '#'), text);
    return isAboutNumber || typeof value !== 'string' ? steady : normalise(steady);
  };
  const found: Record<string, unknown> = Object(now.failure[key]);
  return Object.entries(Object(recorded.failure[key])).every(([name, value]) => {
    const [before, after] = [comparable(value, recorded), comparable(found[name], now)];
    const isOldText = name === 'text' && recorded.failure.cause === undefined;
    return name === 'note' || isSameText(before, after) || (isOldText && hasWordsOf(before, after));
  });
}

/** The items of each side that the other lacks. Those that a partial capture could not have seen are not counted. */
function listDifference(
  what: Difference['what'],
  sides: Sides,
  itemsOf: (side: Observation) => { key: string; shown: string }[],
): Difference | false {
  const [recorded = [], now = []] = sides.map(itemsOf);
  const lacking = (items: typeof now, others: typeof now) =>
    items.filter(({ key }) => !others.some((other) => isSameText(key, other.key)));
  const gone = sides[1].isPartial ? [] : lacking(recorded, now);
  const added = sides[0].isPartial ? [] : lacking(now, recorded);
  const shown = (items: typeof now) => [...new Set(items.map((item) => item.shown))].slice(0, MAX_LISTED).join('; ');
  return gone.length + added.length > 0 && { what, recorded: shown(gone) || 'none', now: shown(added) || 'none' };
}

function pageErrorDifferences(sides: Sides) {
  const comparesOnlyTypes = sides.some(({ isPartial }) => isPartial);
  const exceptionsOf = ({ exceptions }: Observation) =>
    exceptions.map((text) => {
      const [line = ''] = text.replace(/^Uncaught (?:\(in promise\) )?/, '').split('\n');
      const key = comparesOnlyTypes ? (/^\w*Error\b/.exec(line)?.[0] ?? '') : normalise(masked(line));
      return { key, shown: text };
    });
  // Without DevTools, the method of a request may not be known.
  const methodOf = ({ method }: { method?: string }) => (comparesOnlyTypes ? '' : method);
  const requestsOf = (side: Observation) =>
    side.failedRequests
      .filter(({ type = '' }) => JUDGED_REQUESTS.test(type))
      .map((request) => ({
        key: `${methodOf(request)} ${request.status} ${pathOf(request.url, side)}`,
        shown: describeRequest(request),
      }));
  return [listDifference('exceptions', sides, exceptionsOf), listDifference('failedRequests', sides, requestsOf)];
}

function stepDifference(sides: Sides) {
  const [recorded, now] = sides;
  const isElsewhere = recorded.failure.failedIndex !== now.failure.failedIndex;
  const withoutCause = ({ step }: Observation) => fingerprintOf(step, { code: '', error: '', cause: {} });
  if (isElsewhere || withoutCause(recorded) !== withoutCause(now)) {
    return [differenceIn('step', sides, ({ step, failure }) => `${failure.failedIndex} ${describeStep(step)}`)];
  }
  if (recorded.failure.code !== now.failure.code) return [differenceIn('code', sides, ({ failure }) => failure.code)];
  const hasOtherCause = fingerprintOf(recorded.step, recorded.failure) !== fingerprintOf(now.step, now.failure);
  const values = (['expected', 'actual'] as const).filter((key) => !isSameValue(key, recorded, now));
  return [
    hasOtherCause && differenceIn('cause', sides, ({ failure }) => failure.error),
    ...values.map((key) => differenceIn(key, sides, ({ failure }) => JSON.stringify(failure[key] ?? null))),
    pageDifference(sides),
  ];
}

/** How two failures differ in what was observed. With no difference, they have the same cause. */
export function differencesBetween(recorded: Observation, now: Observation): Difference[] {
  const sides: Sides = [recorded, now];
  return [...stepDifference(sides), ...pageErrorDifferences(sides)]
    .filter((difference) => difference !== false)
    .map(({ what, recorded, now }) => ({ what, recorded: abbreviate(recorded, 500), now: abbreviate(now, 500) }));
}
