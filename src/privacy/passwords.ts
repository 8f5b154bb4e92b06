import { maskerFor } from './masker.ts';

const MAX_REMEMBERED = 20;
const MAX_PASSWORD_CHARS = 200;
const MIN_CHARS_IN_PROSE = 4;

/** What a session has typed into password fields, so that it can be kept out of addresses and logs. */
export class TypedPasswords {
  values: string[] = [];
  #inAddresses = maskerFor([]);
  maskAnywhere = maskerFor([]);

  add(value: string): void {
    if (!value || value.length > MAX_PASSWORD_CHARS || this.values.includes(value)) return;
    this.values = [...this.values, value].slice(-MAX_REMEMBERED);
    this.#inAddresses = maskerFor(this.values, { before: '(?<=[?&#][^=&\\s]{1,100}=)', after: '(?![^&#\\s"])' });
    this.maskAnywhere = maskerFor(this.values.filter((known) => known.length >= MIN_CHARS_IN_PROSE));
  }

  /** Safe for any result. A password may be a common word, so only its place in a query string is masked. */
  maskInAddresses(text: string): string {
    return text.includes('=') ? this.#inAddresses(text) : text;
  }
}
