import { MASK } from '../../core/text.ts';
import { cached } from './cache.ts';
import { ancestorOf, attribute, closest, contains, is, isAttached, textContentOf } from './nodes.ts';
import { selectEverywhere } from './roots.ts';
import { isVisible, styleOf } from './visibility.ts';

const MAX_REMEMBERED = 20;
const MIN_DISTINCTIVE_CHARS = 8;
/** How many ancestors up from a field its "show password" widget may reach. */
const WIDGET_DEPTH = 2;
const PASSWORD_NAME = /(?:pass(?:word|wd|phrase)|pwd)(?:[-_]?(?:confirm(?:ation)?|input|field|\d))?\]?$/i;
const PASSWORD_LABEL = /^\W*(?:(?:enter|your|new|old|current|confirm|repeat) )*pass(?:word|phrase)\W*$/i;

/** The latest value of each password field, kept because a page may reveal it by replacing the field. */
const remembered = new Map<HTMLInputElement, { value: string; widget: Element }>();

const labelledAsPassword = cached(() => {
  const labels = selectEverywhere<HTMLLabelElement>('label');
  return new Set(labels.filter((label) => PASSWORD_LABEL.test(textContentOf(label))).map((label) => label.control));
});

/** Also knows a field that was revealed before we first saw it, by what it is called. */
function isPasswordField(input: HTMLInputElement): boolean {
  if (input.type === 'password' || remembered.has(input) || /-password/.test(input.autocomplete)) return true;
  if (input.type !== 'text') return false;
  return (
    [input.name, input.id].some((name) => PASSWORD_NAME.test(name)) ||
    [input.placeholder, attribute(input, 'aria-label') ?? ''].some((label) => PASSWORD_LABEL.test(label)) ||
    labelledAsPassword().has(input) ||
    /disc|circle|square/.test(styleOf(input).getPropertyValue('-webkit-text-security'))
  );
}

/** A password that could be an ordinary word is hidden only where it stands in for its field. */
function isDistinctive(password: string): boolean {
  return password.length >= MIN_DISTINCTIVE_CHARS && /\p{L}/u.test(password) && /[^\p{L} ]/u.test(password);
}

const knownPasswords = cached(() => {
  const inputs = selectEverywhere<HTMLInputElement>('input').filter(
    ({ type }) => type === 'password' || type === 'text',
  );
  for (const field of inputs.filter((input) => input.value && isPasswordField(input))) {
    remembered.set(field, { value: field.value, widget: ancestorOf(field, WIDGET_DEPTH) });
  }
  for (const oldest of [...remembered.keys()].slice(0, -MAX_REMEMBERED)) remembered.delete(oldest);
  return [...remembered].map(([field, known]) => ({ field, ...known })).sort((a, b) => b.value.length - a.value.length);
});

/** Call it before the page can change, so that a password is known by the time that it is revealed. */
export function notePasswords(): void {
  knownPasswords();
}

export function holdsPassword(input: HTMLInputElement | HTMLTextAreaElement): boolean {
  if (is(input, 'input') && isPasswordField(input)) return true;
  if (input.type !== 'text' && input.type !== 'textarea') return false;
  return knownPasswords().some(({ field, value, widget }) => {
    if (value !== input.value) return false;
    return isDistinctive(value) || (contains(widget, input) && !(isAttached(field) && isVisible(field)));
  });
}

/** Hides the passwords that the page has copied into its text. `holder` is given for the text of a single node. */
export function withoutPasswords(text: string, holder?: Element): string {
  if (knownPasswords().length === 0) return text;
  let masked = text;
  for (const { value, widget } of knownPasswords()) {
    if (isDistinctive(value)) masked = masked.replaceAll(value, MASK);
    else if (holder && text.trim() === value && contains(widget, holder) && !closest(holder, 'label, button, a')) {
      return text.replace(value, MASK);
    }
  }
  return masked;
}

/** The same for markup, in which a password may be escaped. */
export function markupWithoutPasswords(markup: string): string {
  let masked = markup;
  for (const { value } of knownPasswords().filter((known) => isDistinctive(known.value))) {
    const escaped = value.replaceAll('&', '&amp;');
    const asText = escaped.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const forms = [value, asText, ...[escaped, asText].map((form) => form.replaceAll('"', '&quot;'))];
    for (const form of forms) masked = masked.replaceAll(form, MASK);
  }
  return masked;
}
