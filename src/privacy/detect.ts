import { unescape as percentDecoded } from 'node:querystring';
import { anyOf, tryParseJson } from '../core/text.ts';
import { isCredentialName, JWT } from './credentials.ts';

/** Receives each credential, with its kind and the name that it was found under. */
type OnFound = (value: string, kind: 'token' | 'key', name: string) => void;

/** Names that only ever hold a credential, unlike `code`, `key` or `token_type`. */
const CREDENTIAL_ONLY_WORDS = [
  /pass(?:word|wd|phrase|code)?|pwd|secret|token|authorization|cookie|session|credential|jwt|csrf|xsrf/,
  /(?:api|private|secret|access)[-_]?key/,
  /(?:^|[-_])(?:sid|otp|pin|cvv|cvc)/,
];
const CREDENTIAL_ONLY_NAME = new RegExp(`(${anyOf(CREDENTIAL_ONLY_WORDS).source})(?:[-_]?id)?s?\\]?$`, 'i');
/** Keywords, placeholders, dates and addresses. */
const NOT_CREDENTIALS = [
  /^(?:true|false|null|undefined|none|include|same-origin|omit)$/,
  /^(?:\[hidden\]|[•*]+|\{\{.*\}\}|\$\{.*\})$/,
  /^\d{4}-\d\d-\d\d(?:T.*)?$/,
  /^(?:https?:\/\/.*|\/[a-z/_-]*)$/,
];
const NUMERIC_CREDENTIAL = /(?:^|[-_])(?:pin|otp|passcode|sid|session_?id)$/i;
const CONSTANT = /^[A-Z]+(?:_[A-Z\d]+)+$/;
/** Words that are joined as in `keyword.operator`, `X-CSRF-Token` or `@scope/name:IThing`, or in camel case. */
const PROGRAM_NAME =
  /^(?=.*(?:[a-z][A-Z]|[^A-Za-z\d]))(?:[^A-Za-z\d]|[A-Z]|[a-z]{2,}(?![a-z])|(?<![A-Za-z\d])[a-z\d](?![a-z\d]))+$/;
