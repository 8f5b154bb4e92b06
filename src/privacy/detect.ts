import { unescape as percentDecoded } from 'node:querystring';
import { tryParseJson } from '../core/text.ts';
import { isCredentialName, JWT } from './credentials.ts';

/** Receives each credential, with its kind and the name that it was found under. */
type OnFound = (value: string, kind: 'token' | 'key', name: string) => void;

/** Names that only ever hold a credential, unlike `code`, `key` or `token_type`. */
const CREDENTIAL_ONLY_WORDS = [
  /pass(?:word|wd|phrase|code)?|pwd|secret|token|authorization|cookie|session|credential|jwt|csrf|xsrf/,
  /(?:api|private|secret|access)[-_]?key/,
  /(?:^|[-_])(?:sid|otp|pin|cvv|cvc)/,
];
const CREDENTIAL_ONLY_NAME = new RegExp(
  `(${CREDENTIAL_ONLY_WORDS.map(({ source }) => source).join('|')})(?:[-_]?id)?s?\\]?$`,
  'i',
);
/** Keywords, placeholders, dates and addresses. */
const NOT_CREDENTIALS = [
  /^(?:true|false|null|undefined|none|include|same-origin|omit)$/,
  /^(?:\[hidden\]|[•*]+|\{\{.*\}\}|\$\{.*\})$/,
  /^\d{4}-\d\d-\d\d(?:T.*)?$/,
  /^(?:https?:\/\/.*|\/[a-z/_-]*)$/,
];
const CONSTANT = /^[A-Z]+(?:_[A-Z\d]+)+$/;
const MAX_DEPTH = 40;

const BEARER = /\bBearer\s+([\w.~+/-]{8,}=*)/g;
const USER_INFO = /:\/\/[^\s/@:"'<>]{0,100}:([^\s/@"'<>]{1,200})@/g;
const PARAMETER = /(?:^|[?&#]|&amp;)([\w.%[\]-]{1,100})=([^&#\s"'<>\\]+)/g;
/** Each captures a name, then a value. */
const QUOTED_PAIRS = [
  /(?<![\w$-])([\w$-]{1,100})["']?\s{0,5}[:=]\s{0,5}(?:"([^"\\\n]{1,4096})"|'([^'\\\n]{1,4096})')/g,
  /\\"([\w$-]{1,100})\\":\s?\\"([^"\\\n]{1,4096})\\"/g,
  /setItem\(["']([\w$.:-]{1,100})["'],\s?["']([^"'\\\n]{1,4096})["']/g,
];
const FIELD_PAIRS = [
  /; name="([^"\r\n]{1,100})"\r\n\r\n([^\r\n]{1,4096})\r\n--/g,
  /<([\w:-]{1,100})>([^<\s]{1,4096})<\//g,
];
const BARE_PAIR = /(?<![\w-])([\w-]{1,100})(?:=|: ?)([\w.~+/-]{8,4096}=*)/g;
const FIELD_TAG = /<(?:input|meta)\s[^<>]{1,8000}>/gi;

function isTokenShaped(value: string, shortest: number): boolean {
  if (/\s/.test(value) || value.length < shortest) return false;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || value.length >= 20;
}

/** `"password": "Enter your password"` is a label. */
function isLabel(value: string, word: string): boolean {
  const lower = value.toLowerCase();
  return lower === word || (/\s/.test(value) && lower.split(/[^a-z]+/).includes(word));
}

/** Source code has many pairs such as `token: "keyword"`, so in code the value must also look like a credential. */
export function holdsCredential(name: string, value: string, isCode = false): boolean {
  if (NOT_CREDENTIALS.some((pattern) => pattern.test(value))) return false;
  const word = CREDENTIAL_ONLY_NAME.exec(name)?.[1]?.toLowerCase();
  if (word) {
    const looksRandom = isTokenShaped(value, 6) || /^\S{12,}$/.test(value);
    return value.length >= 4 && !isLabel(value, word) && (!isCode || looksRandom);
  }
  if (isCode && /code$/i.test(name)) return false;
  const isCommonName = /(?:^|[-_])(?:code|key)$/i.test(name);
  return isCredentialName(name) && !CONSTANT.test(value) && isTokenShaped(value, isCommonName ? 12 : 8);
}

function urlDecoded(text: string): string {
  return percentDecoded(text.replaceAll('+', ' '));
}

function parsedJson(text: string): unknown {
  return /^\s*["[{]/.test(text) ? tryParseJson(text) : undefined;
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
    if (json === undefined) this.#patterns(text, isCode);
    else this.#walk('', json, 0);
  }

  #walk(name: string, value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) this.#patterns(JSON.stringify(value), false);
    else if (typeof value === 'string') this.pair(name, value, depth + 1);
    else if (typeof value === 'number' && /(?:^|[-_])(?:pin|otp|passcode)$/i.test(name)) this.pair(name, `${value}`);
    else if (Array.isArray(value)) for (const item of value) this.#walk(name, item, depth + 1);
    else if (value && typeof value === 'object') {
      // In `{"token": {"value": …}}` and `{"name": "token", "value": …}` the value takes its name from a neighbour.
      const outerName = 'name' in value && typeof value.name === 'string' ? value.name : name;
      for (const [key, item] of Object.entries(value)) {
        this.#walk(key === 'value' || (key === 'id' && outerName === name) ? outerName : key, item, depth + 1);
      }
    }
  }

  #patterns(text: string, isCode: boolean): void {
    const consider = (name = '', value = '', mustLookRandom = isCode) => {
      if (holdsCredential(name, value, mustLookRandom)) this.found(value, 'key', name);
    };
    for (const [token] of text.matchAll(JWT)) this.found(token, 'token', 'JWT');
    for (const [, token = ''] of text.matchAll(BEARER)) {
      if (isTokenShaped(token, 8)) this.found(token, 'token', 'Bearer');
    }
    for (const [, password = ''] of text.matchAll(USER_INFO)) consider('password', urlDecoded(password));
    for (const [, name = '', value = ''] of text.matchAll(PARAMETER)) {
      if (!isCode || /^[\w%~+/=-]+$/.test(value)) consider(urlDecoded(name), urlDecoded(value));
      // An encoded parameter may hold an address or JSON with credentials of its own.
      const decoded = urlDecoded(value);
      if (decoded.length < value.length && /[={]/.test(decoded)) this.text(decoded);
    }
    for (const pattern of QUOTED_PAIRS) {
      for (const [, name, value, other] of text.matchAll(pattern)) consider(name, value ?? other);
    }
    for (const pattern of FIELD_PAIRS) {
      for (const [, name, value] of text.matchAll(pattern)) consider(name, value, false);
    }
    for (const [, name, value] of isCode ? [] : text.matchAll(BARE_PAIR)) consider(name, value, true);
    for (const [tag] of text.matchAll(FIELD_TAG)) {
      const attribute = (names: string) =>
        new RegExp(`\\s(?:${names})=(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, 'i').exec(tag)?.slice(1).join('');
      const name = attribute('type') === 'password' ? 'password' : attribute('name|id');
      consider(name, attribute('value|content'), false);
    }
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
