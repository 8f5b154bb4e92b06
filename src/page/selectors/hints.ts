import { withoutMargins } from '../../core/excerpt.ts';
import { parseSelector, type SelectorPart, splitSelector, TEST_ID_ATTRIBUTES } from '../../core/selectors.ts';
import { isShown } from '../dom/names.ts';
import {
  attribute,
  closest,
  contains,
  matches,
  selectAll,
  selfAndAncestorsOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { roleOf } from '../dom/roles.ts';
import type { Placement, Sighting, Target, TargetHint } from '../protocol.ts';
import { descriptionsOf, durableSelectorsOf, pathTo } from './durable.ts';
import { hitsOf } from './engines.ts';
import { framesAround } from './frame-path.ts';
import { matchesOf } from './locate.ts';

/** Ordering means measuring every match. */
const MAX_ORDERED_MATCHES = 50;

/** The matches if every wording may be a part of an element's, as Playwright has it by default. */
function looseMatchesOf(parts: SelectorPart[]): Element[] {
  let scopes: (Document | Element)[] = [document];
  for (const part of parts) {
    scopes = [...new Set(scopes.flatMap((scope) => hitsOf(part, scope)).map(({ element }) => element))];
  }
  return scopes as Element[];
}

function cssOfRow(row: Element): string | undefined {
  const tag = CSS.escape(tagOf(row));
  const ancestors = [...selfAndAncestorsOf(row)].filter((each) => each.getRootNode() === row.getRootNode());
  const path = ancestors.map((each) => CSS.escape(tagOf(each))).reverse();
  const candidates = [tag, ...[...row.classList].slice(0, 1).map((name) => `${tag}.${CSS.escape(name)}`)];
  const isAlone = (css: string) => !row.parentElement?.closest(css) && selectAll(row, css).length === 0;
  return [...candidates, path.join(' > ')].find(isAlone);
}

function isInOrder(element: Element, all: Element[], nth = 0): boolean {
  const precedes = (other: Element) => element.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING;
  return isShown(element) && all.filter((other) => precedes(other) && isShown(other)).length === nth;
}

/** What each link of a chain matched on the way to the element. It is nothing for a link outside its frame. */
function holdersOf(element: Element, { selector, exact }: Target): (Element | undefined)[] {
  const links = splitSelector(selector);
  const holds = (other: Element) => other.ownerDocument === element.ownerDocument && contains(other, element);
  const outer = links.slice(1).map((_, index) => links.slice(0, index + 1).join(' >> '));
  return [...outer.map((chain) => matchesOf(chain, exact, document, false).findLast(holds)), element];
}

function placementOf(element: Element, target: Target, allLoose: Element[]): Placement {
  const { selector, exact, nth } = target;
  const parts = parseSelector(selector);
  const isInFrame = (other: Element) => other.ownerDocument === element.ownerDocument;
  const loose = allLoose.filter(isInFrame);
  const all = loose.length === 1 ? loose : matchesOf(selector, exact, document, false).filter(isInFrame);
  const frames = framesAround(element);
  const holders = holdersOf(element, target);
  const holderFor = (engine: string) => {
    const [only, other] = holders.filter((_, index) => parts[index]?.engine === engine);
    return other ? undefined : only;
  };
  const [row, tested, labelled] = ['row', 'testid', 'label'].map(holderFor);
  const testId = parts.find(({ engine }) => engine === 'testid')?.value;
  const wrapsText = labelled && closest(labelled, 'label') && textContentOf(labelled).trim();
  const isOrdered = all.length > 1 && all.length <= MAX_ORDERED_MATCHES;
  return {
    frames: frames.length > 0 ? frames : undefined,
    outerLinks: parts.findLastIndex(({ engine }, index) => engine === 'frame' || !holders[index]) + 1 || undefined,
    unique: all.length === 1,
    sharesWording: loose.length > all.length,
    inOrder: isOrdered ? isInOrder(element, all, nth) : undefined,
    role: (wrapsText && roleOf(labelled)) || undefined,
    testId: tested && TEST_ID_ATTRIBUTES.find((name) => attribute(tested, name) === testId),
    row: row && cssOfRow(row),
  };
}

/** Hidden twins do not count, and an id around the element may set it apart. A CSS path is the last resort. */
function selectorToExport(element: Element): string | undefined {
  const isSeen = isShown(element);
  // Playwright finds nothing hidden by its role.
  const suits = (selector: string) => isSeen || !/(?:^|>> )role=/.test(selector);
  const isOnlyOne = (selector: string) => {
    const [first, second] = matchesOf(withoutMargins(selector));
    return first === element && (!second || (isSeen && !isShown(second)));
  };
  const durable = durableSelectorsOf(element).find((selector) => suits(selector) && selector !== pathTo(element));
  if (durable) return durable;
  const descriptions = [
    ...descriptionsOf(element),
    ...(matches(element, 'input[type=file]') ? ['input[type=file]'] : []),
  ].filter(suits);
  const holder = element.parentElement?.closest('[id]:not([id=""])');
  const scoped = holder ? descriptions.map((each) => `#${CSS.escape(attribute(holder, 'id') ?? '')} >> ${each}`) : [];
  return [...descriptions, ...scoped, pathTo(element)].find(isOnlyOne);
}

export function sightingOf(element: Element): Sighting | undefined {
  const selector = selectorToExport(element);
  if (selector === undefined) return undefined;
  const target = { selector: withoutMargins(selector) };
  return { selector, ...placementOf(element, target, looseMatchesOf(parseSelector(target.selector))) };
}

/** What an export needs in order to find the element that a selector led to: a match, or a control by one. */
export function hintFor(used: Element, target: Target): TargetHint {
  const loose = looseMatchesOf(parseSelector(target.selector));
  const named = loose.includes(used) ? used : (matchesOf(target.selector, target.exact)[target.nth ?? 0] ?? used);
  const placement = placementOf(named, target, loose);
  // Playwright goes from a label to its field by itself.
  const isReached = named === used || (closest(named, 'label') as HTMLLabelElement | undefined)?.control === used;
  return {
    ...placement,
    ranked: placement.inOrder === false ? sightingOf(named) : undefined,
    control: isReached ? undefined : sightingOf(used),
  };
}
