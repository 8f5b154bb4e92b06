import { unescape as percentDecoded } from 'node:querystring';
import { isDeepStrictEqual } from 'node:util';
import { rewriteStrings } from '../../core/json.ts';
import type { BrowserState } from '../../drivers/capabilities.ts';
import { isCredentialName, isPrivateCookie } from '../../privacy/credentials.ts';
import { possibleTokensIn } from '../../privacy/detect.ts';
import { Masker } from '../../privacy/masker.ts';
import type { Hints } from '../hints.ts';

/** Such as `dashboard` or `createdAt`. Masking these would blank ordinary words in reports and in paths. */
const PLAIN_WORDS = /^[A-Z]?[a-z]{2,15}(?:[-_./A-Z][a-z]{2,15})*$/;
/** Such as `/api/v1/orders`, which `impact` must still recognise. */
const PATH = /^(?:\/[a-z\d_.-]{0,15})+$/;
const MIN_COOKIE_CHARS = 6;
/** What this program wrote, which a reader of the run needs whole. */
const OWN_KEYS = new Set(['status', 'code', 'tool', 'fingerprint', 'screenshotType', 'mimeType', 'data']);

/** Many flows share one setup. */
const maskers = new WeakMap<BrowserState, Masker>();

function tokensIn(name: string, value: string): string[] {
  const isOrdinary = (token: string) => !isCredentialName(name) && (PLAIN_WORDS.test(token) || PATH.test(token));
  return possibleTokensIn(name, value).filter((token) => !isOrdinary(token));
}

function privateValuesIn({ cookies, storage }: BrowserState): string[] {
  const values = cookies.filter(isPrivateCookie).flatMap(({ name, value, httpOnly }) => {
    const isCredential = (httpOnly || isCredentialName(name)) && value.length >= MIN_COOKIE_CHARS;
    return isCredential ? [value] : tokensIn(name, percentDecoded(value));
  });
  const items = storage.flatMap(({ localStorage, sessionStorage }) =>
    [localStorage, sessionStorage].flatMap(Object.entries<string>),
  );
  const stores = storage.flatMap(({ indexedDB = [] }) => indexedDB.flatMap(({ stores }) => stores));
  for (const { records } of stores) items.push(['', JSON.stringify(records)]);
  return [...new Set([...values, ...items.flatMap(([name, value]) => tokensIn(name, value))])];
}

function maskerFor(state: BrowserState): Masker {
  const masker = maskers.get(state) ?? new Masker(privateValuesIn(state));
  maskers.set(state, masker);
  return masker;
}

/**
 * Copies what is about to be stored, without the cookies and storage that a setup left: a page may log one, or put it
 * in an address. The steps themselves see these values, so that one which a page shows can be expected and saved.
 */
export function maskSetupState<Value>(value: Value, states: BrowserState[] = []): Value {
  const all = states.map(maskerFor);
  if (all.length === 0) return value;
  return rewriteStrings(value, (text, key) => {
    if (OWN_KEYS.has(key)) return text;
    return all.reduce((rest, masker) => (key === 'url' ? masker.maskAddress(rest) : masker.mask(rest)), text);
  });
}

/** A hint repeats texts of the page. One that had been masked would mislead the export, so it is left out. */
export function hintsWithoutSetupState(hints: Hints, states?: BrowserState[]): Hints {
  return Object.fromEntries(
    Object.entries(hints).filter((entry) => isDeepStrictEqual(maskSetupState(entry, states), entry)),
  );
}
