import { hasCode } from '../../core/errors.ts';
import { excerpt, withoutMargins } from '../../core/excerpt.ts';
import { parseSelector, selectorOfPageText } from '../../core/selectors.ts';
import { foldSpace, includesIgnoringCase } from '../../core/text.ts';
import { memoized } from '../dom/cache.ts';
import { describe } from '../dom/describe.ts';
import { checkedStateOf, disabledReasonOf, isSensitive, maskedValueOf, rawValueOf } from '../dom/fields.ts';
import { isShown } from '../dom/names.ts';
import {
  bodyOf,
  contains,
  findUp,
  firstElementIn,
  isLaidOut,
  nextElementOf,
  pageTitle,
  textContentOf,
} from '../dom/nodes.ts';
import { isControl } from '../dom/roles.ts';
import { crossOriginFrames } from '../dom/roots.ts';
import { reportedTextOf } from '../dom/text.ts';
import { elementOfRef, isKnownRef, knownElementOf } from '../outline/refs.ts';
import { addDurableSelectors, addHint, extras } from '../result-extras.ts';
import { nearestCandidates } from '../selectors/candidates.ts';
import { durableSelectorsOf } from '../selectors/durable.ts';
import { hintFor } from '../selectors/hints.ts';
import { findAll, matchesOf } from '../selectors/locate.ts';
import { patternOfText } from '../selectors/row-text.ts';
import { editorMeantBy, PARTLY_READ_NOTE, withWholeEditors } from './editors.ts';

const MAX_ACTUAL_CHARS = 300;

const textOf = memoized((element: Element) => foldSpace(reportedTextOf(element)));

/** Looks first in the smallest part whose markup has the text, because measuring all of a long page is slow. */
function showsText(element: Element, wanted: string): boolean {
  const hasIt = (node: Element) => includesIgnoringCase(foldSpace(textContentOf(node)), wanted);
  let part = element;
  for (let child = firstElementIn(part); child; ) {
    if (hasIt(child)) part = child;
    child = child === part ? firstElementIn(child) : nextElementOf(child);
  }
  const holders = isLaidOut(part) ? [part, element] : [element];
  return holders.some((holder) => includesIgnoringCase(textOf(holder), wanted));
}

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

/** Replaces only a leading ref. The rest of a chain is kept, because it may be meant to match many elements. */
function reportDurableSelectors(selector: string): void {
  const [first] = parseSelector(selector);
  if (first?.engine !== 'ref') return;
  const rest = /\s+>>\s+.*/s.exec(selector)?.[0] ?? '';
  const forms = durableSelectorsOf(elementOfRef(first.value)).map((head) => head + rest);
  addDurableSelectors(selector, forms);
}

/** Tells the host where an expectation found what it was after, for the export of a saved flow. */
function reportFound(element: Element | undefined, { selector, exact, nth, text }: Expectation): void {
  if (selector !== undefined) {
    const saved = withoutMargins(extras.durableSelectors?.[selector]?.[0] ?? selector);
    if (element) addHint(selector, hintFor(element, { selector: saved, exact, nth }));
    return;
  }
  const sought = selectorOfPageText({ text, exact });
  const holder = sought && matchesOf(sought.wording).find((each) => rawValueOf(each) === null && isShown(each));
  if (holder) addHint(sought.key, { ...hintFor(holder, { selector: sought.wording }), ranked: undefined });
}

function expectsRemoval({ state, count }: Expectation): boolean {
  return state === 'absent' || state === 'hidden' || count === 0;
}

/** That something is not on show here says nothing of the cross-origin frames, unless a ref confines the search. */
function reportFramesToRuleOut(selector: string): void {
  const [first, ...rest] = parseSelector(selector);
  const frames = crossOriginFrames();
  if (first?.engine !== 'ref') {
    extras.unsearchedFrames = frames.length;
  } else if (isKnownRef(first.value)) {
    const scope = rest.length > 0 ? knownElementOf(first.value) : undefined;
    const holdsFrame = scope && frames.some((frame) => contains(scope, frame));
    extras.unsearchedFrames = holdsFrame ? frames.length : undefined;
  }
}

/** What is sought by its text is on show only if that can be read, or names a control. */
function isSeenAs(selector: string | undefined): (element: Element) => boolean {
  const last = selector === undefined ? undefined : parseSelector(selector).at(-1);
  if (last?.engine !== 'text') return isShown;
  const wording = new RegExp(patternOfText(last.value), 'i');
  return (element) => isShown(element) && (findUp(element, isControl) !== undefined || wording.test(textOf(element)));
}

