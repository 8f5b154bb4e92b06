import { parseSelector, type SelectorPart, splitSelector } from '../../core/selectors.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { shownNameOf } from '../dom/icons.ts';
import { nameOf } from '../dom/names.ts';
import { attribute, closest, contains, findUp, textContentOf } from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { shownControls } from './candidates.ts';
import { durableSelectorsOf } from './durable.ts';
import { TEST_ID_ATTRIBUTES } from './engines.ts';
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
  /** The rows or other named parts of the page that the control was in. Another record has the same buttons. */
  readonly scopes: Element[] | undefined;

  constructor({ selector, fallbacks }: LostTarget) {
    const chains = [selector, ...fallbacks].map(parseSelector);
    const targets = chains.flatMap((chain) => chain.slice(-1));
    this.#own = targets[0] as SelectorPart;
    this.#role = targets.find(({ engine }) => engine === 'role')?.value;
    this.#named = targets.find(wordingOf);
    const scope = splitSelector(selector).slice(0, -1).join(' >> ');
    this.scopes = chains[0]?.slice(0, -1).some(wordingOf) ? matchesOf(scope) : undefined;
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

  #hasName(control: Element): boolean {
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
    return names.some((name) => areNearNames(wanted, name, isEnglish));
  }

  fits(element: Element): boolean {
    const isInScope = this.scopes?.some((scope) => contains(scope, element)) ?? true;
    const isWithinControl = !this.#role || roleOf(element) !== this.#role;
    const control = (isWithinControl && findUp(element, isControl)) || element;
    return isInScope && this.#hasRole(control) && this.#hasName(control);
  }
}

/** For a selector that matches nothing, another that matches what is plainly the same control, and only that. */
export function sameControl(target: LostTarget): string | null {
  if (findAll(target.selector, target.exact).length > 0) return null;
  const identity = new Identity(target);
  const fallback = target.fallbacks.find((selector) => {
    const [element, another] = matchesOf(selector, target.exact);
    return element && !another && identity.fits(element);
  });
  if (fallback || !identity.isNamed || target.nth) return fallback ?? null;

  const controls = new Set((identity.scopes ?? [document]).flatMap((scope) => shownControls(scope)));
  const [renamed, another] = [...controls].filter((control) => identity.fits(control));
  return (renamed && !another && durableSelectorsOf(renamed)[0]) || null;
}
