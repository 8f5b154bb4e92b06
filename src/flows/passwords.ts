import { SECRET_REFERENCE, type Secrets } from '../privacy/secrets.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Step } from './format.ts';
import { looksLikePassword, targetsOf } from './steps.ts';
import { VARIABLE } from './variables.ts';

function isReference(text: string): boolean {
  return text.replace(SECRET_REFERENCE, '') === '';
}

/** What the entries put into password fields, in clear. */
export function typedPasswordsIn(entries: JournalEntry[]): Set<string> {
  const values = entries.flatMap((entry) =>
    targetsOf(entry)
      .filter(({ selector }) => entry.passwordSelectors.includes(selector))
      .map(({ holder, entryKey }) => (entryKey ? String(holder[entryKey]) : '')),
  );
  return new Set(values.filter((value) => !isReference(value)));
}

/** Puts `{{secret:NAME}}` wherever a step enters a password. One value gets one name throughout. */
export class PasswordNames {
  /** By value. A configured secret keeps its own name. */
  readonly #names = new Map<string, string>();
  readonly #used = new Map<string, string>();

  constructor(private readonly secrets: Secrets) {
    for (const [name, { value }] of secrets.byName) if (value) this.#names.set(value, name);
  }

  /** The values that were taken out, by name. They must never be written. */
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

  /** Changes the step. `isPassword` is asked about each value that is not a configured secret. */
  conceal(step: Step, isPassword: (selector: string, value: string) => boolean): void {
    for (const { holder, selector, entryKey } of targetsOf(step)) {
      if (!entryKey || holder[entryKey] === undefined) continue;
      const value = String(holder[entryKey]);
      if (isReference(value) || !(this.#names.has(value) || isPassword(selector, value))) continue;
      holder[entryKey] = `{{secret:${this.#nameFor(value)}}}`;
    }
  }
}

/** For a step that was written and not recorded. "true" is what ticks a box such as "Show password". */
export function seemsToBePassword(selector: string, value: string): boolean {
  return looksLikePassword(selector) && !/^(?:true|false)?$/.test(value.replace(VARIABLE, ''));
}
