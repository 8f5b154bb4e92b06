import { tryParseJson, UUID } from '../../core/text.ts';
import { isCredentialName, JWT } from '../../privacy/credentials.ts';
import { holdsCredential } from '../../privacy/detect.ts';
import { MIN_SEARCHED_CHARS, replaceSpans, ValueFinder } from '../../privacy/finder.ts';
import type { BugMetadata, MaskKind } from '../format.ts';
import { type Occurrence, occurrencesIn } from './occurrences.ts';
import type { Context } from './syntax/region.ts';

const WHOLE_JWT = new RegExp(`^${JWT.source}$`);
const WHOLE_UUID = new RegExp(`^${UUID.source}$`, 'i');
const DIGITS = /^\d{4,}$/;
/** Where this is a key or an attribute, something that the file does not hold may know it by that name. */
const COMMON_NAME = /^(?:[a-z_ -]{1,24}|\d{1,8}|.{1,3})$/i;
/** The year 2100, so that a page that checks its token's expiry accepts the token in any later replay. */
const FAR_EXPIRY = 4_102_444_800;

interface Entry {
  kind: MaskKind;
  name: string;
  placeholder: string;
  count: number;
  /** The page's code or data uses the value as a name, so strings that hold it may refer to that name. */
  isName?: boolean;
  /** In how many places it was left for that reason. */
  left?: number;
}

/** No programmer chose such a name, so it can be changed wherever it stands. */
function isRandom(value: string): boolean {
  return value.length >= 16 && /\d\D+\d/.test(value) && /^[\w.~+/=-]+$/.test(value) && !/\.[a-z]+\d?\./i.test(value);
}

function isUsedAsName({ value, place, isInScript, label }: Occurrence): boolean {
  if (place === 'code') return !isRandom(value);
  if (place === 'number') return Boolean(isInScript) && !namesCredential(label);
  return place === 'name' && COMMON_NAME.test(value);
}

/** In code, `key` and `code` are seldom the names of credentials. */
function namesCredential(label = ''): boolean {
  return /^pw$/i.test(label) || (isCredentialName(label) && !/^(?:key|code)$/i.test(label));
}

function isReplaceable(found: Occurrence, { kind, isName, placeholder }: Entry, text: string): boolean {
  const { value, place, label, isInScript, isPiece } = found;
  if (isUsedAsName(found)) return false;
  // What was only guessed to be a credential, and runs across the syntax, is code.
  if (isPiece) return kind !== 'key';
  if (place === 'code') return /^[a-z_$][\w$]*$/i.test(text.slice(found.start, found.end)) && /^\w+$/.test(placeholder);
  if (place === 'number' && !DIGITS.test(value)) return false;
  if (isInScript && value.length < MIN_SEARCHED_CHARS) return namesCredential(label);
  if (place === 'text' || !isName) return true;
  return namesCredential(label) && !(kind === 'key' && (isInScript || label === 'token'));
}

/** A PIN must stay a number, and an e-mail address or a UUID must stay one, or the page would refuse the placeholder. */
function placeholderFor(value: string, number: number): string {
  const serial = String(number).padStart(3, '0');
  if (/^[^\s@]+@[\w-]+(?:\.[\w-]+)+$/.test(value)) return `masked_${serial}@example.invalid`;
  if (WHOLE_UUID.test(value)) return `00000000-0000-4000-8000-${serial.padStart(12, '0')}`;
  if (!DIGITS.test(value)) return `Masked_Value_${serial}`;
  const digits = serial.padStart(value.length - 1, '0');
  return `9${digits}` === value ? `8${digits}` : `9${digits}`;
}

function claimsOf(token: string): object {
  const payload = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
  return tryParseJson(payload) ?? {};
}

/** Gives each private value one placeholder, and replaces the value with it everywhere. */
export class Placeholders {
  readonly #byValue = new Map<string, Entry>();
  readonly #finder = new ValueFinder();
  /** What `survey` found, so that no bundle is parsed twice. */
  readonly #surveyed = new Map<string, { context: Context; found: Occurrence[] }>();

