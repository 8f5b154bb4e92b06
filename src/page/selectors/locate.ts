import { ToolError } from '../../core/errors.ts';
import { parseSelector, type SelectorPart } from '../../core/selectors.ts';
import { plural } from '../../core/text.ts';
import { isBehindModal } from '../dom/modal.ts';
import { isShown } from '../dom/names.ts';
import { findUp, type Root } from '../dom/nodes.ts';
import { isControl } from '../dom/roles.ts';
import { crossOriginFrames } from '../dom/roots.ts';
import { withDetails } from '../errors.ts';
import { isKnownRef } from '../outline/refs.ts';
import type { Target } from '../protocol.ts';
import { extras } from '../result-extras.ts';
import { nearestCandidates } from './candidates.ts';
import { type Hit, hitsOf } from './engines.ts';

export type Located = ReturnType<typeof locate>;

function requiresExactMatch(part: SelectorPart, exact: boolean): boolean {
  if (part.engine === 'role') return !part.isSubstring;
  return exact || ('isQuoted' in part && part.isQuoted);
}

/** Lower is better. Between equals, a control beats plain text: `text=Sign in` means the button, not the heading. */
function rankOf({ element, isExact }: Hit, part: SelectorPart): number {
  const visibility = isShown(element) ? Number(isBehindModal(element)) : 2;
  const isPlainText = part.engine === 'text' && !findUp(element, isControl);
  return visibility * 4 + (isExact ? 0 : 2) + Number(isPlainText);
}

/** Every match, best first: visible before hidden, exact before partial, then in document order. */
export function matchesOf(selector: string, exact = false, top: Root | Element = document, ranksCss = true): Element[] {
  let scopes = [top];
  for (const part of parseSelector(selector)) {
    const hits = scopes
      .flatMap((scope) => hitsOf(part, scope))
      .filter((hit) => hit.isExact || !requiresExactMatch(part, exact));
    const isRanked = hits.length > 1 && (ranksCss || part.engine !== 'css');
    const ranked = hits.map((hit) => ({ element: hit.element, rank: isRanked ? rankOf(hit, part) : 0 }));
    scopes = [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ element }) => element))];
  }
  return scopes as Element[];
}

/** Like `matchesOf`, but reports a miss to the host, which can then try the cross-origin frames. */
export function findAll(selector: string, exact = false, ranksCss = true): Element[] {
  const reportMiss = () => Object.assign(extras, { unsearchedFrames: crossOriginFrames().length });
  if (parseSelector(selector).some((part) => part.engine === 'ref' && !isKnownRef(part.value))) reportMiss();
  const all = matchesOf(selector, exact, document, ranksCss);
  if (all.length === 0) reportMiss();
  return all;
}

export function noMatch(selector: string): ToolError {
  const miss = (advice: string, candidates: string[]) =>
    new ToolError('no_match', `Nothing matches ${selector}. ${advice}`, { matched: 0, candidates });
  const rows = parseSelector(selector).filter(({ engine }) => engine === 'row');
  if (rows.some((row) => hitsOf(row, document).length === 0)) {
    // The nearest controls would be those of other records.
    return miss('No row says that. A long list may draw only the rows in view: scroll or filter it.', []);
  }
  const candidates = nearestCandidates(selector);
  const advice = candidates.length > 0 ? 'The nearest are in candidates.' : 'Take a snapshot to see what is there.';
  return miss(advice, candidates);
}

export function hasSelector<Args extends Partial<Target>>(args: Args): args is Args & Target {
  return args.selector !== undefined;
}

export function locate({ selector, nth = 0, exact }: Target) {
  const all = findAll(selector, exact);
  const element = all[nth];
  if (element) return { element, matched: all.length };
  if (all.length === 0) throw noMatch(selector);
  throw new ToolError(
    'no_match',
    `nth ${nth} is out of range: ${selector} matches ${plural(all.length, 'element')}, so nth can be 0 to ${all.length - 1}.`,
    { matched: all.length },
  );
}

export type Check<Checked> = (element: Element, matched: number) => Checked;

/** Locates a target and runs `check` on it. The result, or the error that `check` throws, includes `matched`. */
export function locateAndCheck<Checked>(target: Target, check: Check<Checked>): Located & Checked {
  const located = locate(target);
  try {
    return { ...located, ...check(located.element, located.matched) };
  } catch (error) {
    throw withDetails(error, { matched: located.matched });
  }
}
