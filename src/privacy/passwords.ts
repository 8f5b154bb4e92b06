import { MASK } from '../core/text.ts';
import { matchesAt, replaceSpans, type Span, ValueFinder } from './finder.ts';
import { Masker } from './masker.ts';

const MAX_REMEMBERED = 20;
const MAX_PASSWORD_CHARS = 200;
const PARAMETER_START = /(?<=[?&#][^=&\s]{1,100}=)/y;
const PARAMETER_END = /(?![^&#\s"])/y;

/** What a session has typed into password fields, so that it can be kept out of addresses and logs. */
export class TypedPasswords {
  values: string[] = [];
  #finder = new ValueFinder();
  #masker = new Masker([]);

  add(value: string): void {
    if (!value || value.length > MAX_PASSWORD_CHARS || this.values.includes(value)) return;
    this.values = [...this.values, value].slice(-MAX_REMEMBERED);
    this.#masker = new Masker(this.values);
    this.#finder = new ValueFinder();
    for (const known of this.values) this.#finder.add(known);
  }

  maskAnywhere(text: string): string {
    return this.#masker.mask(text);
  }

  /** Safe for any result. A password may be a common word, so only its place in a query string is masked. */
  maskInAddresses(text: string): string {
    if (!text.includes('=')) return text;
    const isParameter = ({ start, end }: Span) =>
      matchesAt(PARAMETER_START, text, start) && matchesAt(PARAMETER_END, text, end);
    return replaceSpans(text, this.#finder.find(text).filter(isParameter), () => MASK);
  }
}