  get masked(): BugMetadata['masked'] {
    const used = [...this.#byValue.values()].filter(({ count }) => count > 0);
    return used.map(({ kind, name, placeholder, count }) => ({ kind, name, standIn: placeholder, count }));
  }

  /** The private values that had to stay in some places. A guess that was masked nowhere was only ever code. */
  get unmasked(): NonNullable<BugMetadata['unmasked']> {
    const kept = [...this.#byValue.values()].filter(({ left, count, kind }) => left && (count > 0 || kind !== 'key'));
    return kept.map(({ kind, name, left = 0 }) => ({ kind, name, count: left }));
  }

  /** A value that is added twice keeps its first kind and name. */
  add(value: string, kind: MaskKind, name: string, placeholder = placeholderFor(value, this.#byValue.size + 1)): void {
    if (value === '' || this.#byValue.has(value)) return;
    this.#byValue.set(value, { kind, name, placeholder, count: 0 });
    this.#finder.add(value, { inParts: kind === 'secret' });
  }

  /** Pages often send what was typed in base64. */
  addTyped(value: string, kind: MaskKind, name: string): void {
    this.add(value, kind, name);
    const placeholder = this.#byValue.get(value)?.placeholder;
    const base64 = (text: string) => Buffer.from(text).toString('base64');
    if (placeholder && value.length >= MIN_SEARCHED_CHARS) {
      this.add(base64(value), kind, `${name} in base64`, base64(placeholder));
    }
  }

  /** For a value that is too short to search for, because it would match unrelated text. */
  replaceOnlyHere(value: string, kind: MaskKind, name: string): string {
    const placeholder = placeholderFor(value, this.#byValue.size + 1);
    if (!this.#byValue.has(value)) this.#byValue.set(value, { kind, name, placeholder, count: 0 });
    return this.use(value);
  }

  /** Pages decode their own JWT, so its placeholder is an unsigned JWT that keeps the claims that are not credentials. */
  #unsigned(token: string, placeholder: string): string {
    const kept = (name: string, claim: unknown) => {
      if (name === 'exp') return FAR_EXPIRY;
      if (typeof claim !== 'string') return claim;
      const isCredential = /^(?:jti|nonce)$/.test(name) || holdsCredential(name, claim) || claim.includes('eyJ');
      return isCredential ? placeholder : this.replaceIn(claim);
    };
    const parts = [{ alg: 'none' }, { masked: placeholder, ...claimsOf(token) }];
    const encoded = parts.map((part) => Buffer.from(JSON.stringify(part, kept)).toString('base64url'));
    return [...encoded, placeholder].join('.');
  }

  use(value: string): string {
    const masked = this.#byValue.get(value);
    if (!masked) return value;
    masked.count++;
    return WHOLE_JWT.test(value) ? this.#unsigned(value, masked.placeholder) : masked.placeholder;
  }

  /** Notes which values the page uses as names. Call it for all the page's code, after the last `add`. */
  survey(text: string, context: Context): void {
    const found = occurrencesIn(text, this.#finder, context);
    this.#surveyed.set(text, { context, found });
    for (const { value } of found.filter(isUsedAsName)) this.#entryOf(value).isName = true;
  }

  #entryOf(value: string): Entry {
    return this.#byValue.get(value) as Entry;
  }

  #replaceableIn(text: string, context: Context): Occurrence[] {
    const surveyed = this.#surveyed.get(text);
    const isSurveyed =
      surveyed && surveyed.context.syntax === context.syntax && surveyed.context.place === context.place;
    return (isSurveyed ? surveyed.found : occurrencesIn(text, this.#finder, context)).filter((found) => {
      const entry = this.#entryOf(found.value);
      if (isReplaceable(found, entry, text)) return true;
      if (found.value.length >= MIN_SEARCHED_CHARS) entry.left = (entry.left ?? 0) + 1;
      return false;
    });
  }

  /** Replaces every known value where that does no harm. Where two values overlap, both are replaced whole. */
  replaceIn(text: string, context: Context = { place: 'text' }): string {
    return replaceSpans(text, this.#replaceableIn(text, context), ({ value }) => this.use(value));
  }

  /** Binary formats hold lengths and offsets, so each placeholder is cut or padded to the length of its value. */
  replaceInBinary(content: Buffer): Buffer {
    const text = content.toString('latin1');
    const fitted = ({ value, start, end }: Occurrence) => {
      const length = end - start;
      return this.use(value).slice(-length).padEnd(length, '_');
    };
    const replaced = replaceSpans(text, this.#replaceableIn(text, { syntax: 'opaque' }), fitted);
    return Buffer.from(replaced, 'latin1');
  }
}
