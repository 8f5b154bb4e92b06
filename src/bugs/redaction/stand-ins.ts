import { holdsCredential, JWT } from '../../privacy/detect.ts';
import { patternOf } from '../../privacy/masker.ts';
import type { About, MaskKind } from '../format.ts';

const WHOLE_JWT = new RegExp(`^${JWT.source}$`);
const MIN_CHARS_IN_PROSE = 4;
const MAX_WORD_CHARS = 12;
const MAX_ANCHOR_CHARS = 200;
/** The year 2100, so that a page which reads its token's expiry finds it good on any later day. */
const FAR_EXPIRY = 4_102_444_800;

type Masked = About['masked'][number];

/** Letters and digits are written alike everywhere, so only the rest needs its other spellings. */
function spelled(value: string): string {
  return value.replace(/[^A-Za-z\d]/gu, (character) => `(?:${patternOf(character)}${entityOf(character)})`);
}

function entityOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return `|&#0*${code};|&#x0*${code.toString(16)};`;
}

/** A value that could be part of something else is replaced only where it stands alone. */
function patternFor(value: string): string {
  if (value.length < MIN_CHARS_IN_PROSE) {
    return `(?<=(?:^|[?&])[\\w%.-]{1,100}=)${spelled(value)}(?![^&#\\s"])|(?<=":\\s?")${spelled(value)}(?=")`;
  }
  if (value.length > MAX_WORD_CHARS || !/^(?:[a-z]+|\d+)$/i.test(value)) return spelled(value);
  // With the password "password", the field for it must stay a password field.
  return `(?<![A-Za-z\\d](?<!%[\\dA-F]{2}|\\\\[nrt])|type=\\\\?["']?)${value}(?![A-Za-z\\d])`;
}

/** A part that every spelling of the value has: a quick way to rule it out of a text. */
function anchorOf(value: string): string {
  const runs = value.match(/[A-Za-z\d]+/g) ?? [];
  return (runs.sort((a, b) => b.length - a.length)[0] ?? '').slice(0, MAX_ANCHOR_CHARS);
}

/** A PIN must still pass for a number, and an e-mail address for one, or the page would refuse it. */
function standInFor(value: string, number: number): string {
  const serial = String(number).padStart(3, '0');
  if (/^[^\s@]+@[\w-]+(?:\.[\w-]+)+$/.test(value)) return `masked_${serial}@example.invalid`;
  if (!/^\d{4,19}$/.test(value)) return `Masked_Value_${serial}`;
  const digits = serial.padStart(value.length - 1, '0');
  return `9${digits}` === value ? `8${digits}` : `9${digits}`;
}

function claimsOf(token: string): object {
  try {
    return { ...JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) };
  } catch {
    return {};
  }
}

/** Gives each private value one harmless stand-in, and puts that wherever the value was. */
export class StandIns {
  /** A value with no anchor is not searched for. */
  readonly #byValue = new Map<string, Masked & { anchor?: string }>();

  get masked(): Masked[] {
    return [...this.#byValue.values()].filter(({ count }) => count > 0).map(({ anchor, ...masked }) => masked);
  }

  /** The first kind that a value is added as is the one that is listed. */
  add(value: string, kind: MaskKind, name: string, standIn = standInFor(value, this.#byValue.size + 1)): void {
    if (value === '' || this.#byValue.has(value)) return;
    this.#byValue.set(value, { kind, name, standIn, count: 0, anchor: anchorOf(value) });
  }

  /** Pages often send what was typed in base64. */
  addTyped(value: string, kind: MaskKind, name: string): void {
    this.add(value, kind, name);
    const standIn = this.#byValue.get(value)?.standIn;
    const base64 = (text: string) => Buffer.from(text).toString('base64');
    if (standIn && value.length >= MIN_CHARS_IN_PROSE) {
      this.add(base64(value), kind, `${name} in base64`, base64(standIn));
    }
  }

  /** For a value that is private where it stands, and too short to mean the same anywhere else. */
  takeHere(value: string, kind: MaskKind, name: string): string {
    const standIn = standInFor(value, this.#byValue.size + 1);
    if (!this.#byValue.has(value)) this.#byValue.set(value, { kind, name, standIn, count: 0 });
    return this.use(value);
  }

  /** Pages decode their own token, so its stand-in is an unsigned one with the claims that are no credentials. */
  #unsigned(token: string, standIn: string): string {
    const kept = (name: string, claim: unknown) => {
      if (name === 'exp') return FAR_EXPIRY;
      if (typeof claim !== 'string') return claim;
      const isCredential = /^(?:jti|nonce)$/.test(name) || holdsCredential(name, claim) || claim.includes('eyJ');
      return isCredential ? standIn : this.replaceIn(claim);
    };
    const parts = [{ alg: 'none' }, { masked: standIn, ...claimsOf(token) }];
    return [...parts.map((part) => Buffer.from(JSON.stringify(part, kept)).toString('base64url')), standIn].join('.');
  }

  use(value: string): string {
    const masked = this.#byValue.get(value);
    if (!masked) return value;
    masked.count++;
    return WHOLE_JWT.test(value) ? this.#unsigned(value, masked.standIn) : masked.standIn;
  }

  /** One pattern a value: a single one for thousands of values would take minutes. */
  #placesIn(text: string) {
    return [...this.#byValue].flatMap(([value, { anchor }]) => {
      if (anchor === undefined || !text.includes(anchor)) return [];
      const matches = [...text.matchAll(new RegExp(patternFor(value), 'g'))];
      return matches.map(({ index, 0: spelling }) => ({ value, start: index, end: index + spelling.length }));
    });
  }

  /** Where two values overlap, no part of either is left. */
  replaceIn(text: string): string {
    let replaced = '';
    let done = 0;
    for (const { value, start, end } of this.#placesIn(text).sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= done) continue;
      replaced += text.slice(done, start) + this.use(value);
      done = end;
    }
    return replaced + text.slice(done);
  }
}
