import { parseSelector, type SelectorPart, splitSelector, TEST_ID_ATTRIBUTES } from '../../core/selectors.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { shownNameOf } from '../dom/icons.ts';
import { nameOf } from '../dom/names.ts';
import { attribute, closest, contains, findUp, textContentOf } from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { shownControls } from './candidates.ts';
import { descriptionsOf, durableSelectorsOf } from './durable.ts';
import { findAll, matchesOf } from './locate.ts';
import { areNearNames } from './near-names.ts';

export interface LostTarget {
  selector: string;
  fallbacks: string[];
  exact?: boolean;
  nth?: number;
}

function wordingOf(part: SelectorPart): string | undefined {
  if (part.engine === 'role') return part.name;
  return 'isQuoted' in part ? part.value : undefined;
}

const targetOf = (selector: string) => parseSelector(selector).at(-1) as SelectorPart;
const scopeOf = (selector: string) => splitSelector(selector).slice(0, -1).join(' >> ');

/** `#saveButton` and `[name=save]` both say "save". */
function identifierIn({ value }: SelectorPart): string {
  const [, identifier = value] = /(?:#|=["']?)([^"'\]]+)["']?\]?$/.exec(value) ?? [];
  return identifier.replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, ' ').replace(/\b(?:btn|button|link|input|field)\b/gi, '');
}

/** What a target's selectors say of the control that they were written for. */
class Identity {
  readonly #role: string | undefined;
  readonly #named: SelectorPart | undefined;
  readonly #own: SelectorPart;
  readonly #testId: string | undefined;
  /** The rows, dialogs, forms or frames that the control was in. Another of those has the same buttons. */
  readonly #scopes: Element[][];

  constructor({ selector, fallbacks }: LostTarget) {
    const selectors = [selector, ...fallbacks];
    const targets = selectors.map(targetOf);
    this.#own = targetOf(selector);
    this.#role = targets.find(({ engine }) => engine === 'role')?.value;
    this.#named = targets.find(wordingOf);
    this.#testId = targets.find(({ engine }) => engine === 'testid')?.value;
    this.#scopes = selectors
      .filter((each) => each === selector || wordingOf(targetOf(each)))
      .map(scopeOf)
      .filter(Boolean)
      .map((scope) => matchesOf(scope));
  }

  get candidates(): Element[] {
    return [...new Set((this.#scopes[0] ?? [document]).flatMap((scope) => shownControls(scope)))];
  }

  get isNamed(): boolean {
    return this.#named !== undefined;
  }

  #hasRole(control: Element): boolean {
    if (this.#role) return roleOf(control) === this.#role;
    const engine = this.#named?.engine;
    if (engine === 'label' || engine === 'placeholder') return fieldKindOf(control) !== undefined;
    return engine === undefined || (isControl(control) && !fieldKindOf(control));
  }

  #hasName(control: Element, isConfirmed: boolean): boolean {
    const isEnglish = /^(?:en\b|$)/i.test(attribute(closest(control, '[lang]') ?? control, 'lang') ?? '');
    const names = [shownNameOf(control)];
    const engine = this.#named?.engine;
    if (engine === 'text') names.push(textContentOf(control));
    if (engine === 'placeholder') names.push(attribute(control, 'placeholder') ?? '');
    // An id says little of a button whose words can be read, since the next button may inherit it.
    if (!engine && (fieldKindOf(control) || !nameOf(control))) {
      names.push(...['name', 'id', ...TEST_ID_ATTRIBUTES].map((name) => attribute(control, name) ?? ''));
    }
    const wanted = (this.#named && wordingOf(this.#named)) ?? identifierIn(this.#own);
    return names.some((name) => areNearNames(wanted, name, { isEnglish, isConfirmed }));
  }

  /** `delete-8` is the button of another record than `delete-7`. */
  #isOfOtherRecord(control: Element): boolean {
    const withoutNumbers = (id?: string | null) => id?.replace(/\d+/g, '0');
    const ids = TEST_ID_ATTRIBUTES.map((name) => attribute(control, name)).filter(Boolean);
    return ids.some((id) => id !== this.#testId && withoutNumbers(id) === withoutNumbers(this.#testId));
  }

  fits(element: Element, isConfirmed: boolean): boolean {
    const isInScope = this.#scopes.every((matches) => matches.some((scope) => contains(scope, element)));
    const isWithinControl = !this.#role || roleOf(element) !== this.#role;
    const control = (isWithinControl && findUp(element, isControl)) || element;
    return (
      isInScope && this.#hasRole(control) && this.#hasName(control, isConfirmed) && !this.#isOfOtherRecord(control)
    );
  }
}

/** For a selector that matches nothing, another that matches what is plainly the same control, and only that. */
export function sameControl(target: LostTarget): string | null {
  if (findAll(target.selector, target.exact).length > 0) return null;
  const identity = new Identity(target);
  const fallback = target.fallbacks.find((selector) => {
    const [element, another] = matchesOf(selector, target.exact);
    return element && !another && identity.fits(element, !wordingOf(targetOf(selector)));
  });
  if (fallback || !identity.isNamed || target.nth) return fallback ?? null;

  // A sibling that comes anywhere near leaves it open which of them the control has become.
  const [renamed, another] = identity.candidates.filter((control) => identity.fits(control, true));
  if (!renamed || another || !identity.fits(renamed, false)) return null;
  const scope = scopeOf(target.selector);
  const scoped = scope ? descriptionsOf(renamed).map((description) => `${scope} >> ${description}`) : undefined;
  const matchesItAlone = (selector: string) => matchesOf(selector).length === 1 && matchesOf(selector)[0] === renamed;
  return (scoped ?? durableSelectorsOf(renamed)).find(matchesItAlone) ?? null;
}
