import { tryParseJson } from '../../core/text.ts';
import { JWT } from '../../privacy/credentials.ts';
import { holdsCredential } from '../../privacy/detect.ts';
import { type Match, MIN_SEARCHED_CHARS, matchesAt, replaceSpans, ValueFinder } from '../../privacy/finder.ts';
import type { BugMetadata, MaskKind } from '../format.ts';

const WHOLE_JWT = new RegExp(`^${JWT.source}$`);
const MAX_WORD_CHARS = 12;
/** What must come before and after a value for it to stand alone. */
const PARAMETER = [/(?<=(?:^|[?&])[\w%.-]{1,100}=)/y, /(?![^&#\s"])/y] as const;
const JSON_VALUE = [/(?<=":\s?")/y, /(?=")/y] as const;
/** If the password is "password", `type="password"` in the page must not be replaced. */
const WORD = [/(?<![A-Za-z\d](?<!%[\dA-F]{2}|\\[nrt])|type=\\?["']?)/y, /(?![A-Za-z\d])/y] as const;
/** The year 2100, so that a page that checks its token's expiry accepts the token in any later replay. */
const FAR_EXPIRY = 4_102_444_800;

interface Entry {
  kind: MaskKind;
  name: string;
  placeholder: string;
  count: number;
}

/** A value that could be part of something else is replaced only where it stands alone. */
function isReplaceable({ value, start, end }: Match, text: string): boolean {
  const isBetween = ([before, after]: readonly [RegExp, RegExp]) =>
    matchesAt(before, text, start) && matchesAt(after, text, end);
  if (value.length < MIN_SEARCHED_CHARS) return isBetween(PARAMETER) || isBetween(JSON_VALUE);
  return value.length > MAX_WORD_CHARS || !/^(?:[a-z]+|\d+)$/i.test(value) || isBetween(WORD);
}

/** A PIN must stay a number and an e-mail address an address, or the page would refuse the placeholder. */
function placeholderFor(value: string, number: number): string {
  const serial = String(number).padStart(3, '0');
  if (/^[^\s@]+@[\w-]+(?:\.[\w-]+)+$/.test(value)) return `masked_${serial}@example.invalid`;
  if (!/^\d{4,19}$/.test(value)) return `Masked_Value_${serial}`;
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

  get masked(): BugMetadata['masked'] {
    const used = [...this.#byValue.values()].filter(({ count }) => count > 0);
    return used.map(({ kind, name, placeholder, count }) => ({ kind, name, standIn: placeholder, count }));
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

  /** Replaces every known value. Where two values overlap, both are replaced whole. */
  replaceIn(text: string): string {
    const matches = this.#finder.find(text).filter((match) => isReplaceable(match, text));
    return replaceSpans(text, matches, ({ value }) => this.use(value));
  }
}
