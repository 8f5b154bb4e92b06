import escapeForRegExp from 'escape-string-regexp';
import { mayHaveMargins } from '../core/excerpt.ts';
import type { Result } from '../core/result.ts';
import { OUTLINE_REF } from '../privacy/masker.ts';
import type { Session } from '../session/session.ts';

/** Under these keys a page, a script or a person names the keys too, so nothing there is taken for ours. */
const FOREIGN = /(?:^|\.)(?:attrs|\w+Headers|headers|body|args|variables|actual|expected|cause\.elements|result)$/;
/** The places of what the server or the browser generated. A client needs these whole, and they hold no page text. */
const GENERATED = [
  /\.(?:ref|runId|sessionId|windowId|cursor|fingerprint|evidence|screenshot|stateFile)$/,
  /\.(?:startedAt|createdAt|firstSeen|lastSeen|flows\.recent|download\.state)$/,
  /\.(?:tool|status|level|browser|browserVersion|version|location|source)$/,
  /(?:^|[tT]abs?|\.failed|\.spaces)\.id$/,
  /\.(?:problem|failure|recordedFailure|latest|cause)\.code$/,
  /^\.(?:action|state|verdict|mode|replay|paths?|form|format|results\.file)$/,
];
const MAX_WORD_CHARS = 1_000;
const REF_IN_SELECTOR = /(?<=^ref=)e\d+/;
const OUTLINE = /\.(?:snapshot|candidates|changes\.\w+)$/;
const ADDRESS = /\.(?:url|urlBefore|baseUrl|from|to)$/;
const MESSAGE = /\.(?:error|note|selector)$/;
/** JSON escapes a surrogate only if it has lost its pair. */
const LONE_SURROGATE = /\\ud[89a-f]/;

const isGenerated = (place: string) => GENERATED.some((pattern) => pattern.test(place));

type Rewrite = (text: string, place: string | undefined) => string;

/** `place` is the path of keys, such as `.tab.id`, and is unset inside what is foreign. */
function rewriteResult(value: unknown, rewrite: Rewrite, place: string | undefined): unknown {
  if (typeof value === 'string') return rewrite(value, place);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => rewriteResult(item, rewrite, place));
  const entries = Object.entries(value).map(([key, inner]) => {
    if (place === undefined) return [rewrite(key, undefined), rewriteResult(inner, rewrite, undefined)];
    const innerPlace = `${place}.${key}`;
    return [key, rewriteResult(inner, rewrite, FOREIGN.test(innerPlace) ? undefined : innerPlace)];
  });
  return Object.fromEntries(entries);
}

/** The ids, refs and offset that the result's messages may repeat. */
function ownWordsOf(result: Result, given: unknown): RegExp | undefined {
  const args: Record<string, unknown> = Object(given);
  const refs = Object.values(args).map((value) => typeof value === 'string' && REF_IN_SELECTOR.exec(value)?.[0]);
  const words = [args.tab_id, args.run_id, result.nextOffset && `offset: ${result.nextOffset}`, ...refs];
  const collect: Rewrite = (text, place) => {
    if (place && /(?:\.id|Id|\.paths?)$/.test(place) && isGenerated(place)) words.push(text);
    return text;
  };
  rewriteResult(result, collect, '');
  const patterns = words.flatMap((word) =>
    word && typeof word === 'string' && word.length <= MAX_WORD_CHARS ? escapeForRegExp(word) : [],
  );
  return patterns.length > 0 ? new RegExp(patterns.join('|'), 'g') : undefined;
}

/** Searching the JSON takes a small part of the time that a walk of the result does. */
function needsTidying(result: Result): boolean {
  const json = JSON.stringify(result);
  return mayHaveMargins(json) || LONE_SURROGATE.test(json);
}

/** Takes secrets and typed passwords out of a result, and leaves what the server generated. */
export function maskResult(result: Result, args: unknown, session: Session): Result {
  const hasSecrets = !session.host.secrets.isEmpty || session.savedCredentials.length > 0;
  if (!hasSecrets && session.passwords.values.length === 0 && !needsTidying(result)) return result;
  const ownWords = hasSecrets ? ownWordsOf(result, args) : undefined;
  const mask: Rewrite = (text, place) => {
    if (!hasSecrets || place === undefined) return session.mask(text);
    if (isGenerated(place) || (place === '.code' && !result.ok)) return text;
    if (ADDRESS.test(place)) return session.maskAddress(text);
    if (OUTLINE.test(place)) return session.mask(text, OUTLINE_REF);
    return session.mask(text, MESSAGE.test(place) ? ownWords : undefined);
  };
  return rewriteResult(result, (text, place) => mask(text, place).toWellFormed(), '') as Result;
}
