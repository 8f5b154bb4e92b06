import { parseSelector, quote, type SelectorPart } from '../../core/selectors.ts';
import { best, labelled, rowSaying, saying, whole } from './helpers.ts';
import { method, optionsOf, type Source } from './source.ts';

const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test'];
/** Playwright knows these by the names that an outline gives them. */
const NAMED_ROLES = new Set([
  ...['button', 'link', 'textbox', 'searchbox', 'checkbox', 'radio', 'combobox', 'option', 'tab', 'menuitem'],
  ...['menuitemcheckbox', 'menuitemradio', 'switch', 'heading', 'row', 'cell', 'img', 'slider', 'spinbutton'],
]);

export interface Aim {
  selector: string;
  nth?: number;
  exact?: boolean;
}

function isWhole(part: SelectorPart, exact = false): boolean {
  return part.engine === 'role' ? !part.isSubstring : exact || ('isQuoted' in part && part.isQuoted);
}

function linkOf(source: Source, scope: string, part: SelectorPart, exact?: boolean): string {
  const wording = (text: string, ...more: string[]) =>
    isWhole(part, exact) ? source.call(whole, source.text(text), ...more) : source.text(text);
  switch (part.engine) {
    case 'testid': {
      const css = TEST_ID_ATTRIBUTES.map((name) => `[${name}=${quote(part.value)}]`).join(', ');
      return method(scope, 'locator', source.text(css));
    }
    case 'text':
      return method(scope, 'getByText', wording(part.value));
    case 'placeholder':
      return method(scope, 'getByPlaceholder', wording(part.value));
    case 'label':
      return source.call(labelled, scope, wording(part.value, '"i"', JSON.stringify('[\\s*:]*')));
    case 'row':
      return source.call(rowSaying, scope, wording(part.value));
    case 'role': {
      const role = source.text(part.value);
      const name = part.name === undefined ? undefined : wording(part.name);
      if (name && !NAMED_ROLES.has(part.value)) return source.call(saying, scope, role, name);
      return method(scope, 'getByRole', role, optionsOf({ name }));
    }
    default:
      return method(scope, 'locator', source.text(part.value));
  }
}

/** A locator for all that a selector matches. */
export function allOf(source: Source, { selector, exact }: Aim): string {
  return parseSelector(selector).reduce((scope, part) => linkOf(source, scope, part, exact), 'page');
}

export const visible = (locator: string) => `${locator}.filter({ visible: true })`;

/** A locator for the one element that a flow would pick. */
export function oneOf(source: Source, aim: Aim, { mayBeHidden = false } = {}): string {
  const all = allOf(source, aim);
  const last = parseSelector(aim.selector).at(-1) as SelectorPart;
  const isRanked = last.engine === 'text' || ('isQuoted' in last && !isWhole(last, aim.exact));
  if (isRanked) return `(await ${source.call(best, all, source.text(last.value), aim.nth ? `${aim.nth}` : undefined)})`;
  return `${mayBeHidden ? all : visible(all)}.${aim.nth ? `nth(${aim.nth})` : 'first()'}`;
}
