import { framePositionsIn, parseSelector, quote, type SelectorPart, TEST_ID_ATTRIBUTES } from '../../core/selectors.ts';
import type { Placement, Sighting, TargetHint } from '../../page/protocol.ts';
import { wasSeen } from '../hints.ts';
import { callCode, escapeRegExp, hasVariable, NotExportable, objectCode, stringLiteral, textCode } from './code.ts';
import { rowAround } from './helpers.ts';

/** For these roles, Playwright computes the same name as an outline shows. Other roles are also found by their text. */
const NAMED_ROLES = new Set([
  ...['button', 'link', 'textbox', 'searchbox', 'checkbox', 'radio', 'combobox', 'option', 'tab', 'menuitem'],
  ...['menuitemcheckbox', 'menuitemradio', 'switch', 'heading', 'row', 'cell', 'img', 'slider', 'spinbutton'],
]);
/** "Email *" and "Email:" both count as the label Email. */
const LABEL_ENDING = '[\\s*:]*';
const NAMES_A_FRAME = /(?:^|[\s>])i?frame(?:[#.:]\S*|\[[^\]]*\])*$/;

export interface Query {
  selector: string;
  nth?: number;
  exact?: boolean;
}

/** What a locator is written for. `root` is the page or the frame, and `isPlain` lets any wording match as a part. */
interface Setting {
  root: string;
  exact?: boolean;
  hint: Placement;
  isPlain: boolean;
}

function needsWholeMatch(part: SelectorPart, exact = false): boolean {
  return part.engine === 'role' ? !part.isSubstring : exact || ('isQuoted' in part && part.isQuoted);
}

const wordsPattern = (text: string) => text.trim().split(/\s+/).map(escapeRegExp).join('\\s+');

/** The arguments that match a whole text. Playwright's `exact` is case-sensitive, and a selector is not. */
export function wholeText(text: string, ending = '\\s*', flags = 'i'): [string, string?] {
  return hasVariable(text) ? [textCode(text), '{ exact: true }'] : [`/^\\s*${wordsPattern(text)}${ending}$/${flags}`];
}

/** Playwright trims and folds the spaces in a name, so its pattern need not allow for them. */
function nameOptions(name: string, isWhole: boolean, ending = ''): string | undefined {
  if (!isWhole || hasVariable(name)) return objectCode({ name: textCode(name), exact: isWhole || undefined });
  return objectCode({ name: `/^${wordsPattern(name).replaceAll('\\s+', ' ')}${ending}$/i` });
}

function roleLocator(scope: string, role: string, name: string | undefined, isWhole: boolean): string {
  const byRole = (options?: string) => callCode(`${scope}.getByRole`, textCode(role), options);
  if (name === undefined) return byRole();
  const byName = byRole(nameOptions(name, isWhole));
  const byText = `${byRole()}.filter({ hasText: ${isWhole ? wholeText(name)[0] : textCode(name)} })`;
  if (role === 'listitem') return byText;
  return NAMED_ROLES.has(role) ? byName : `${byName}.or(${byText})`;
}

function labelLocator(scope: string, label: string, hint: Placement): string {
  const byRole = (role: string) =>
    callCode(`${scope}.getByRole`, stringLiteral(role), nameOptions(label, true, LABEL_ENDING));
  if (hint.role) return byRole(hint.role);
  const byLabel = callCode(`${scope}.getByLabel`, ...wholeText(label, LABEL_ENDING));
  return wasSeen(hint) ? byLabel : `${byLabel}.or(${byRole('combobox')}).or(${byRole('textbox')})`;
}

/** A row's text never cuts a number: "Order 17" is not in Order 171. */
function rowLocator(scope: string, text: string, isWhole: boolean, { root, hint }: Setting): string {
  const mayCutNumber = /^\d|\d$/.test(text) && !hasVariable(text);
  const bounded = `/${/^\d/.test(text) ? '(?<!\\d)' : ''}${wordsPattern(text)}${/\d$/.test(text) ? '(?!\\d)' : ''}/i`;
  const wording = isWhole ? wholeText(text) : [mayCutNumber ? bounded : textCode(text)];
  if (!hint.row) return callCode(rowAround.name, callCode(`${scope}.getByText`, ...wording));
  const filter = isWhole || mayCutNumber ? { has: callCode(`${root}.getByText`, ...wording) } : { hasText: wording[0] };
  return `${scope}.locator(${stringLiteral(hint.row)}).filter(${objectCode(filter)})`;
}

function frameLocator(scope: string, frame: string): string {
  const steps = framePositionsIn(frame)?.map((position) => `.frameLocator('iframe, frame >> nth=${position}')`);
  return scope + (steps?.join('') ?? `.frameLocator(${textCode(`iframe[src^=${quote(frame)}]`)})`);
}

function locatorOfPart(scope: string, part: SelectorPart, setting: Setting): string {
  const { hint, exact, isPlain } = setting;
  const isWhole = !isPlain && needsWholeMatch(part, exact);
  const wording = isWhole ? wholeText(part.value) : [textCode(part.value)];
  switch (part.engine) {
    case 'testid': {
      if (hint.testId === TEST_ID_ATTRIBUTES[0]) return `${scope}.getByTestId(${textCode(part.value)})`;
      const attributes = hint.testId ? [hint.testId] : TEST_ID_ATTRIBUTES;
      return `${scope}.locator(${textCode(attributes.map((name) => `[${name}=${quote(part.value)}]`).join(', '))})`;
    }
    case 'text':
      return callCode(`${scope}.getByText`, ...wording);
    case 'placeholder':
      return callCode(`${scope}.getByPlaceholder`, ...wording);
    case 'label':
      return isWhole ? labelLocator(scope, part.value, hint) : `${scope}.getByLabel(${textCode(part.value)})`;
    case 'row':
      return rowLocator(scope, part.value, isWhole, setting);
    case 'role':
      return roleLocator(scope, part.value, part.name, isWhole);
    case 'frame':
      return frameLocator(scope, part.value);
    default:
      return `${scope}.locator(${textCode(part.value)})`;
  }
}

/** The page, or the frame in it where an element was seen. */
export function rootOf(page: string, { frames = [] }: Placement = {}): string {
  if (frames === null) throw new NotExportable('its selector was used in different frames, so start it with frame=');
  return frames.reduce((scope, frame) => `${scope}.frameLocator(${stringLiteral(frame)})`, page);
}

/** A locator for everything that a selector matches. */
export function locateAll(page: string, { selector, exact }: Query, hint: Placement = {}, isPlain = false): string {
  const parts = parseSelector(selector).slice(hint.outerLinks);
  const setting = { root: rootOf(page, hint), exact, hint, isPlain };
  let scope = setting.root;
  for (const [index, part] of parts.entries()) {
    const entersFrame = part.engine === 'css' && index < parts.length - 1 && NAMES_A_FRAME.test(part.value);
    scope = entersFrame ? `${scope}.frameLocator(${textCode(part.value)})` : locatorOfPart(scope, part, setting);
    if (entersFrame || part.engine === 'frame') setting.root = scope;
  }
  return scope === setting.root ? `${scope}.locator('html')` : scope;
}

export const visible = (locator: string) => `${locator}.filter({ visible: true })`;

/** A sighting tells of its own document's frames only, so it takes those of the element that it belongs to. */
export function locateSighting(page: string, sighting: Sighting, { frames }: Placement): string {
  return locateOne(page, sighting, { ...sighting, frames });
}

/** The element was the only match, even with its wording as a part. Version 0.6.0 knew that only of a field's label. */
export function isPlainlyUnique(selector: string, hint: TargetHint = {}): boolean {
  const [first, second] = parseSelector(selector);
  const isLabelOfField = hint.field !== undefined && first?.engine === 'label' && !second;
  return hint.unique === true && (wasSeen(hint) ? !hint.sharesWording : isLabelOfField);
}

/** A locator for the element that a flow would pick. Playwright refuses to act on a locator with several matches. */
export function locateOne(page: string, query: Query, hint: TargetHint = {}, { mayBeHidden = false } = {}): string {
  const { selector, nth, exact } = query;
  if (hint.ranked) return locateSighting(page, hint.ranked, hint);
  const all = locateAll(page, query, hint, isPlainlyUnique(selector, hint));
  if (hint.unique) return all;
  const candidates = mayBeHidden && !hint.inOrder ? all : visible(all);
  if (nth) return `${candidates}.nth(${nth})`;
  // A flow ranks these by more than their order. So the test refuses several matches, and never takes a wrong one.
  const isRanked = (part: SelectorPart) =>
    part.engine === 'text' || ('isQuoted' in part && !needsWholeMatch(part, exact));
  return hint.inOrder || !parseSelector(selector).some(isRanked) ? `${candidates}.first()` : candidates;
}
