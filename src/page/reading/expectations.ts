import { hasCode } from '../../core/errors.ts';
import { parseSelector } from '../../core/selectors.ts';
import { abbreviate, foldSpace, includesIgnoringCase } from '../../core/text.ts';
import { addDurableSelectors } from '../call.ts';
import { describe } from '../dom/describe.ts';
import { checkedStateOf, disabledReasonOf, isSensitive, rawValueOf, shownValueOf } from '../dom/fields.ts';
import { isShown } from '../dom/names.ts';
import { elementOfRef, isKnownRef } from '../outline/refs.ts';
import { nearestCandidates } from '../selectors/candidates.ts';
import { durableSelectorsOf } from '../selectors/durable.ts';
import { findAll } from '../selectors/locate.ts';
import { visibleTextOf } from './content.ts';

const MAX_ACTUAL_CHARS = 300;

export type State = 'present' | 'visible' | 'hidden' | 'absent' | 'enabled' | 'disabled' | 'checked' | 'unchecked';

export interface Expectation {
  selector?: string;
  exact?: boolean;
  nth?: number;
  text?: string;
  value?: string;
  count?: number;
  state?: State;
  urlContains?: string;
  titleContains?: string;
}

/** For a selector that starts with a ref. The rest of a chain stays, since it may be meant to match many. */
function noteDurableForms(selector: string): void {
  const [first] = parseSelector(selector);
  if (first?.engine !== 'ref') return;
  const rest = /\s+>>\s+.*/s.exec(selector)?.[0] ?? '';
  const forms = durableSelectorsOf(elementOfRef(first.value)).map((head) => head + rest);
  addDurableSelectors(selector, forms);
}

/** A ref whose element has gone is what a wait for its going waits for. Any other wait on it could never end. */
function matchesFor({ selector, exact, text, value, state, count }: Expectation): Element[] {
  try {
    if (selector === undefined) return [document.body ?? document.documentElement];
    // Ranking measures every match, which a count can do without.
    const needsOrder = [text, value, state].some((part) => part !== undefined);
    const all = findAll(selector, exact, needsOrder);
    noteDurableForms(selector);
    return all;
  } catch (error) {
    const awaitsGoing = state === 'absent' || state === 'hidden' || count === 0;
    const wasKnown = isKnownRef(/e\d+/.exec(selector ?? '')?.[0] ?? '');
    if (hasCode(error, 'stale_ref') && awaitsGoing && wasKnown) return [];
    throw error;
  }
}

/** Where the matches stand on the scale that `wanted` is on: `wanted` itself, if it holds. */
function stateOf(all: Element[], wanted: State): string {
  const [first] = all;
  if (!first) return wanted === 'hidden' ? wanted : 'absent';
  switch (wanted) {
    case 'present':
    case 'absent':
      return 'present';
    case 'visible':
    case 'hidden':
      return all.some(isShown) ? 'visible' : 'hidden';
    case 'enabled':
    case 'disabled':
      return disabledReasonOf(first) ? 'disabled' : 'enabled';
    default: {
      const checked = checkedStateOf(first);
      if (checked === null) return 'not checkable';
      return checked ? 'checked' : 'unchecked';
    }
  }
}

export function presence(request: { selector: string; exact: boolean; state: State; verbose: boolean }) {
  const all = matchesFor(request);
  const visible = all.filter(isShown);
  const first = visible[0] ?? all[0];
  return {
    isMet: stateOf(all, request.state) === request.state,
    count: all.length,
    visible: visible.length,
    first: first ? describe(first, request.verbose) : null,
  };
}

export interface Verdict {
  isMet: boolean;
  /** What was found, for each part that was asked about. */
  actual: Record<string, unknown>;
  matched: number;
  isSensitive: boolean;
  candidates?: string[];
}

export function check(expectation: Expectation & { isLastTry: boolean }): Verdict {
  const { selector, exact, nth, text, value, count, state, urlContains, titleContains } = expectation;
  const all = matchesFor(expectation);
  const subjects = nth === undefined ? all : all.slice(nth, nth + 1);
  const [first] = subjects;
  const verdict: Verdict = { isMet: true, actual: {}, matched: all.length, isSensitive: !!first && isSensitive(first) };
  const judge = (name: string, actual: unknown, holds: boolean) => {
    verdict.actual[name] = typeof actual === 'string' ? abbreviate(actual, MAX_ACTUAL_CHARS) : actual;
    verdict.isMet &&= holds;
  };

  if (text !== undefined) {
    const textOf = (element: Element) => foldSpace(visibleTextOf(element));
    const wanted = foldSpace(text);
    const says = (element: Element) => {
      if (!wanted) return !textOf(element);
      // Text that nobody can see, such as a success message waiting to be shown, does not count.
      return isShown(element) && (exact ? textOf(element) === wanted : includesIgnoringCase(textOf(element), wanted));
    };
    const saying = subjects.find(says);
    const isHidden = first !== undefined && !saying && !isShown(first) && textOf(first) !== '';
    judge('text', first ? `${isHidden ? '(hidden) ' : ''}${textOf(saying ?? first)}` : null, saying !== undefined);
  }
  if (value !== undefined) judge('value', first ? shownValueOf(first) : null, !!first && rawValueOf(first) === value);
  if (count !== undefined) judge('count', all.length, all.length === count);
  if (state !== undefined) judge('state', stateOf(subjects, state), stateOf(subjects, state) === state);
  if (urlContains !== undefined) judge('url_contains', location.href, location.href.includes(urlContains));
  if (titleContains !== undefined) judge('title_contains', document.title, document.title.includes(titleContains));

  if (!verdict.isMet && expectation.isLastTry && selector && all.length === 0) {
    verdict.candidates = nearestCandidates(selector);
  }
  return verdict;
}
