import { SECRET_REFERENCE, type Secrets } from '../privacy/secrets.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Step } from './format.ts';
import { targetsOf } from './steps.ts';
import { VARIABLE } from './variables.ts';

const PASSWORD_SELECTOR = /passw(?:or)?d|passphrase|passcode|pwd|\bpass\b|\bpw\b/i;

function isReference(text: string): boolean {
  return text.replace(SECRET_REFERENCE, '') === '';
}

/** The values that the entries typed into password fields, in clear. */
export function typedPasswordsIn(entries: JournalEntry[]): Set<string> {
  const values = entries.flatMap((entry) =>
    targetsOf(entry)
      .filter(({ selector }) => entry.passwordSelectors.includes(selector))
      .map(({ holder, valueKey }) => (valueKey ? String(holder[valueKey]) : '')),
  );
  return new Set(values.filter((value) => !isReference(value)));
}

/** Puts `{{secret:NAME}}` wherever a step enters a password. One value gets one name throughout. */
export class PasswordNames {
  /** Names by value. A configured secret keeps its own name. */
  readonly #names = new Map<string, string>();
  readonly #used = new Map<string, string>();

  constructor(private readonly secrets: Secrets) {
    for (const [name, { value }] of secrets.byName) if (value) this.#names.set(value, name);
  }

  /** The values that were replaced, by name. They must never be written. */
  get values(): ReadonlyMap<string, string> {
    return this.#used;
  }

  #nameFor(value: string): string {
    let name = this.#names.get(value);
    for (let number = 1; name === undefined; number++) {
      const candidate = number === 1 ? 'PASSWORD' : `PASSWORD_${number}`;
      if (!this.#used.has(candidate) && !this.secrets.byName.has(candidate)) name = candidate;
    }
    this.#names.set(value, name);
    this.#used.set(name, value);
    return name;
  }

  /** Changes the step in place. `isPassword` is called for each value that is not a configured secret. */
  conceal(step: Step, isPassword: (selector: string, value: string) => boolean): void {
    for (const { holder, selector, valueKey } of targetsOf(step)) {
      if (!valueKey || holder[valueKey] === undefined) continue;
      const value = String(holder[valueKey]);
      if (isReference(value) || !(this.#names.has(value) || isPassword(selector, value))) continue;
      holder[valueKey] = `{{secret:${this.#nameFor(value)}}}`;
    }
  }
}

/** Guesses from the selector, for a field that was never seen. "true" only ticks a box such as "Show password". */
export function seemsToBePassword(selector: string, value: string): boolean {
  return PASSWORD_SELECTOR.test(selector) && !/^(?:true|false)?$/.test(value.replace(VARIABLE, ''));
}