const TOKEN_CHARS = /^[\w~+/][\w.~+/:|%-]*=*$/;
const INLINE_SCRIPT =
  /(<script(?![^<>]*\btype=["']?(?!module|\w+\/javascript)\w)[^<>]*>)([^<]*(?:<(?!\/script)[^<]*){0,10000})/gi;
/** An editor's theme calls `keyword.operator` a token. */
const SCOPE_NAME = /^[a-z]+[. ][a-z. -]+$/;
const MAX_NAME_CHARS = 80;
const MIN_TOKEN_CHARS = 8;
const MAX_DEPTH = 40;

const BEARER = /\bBearer\s+([\w.~+/-]{8,}=*)/g;
const USER_INFO = /:\/\/[^\s/@:"'<>]{0,100}:([^\s/@"'<>]{1,200})@/g;
const PARAMETER = /(?:^|[?&#]|&amp;)([\w.%[\]-]{1,100})=([^&#\s"'<>\\]+)/g;
/** Each captures a name, then a value. */
const QUOTED_PAIRS = [
  /(?<![\w$-])([\w$-]{1,100})["']?\s{0,5}[:=]\s{0,5}(?:"([^"\\\n]{1,4096})"|'([^'\\\n]{1,4096})')/g,
  /\\"([\w$-]{1,100})\\":\s?\\"([^"\\\n]{1,4096})\\"/g,
  /\.cookie\s?=\s?["'`]([\w.-]{1,100})=([^;\s"'`]{1,4096})/g,
  /setItem\(["']([\w$.:-]{1,100})["'],\s?["']([^"'\\\n]{1,4096})["']/g,
];
const FIELD_PAIRS = [
  /; name="([^"\r\n]{1,100})"\r\n\r\n([^\r\n]{1,4096})\r\n--/g,
  /<([\w:-]{1,100})>([^<\s]{1,4096})<\//g,
];
const BARE_PAIR = /(?<![\w-])([\w-]{1,100})(?:=|: ?)([\w.~+/-]{8,4096}=*)/g;
const FIELD_TAG = /<(?:input|meta)\s[^<>]{1,8000}>/gi;

function isTokenShaped(value: string, minChars: number): boolean {
  if (/\s/.test(value) || value.length < minChars) return false;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || value.length >= 20;
}

function isProgramName(value: string): boolean {
  return value.length <= MAX_NAME_CHARS && PROGRAM_NAME.test(value);
}

/** `"password": "Enter your password"` is a label. */
function isLabel(value: string, word: string): boolean {
  const lower = value.toLowerCase();
  const isWord = (text: string) => text === word || text === 'password' || text === `${word}s`;
  return isWord(lower) || (/\s/.test(value) && lower.split(/[^a-z]+/).some(isWord));
}

/** Source code has many pairs such as `token: "keyword"` and `tokenData: "…"`, so its rules are stricter. */
function isCredentialInCode(name: string, word: string | undefined, value: string): boolean {
  if (/^(?:pass(?:word|wd|phrase|code)|pwd)$/.test(word ?? '') || (word === 'secret' && value.length >= 12)) {
    return /^[^\s#.+(]\S{5,}$/.test(value) && (isTokenShaped(value, 6) || !/pass|secret/i.test(value));
  }
  if (isProgramName(value) || !TOKEN_CHARS.test(value)) return false;
  if (word) return isTokenShaped(value, 6) || value.length >= 12;
  return /(?:auth|key|sig|signature)$/i.test(name) && /\d\D+\d/.test(value) && value.length >= 12;
}

export function holdsCredential(name: string, value: string, isCode = false): boolean {
  if (NOT_CREDENTIALS.some((pattern) => pattern.test(value))) return false;
  const word = CREDENTIAL_ONLY_NAME.exec(name)?.[1]?.toLowerCase();
  if (word ? isLabel(value, word) : !isCredentialName(name) || CONSTANT.test(value)) return false;
  if (isCode) return isCredentialInCode(name, word, value);
  if (word) return value.length >= 4 && !(word === 'token' && SCOPE_NAME.test(value));
  if (!/(?:^|[-_])(?:code|key)$/i.test(name)) return isTokenShaped(value, 8);
  return isTokenShaped(value, 12) && !isProgramName(value);
}

function urlDecoded(text: string): string {
  return percentDecoded(text.replaceAll('+', ' '));
}

/** `names` may list several, as in `name|id`. */
function attributeOf(tag: string, names: string): string | undefined {
  return new RegExp(`\\s(?:${names})=(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, 'i').exec(tag)?.slice(1).join('');
}

function parsedJson(text: string): unknown {
  return /^\s*["[{]/.test(text) ? tryParseJson(text) : undefined;
}

function tokensInValue(value: unknown, depth: number): string[] {
  if (typeof value === 'object' && value !== null && depth < MAX_DEPTH) {
    return Object.entries(value).flatMap(([key, item]) => [
      ...tokensAmongWords(key),
      ...tokensInValue(item, depth + 1),
    ]);
  }
  if (typeof value !== 'string') return tokensAmongWords(JSON.stringify(value));
  const json = parsedJson(value);
  if (json !== undefined) return tokensInValue(json, depth + 1);
  const isOneWord = value.length >= MIN_TOKEN_CHARS && !/\s/.test(value);
  return isOneWord && !NOT_CREDENTIALS.some((pattern) => pattern.test(value)) ? [value] : tokensAmongWords(value);
}

function tokensAmongWords(text: string): string[] {
  const words = text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, '').match(/[\w~+-]{12,}/g) ?? [];
  return words.filter((word) => isTokenShaped(word, MIN_TOKEN_CHARS) && !isProgramName(word));
}

/** Every string in a stored item that could be a token, whatever it is called. */
export function possibleTokensIn(name: string, value: string): string[] {
  const isTime = /^1\d{9}(?:\d{3})?$/.test(value);
  return [...tokensAmongWords(name), ...(isTime ? [] : tokensInValue(value, 0))];
}

/** Finds credentials by their shape, and by the name that they are kept under. */
export class Detector {
  readonly #texts = new Set<string>();

  constructor(private readonly found: OnFound) {}

  /** Checks a named value, such as a header, a parameter or a storage item. */
  pair(name: string, value: string, depth = 0): void {
    const json = parsedJson(value);
    if (json !== undefined) this.#walk(name, json, depth + 1);
    else if (holdsCredential(name, value)) this.found(value, 'key', name);
    if (json === undefined && value.length >= 8) this.#patterns(value, false);
    if (depth === 0 || value.includes('\n')) this.#texts.add(value);
  }

  text(text: string, isCode = false): void {
    if (this.#texts.has(text)) return;
    this.#texts.add(text);
    const json = parsedJson(text);
    if (json !== undefined) this.#walk('', json, 0);
    else if (isCode) this.#patterns(text, true);
    else this.#document(text);
  }

  #document(text: string): void {
    const withoutScripts = text.replace(INLINE_SCRIPT, (_, tag: string, code: string) => {
      this.#patterns(code, true);
      return tag;
    });
    this.#patterns(withoutScripts, false);
  }

  #walk(name: string, value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) this.#patterns(JSON.stringify(value), false);
    else if (typeof value === 'string') this.pair(name, value, depth + 1);
    else if (typeof value === 'number' && NUMERIC_CREDENTIAL.test(name)) this.pair(name, `${value}`);
    else if (Array.isArray(value)) for (const item of value) this.#walk(name, item, depth + 1);
    else if (value && typeof value === 'object') {
      // In `{"token": {"value": …}}` and `{"name": "token", "value": …}` the value takes its name from a neighbour.
      const outerName = 'name' in value && typeof value.name === 'string' ? value.name : name;
      for (const [key, item] of Object.entries(value)) {
        this.#walk(key === 'value' || (key === 'id' && outerName === name) ? outerName : key, item, depth + 1);
      }
    }
  }

  #consider(name = '', value = '', isCode = false): void {
    if (holdsCredential(name, value, isCode)) this.found(value, 'key', name);
  }

  #patterns(text: string, isCode: boolean): void {
    for (const [token] of text.matchAll(JWT)) this.found(token, 'token', 'JWT');
    for (const [, token = ''] of text.matchAll(BEARER)) {
      if (isTokenShaped(token, MIN_TOKEN_CHARS)) this.found(token, 'token', 'Bearer');
    }
    this.#addresses(text, isCode);
    this.#pairs(text, isCode);
    for (const [tag] of text.matchAll(FIELD_TAG)) {
      const name = attributeOf(tag, 'type') === 'password' ? 'password' : attributeOf(tag, 'name|id');
      this.#consider(name, attributeOf(tag, 'value|content'));
    }
  }

  #addresses(text: string, isCode: boolean): void {
    for (const [, password = ''] of text.matchAll(USER_INFO)) this.#consider('password', urlDecoded(password), isCode);
    for (const [, name = '', value = ''] of text.matchAll(PARAMETER)) {
      const decoded = urlDecoded(value);
      if (!isCode || /^[\w%~+/=-]+$/.test(value)) this.#consider(urlDecoded(name), decoded, isCode);
      // An encoded parameter may hold an address or JSON with credentials of its own.
      if (decoded.length < value.length && /[={]/.test(decoded)) this.text(decoded);
    }
  }

  #pairs(text: string, isCode: boolean): void {
    for (const pattern of QUOTED_PAIRS) {
      for (const [, name, value, other] of text.matchAll(pattern)) this.#consider(name, value ?? other, isCode);
    }
    for (const pattern of FIELD_PAIRS) {
      for (const [, name, value = ''] of text.matchAll(pattern)) {
        if (!isCode || !/["'`]/.test(value)) this.#consider(name, value);
      }
    }
    if (isCode) return;
    // Prose has many pairs with no quotes, so they are held to the stricter rules for code.
    for (const [, name, value] of text.matchAll(BARE_PAIR)) this.#consider(name, value, true);
  }

  /** Runs secretlint's rules over all the text that was seen. A page cannot switch them off with a comment. */
  async lint(): Promise<void> {
    const { lintSource } = await import('@secretlint/core');
    const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
    const scanners = rules.filter((rule) => !rule.meta.id.endsWith('filter-comments'));
    const config = { rules: scanners.map((rule) => ({ id: rule.meta.id, rule })) };
    const content = [...this.#texts].join('\n');
    const source = { content, filePath: 'capture.txt', contentType: 'text' } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    for (const { range, ruleId, data } of messages) {
      const name = ruleId.replace(/.*-rule-/, '');
      // Some rules report the range of the name before a value, and give the value as data.
      const given = Object.values(data ?? {})
        .map(String)
        .filter((value) => value.length >= 16 && content.includes(value));
      const values = given.length > 0 ? given : [content.slice(...range)];
      for (const value of values) this.found(value, 'token', name);
    }
  }
}
