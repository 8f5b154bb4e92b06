import { parseSelector, quote, type SelectorPart } from '../../core/selectors.ts';
import type { TargetHint } from '../../page/protocol.ts';
import { callCode, hasVariable, objectCode, stringLiteral, textCode } from './code.ts';
import { bestMatch, getByWholeLabel, getRowByText, wholeText } from './helpers.ts';

const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test'];
/** For these roles, Playwright computes the same name as an outline shows. Other roles are also found by their text. */
const NAMED_ROLES = new Set([
  ...['button', 'link', 'textbox', 'searchbox', 'checkbox', 'radio', 'combobox', 'option', 'tab', 'menuitem'],
  ...['menuitemcheckbox', 'menuitemradio', 'switch', 'heading', 'row', 'cell', 'img', 'slider', 'spinbutton'],
]);
/** "Email *" and "Email:" both count as the label Email. */
const LABEL_ENDING = '[\\s*:]*';

export interface Query {
  selector: string;
  nth?: number;
  exact?: boolean;
}

function needsWholeMatch(part: SelectorPart, exact = false): boolean {
  return part.engine === 'role' ? !part.isSubstring : exact || ('isQuoted' in part && part.isQuoted);
}

/** A regular expression, because Playwright's `exact` option is case-sensitive and a selector is not. */
export function wholeTextCode(text: string, flags = 'i', ending = '\\s*'): string {
  if (!hasVariable(text)) return String(wholeText(text, flags, ending));
  return callCode(wholeText.name, textCode(text), stringLiteral(flags), stringLiteral(ending));
}

function roleLocator(scope: string, role: string, name: string | undefined): string {
  const byRole = (options?: string) => callCode(`${scope}.getByRole`, textCode(role), options);
  if (name === undefined) return byRole();
  // Playwright trims and folds the spaces in a name, so its pattern need not allow for them.
  const byName = byRole(objectCode({ name: name.replace(/^\/\^\\s\*(.*)\\s\*\$\/i$/, '/^$1$$/i') }));
  return NAMED_ROLES.has(role) ? byName : `${byName}.or(${byRole()}.filter({ hasText: ${name} }))`;
}

function locatorOfPart(scope: string, part: SelectorPart, exact?: boolean): string {
  const isWhole = needsWholeMatch(part, exact);
  const wording = (text: string) => (isWhole ? wholeTextCode(text) : textCode(text));
  switch (part.engine) {
    case 'testid': {
      const css = TEST_ID_ATTRIBUTES.map((name) => `[${name}=${quote(part.value)}]`).join(', ');
      return `${scope}.locator(${textCode(css)})`;
    }
    case 'text':
      return `${scope}.getByText(${wording(part.value)})`;
    case 'placeholder':
      return `${scope}.getByPlaceholder(${wording(part.value)})`;
    case 'label':
      if (!isWhole) return `${scope}.getByLabel(${textCode(part.value)})`;
      return callCode(getByWholeLabel.name, scope, wholeTextCode(part.value, 'i', LABEL_ENDING));
    case 'row':
      return callCode(getRowByText.name, scope, wording(part.value));
    case 'role':
      return roleLocator(scope, part.value, part.name === undefined ? undefined : wording(part.name));
    default:
      return `${scope}.locator(${textCode(part.value)})`;
  }
}

/** A locator for everything that a selector matches. */
export function locateAll({ selector, exact }: Query): string {
  return parseSelector(selector).reduce((scope, part) => locatorOfPart(scope, part, exact), 'page');
}

export const visible = (locator: string) => `${locator}.filter({ visible: true })`;

/** A locator for the element that a flow would pick. Playwright refuses to act on a locator with several matches. */
export function locateOne(query: Query, { field, unique }: TargetHint = {}, { mayBeHidden = false } = {}): string {
  const { selector, nth, exact } = query;
  const all = locateAll(query);
  const parts = parseSelector(selector);
  const last = parts.at(-1) as SelectorPart;
  if (unique && parts.length === 1 && last.engine !== 'row') {
    // For a field, `unique` also means that no other label contains this one.
    return field && last.engine === 'label' ? `page.getByLabel(${textCode(last.value)})` : all;
  }
  const needsRanking = !unique && (last.engine === 'text' || ('isQuoted' in last && !needsWholeMatch(last, exact)));
  if (needsRanking) return `(await ${callCode(bestMatch.name, all, textCode(last.value), nth ? `${nth}` : undefined)})`;
  return `${mayBeHidden ? all : visible(all)}.${nth ? `nth(${nth})` : 'first()'}`;
}