/** A stale ref satisfies a wait for removal. Any other wait on it could never succeed, so it fails at once. */
function matchesFor({ selector, exact, text, value, state, count }: Expectation): Element[] {
  try {
    if (selector === undefined) return [bodyOf(document)];
    // Ranking measures every match, which a count can do without.
    const needsOrder = [text, value, state].some((part) => part !== undefined);
    const all = findAll(selector, exact, needsOrder);
    reportDurableSelectors(selector);
    return all;
  } catch (error) {
    const wasKnown = isKnownRef(/e\d+/.exec(selector ?? '')?.[0] ?? '');
    if (hasCode(error, 'stale_ref') && expectsRemoval({ state, count }) && wasKnown) return [];
    throw error;
  }
}

/** The actual state of the matches, as `wanted` or its opposite where one of those applies. */
function stateOf(all: Element[], wanted: State, selector?: string): string {
  const [first] = all;
  if (!first) return wanted === 'hidden' ? wanted : 'absent';
  if (wanted === 'present' || wanted === 'absent') return 'present';
  if (wanted === 'visible' || wanted === 'hidden') return all.some(isSeenAs(selector)) ? 'visible' : 'hidden';
  if (wanted === 'enabled' || wanted === 'disabled') return disabledReasonOf(first) ? 'disabled' : 'enabled';
  const checked = checkedStateOf(first);
  if (checked === null) return 'not checkable';
  return checked ? 'checked' : 'unchecked';
}

export function presence(request: { selector: string; exact: boolean; state: State; verbose: boolean }) {
  const all = matchesFor(request);
  const visible = all.filter(isSeenAs(request.selector));
  const first = visible[0] ?? all[0];
  const isMet = stateOf(all, request.state, request.selector) === request.state;
  if (isMet) reportFound(first, request);
  if (isMet && expectsRemoval(request)) reportFramesToRuleOut(request.selector);
  return {
    isMet,
    count: all.length,
    visible: visible.length,
    first: first ? describe(first, request.verbose) : null,
  };
}

export function check(expectation: Expectation & { isLastTry: boolean }) {
  const { selector, exact, nth, text, value, count, state, urlContains, titleContains } = expectation;
  const all = matchesFor(expectation);
  const subjects = nth === undefined ? all : all.slice(nth, nth + 1);
  const [first] = subjects;
  /** What was found, for each part that was asked about. */
  const actual: Record<string, unknown> = {};
  let isMet = true;
  const record = (name: string, found: unknown, holds: boolean) => {
    actual[name] = typeof found === 'string' ? excerpt(found, MAX_ACTUAL_CHARS) : found;
    isMet &&= holds;
  };

  if (text !== undefined) {
    withWholeEditors(subjects, (isWhole) => {
      const wanted = foldSpace(text);
      const hasText = (element: Element) => {
        if (!wanted) return !textOf(element);
        // Text that nobody can see, such as a success message waiting to be shown, does not count.
        return isShown(element) && (exact ? textOf(element) === wanted : showsText(element, wanted));
      };
      const matching = subjects.find(hasText);
      const isHidden = first !== undefined && !matching && !isShown(first) && textContentOf(first).trim() !== '';
      const start = first && foldSpace(reportedTextOf(matching ?? first, MAX_ACTUAL_CHARS));
      record('text', first ? `${isHidden ? '(hidden) ' : ''}${start}` : null, matching !== undefined);
      if (!isWhole) actual.note = PARTLY_READ_NOTE;
    });
  }
  if (value !== undefined) {
    const field = first && rawValueOf(first) === null ? (editorMeantBy(first) ?? first) : first;
    withWholeEditors(field ? [field] : [], (isWhole) => {
      record('value', field ? maskedValueOf(field) : null, isWhole && !!field && rawValueOf(field) === value);
      if (!isWhole) actual.note = PARTLY_READ_NOTE;
    });
  }
  if (count !== undefined) record('count', all.length, all.length === count);
  if (state !== undefined) {
    const found = stateOf(subjects, state, selector);
    record('state', found, found === state);
  }
  if (urlContains !== undefined) record('url_contains', location.href, location.href.includes(urlContains));
  if (titleContains !== undefined) record('title_contains', pageTitle(), pageTitle().includes(titleContains));

  if (isMet) reportFound(first, expectation);
  if (selector !== undefined && isMet && expectsRemoval(expectation)) reportFramesToRuleOut(selector);

  const isFinalMiss = !isMet && expectation.isLastTry && all.length === 0;
  const candidates = isFinalMiss && selector ? nearestCandidates(selector) : undefined;
  return { isMet, actual, matched: all.length, isSensitive: !!first && isSensitive(first), candidates };
}
