import { unusedName } from '../core/text.ts';
import { Detector } from '../privacy/detect.ts';
import { SECRET_REFERENCE } from '../privacy/secrets.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import type { Step } from './format.ts';
import { entriesOf, targetsOf } from './steps.ts';
import { VARIABLE } from './variables.ts';

const PASSWORD_SELECTOR = /passw(?:or)?d|passphrase|passcode|pwd|\bpass\b|\bpw\b/i;

function isReference(text: string): boolean {
  return text.replace(SECRET_REFERENCE, '') === '';
}

/** The values that a call typed into password fields, in clear. */
function typedPasswordsOf(entry: JournalEntry): string[] {
  const targets = targetsOf(entry).filter(({ selector }) => entry.passwordSelectors.includes(selector));
  const values = targets.map(({ holder, valueKey }) => (valueKey ? String(holder[valueKey]) : ''));
  return values.filter((value) => !isReference(value));
}

/** The credentials that one text of a request holds in clear. `key` is the name of its header or field. */
export function credentialsAt(key: string, text: string): string[] {
  const found = new Set<string>();
  const detector = new Detector((value) => found.add(value));
  detector.pair(key, /authorization$/i.test(key) ? text.replace(/^\w+ +/, '') : text);
  return [...found].filter((value) => !value.includes('{{') && text.includes(value));
}

/** Puts `{{secret:NAME}}` wherever a step enters a password. One value gets one name throughout. */
export class PasswordNames {
  /** What the session has typed into password fields. */
  readonly typed: Set<string>;
  /** The values that were replaced, by name. They must never be written. */
  readonly values = new Map<string, string>();
  /** Names by value. A configured secret keeps its own name. */
  readonly #names = new Map<string, string>();

  constructor(private readonly session: Session) {
    this.typed = new Set(session.journal.entries.flatMap(typedPasswordsOf));
    for (const [name, { value }] of session.host.secrets.byName) if (value) this.#names.set(value, name);
  }

  #nameFor(value: string): string {
    const isTaken = (name: string) => this.values.has(name) || this.session.host.secrets.byName.has(name);
    const name = this.#names.get(value) ?? unusedName('PASSWORD', isTaken);
    this.#names.set(value, name);
    this.values.set(name, value);
    return name;
  }

  /** Changes the step in place. `isPassword` judges a value that is neither a secret nor a typed password. */
  conceal(step: Step, isPassword?: (selector: string, value: string) => boolean): void {
    for (const { holder, selector, key } of entriesOf(step)) {
      const value = String(holder[key]);
      if (step.tool === 'http_request' && !this.#names.has(value)) {
        const named = (text: string, found: string) =>
          text.includes(found) ? text.replaceAll(found, `{{secret:${this.#nameFor(found)}}}`) : text;
        holder[key] = credentialsAt(key, value).reduce(named, value);
        if (holder[key] !== value) continue;
      }
      const isPrivate = this.#names.has(value) || this.typed.has(value) || (selector && isPassword?.(selector, value));
      if (isPrivate && !isReference(value)) holder[key] = `{{secret:${this.#nameFor(value)}}}`;
    }
  }
}

/** Guesses from the selector, for a field that was never seen. "true" only ticks a box such as "Show password". */
export function seemsToBePassword(selector: string, value: string): boolean {
  return PASSWORD_SELECTOR.test(selector) && !/^(?:true|false)?$/.test(value.replace(VARIABLE, ''));
}
