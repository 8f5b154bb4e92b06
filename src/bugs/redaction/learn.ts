import { unescape as percentDecoded } from 'node:querystring';
import { stringsIn } from '../../core/json.ts';
import { tryParseJson } from '../../core/text.ts';
import type { BrowserState } from '../../drivers/capabilities.ts';
import type { Header } from '../../drivers/log.ts';
import { isCredentialName, isPrivateCookie, MIN_PRIVATE_COOKIE_CHARS } from '../../privacy/credentials.ts';
import { Detector, possibleTokensIn } from '../../privacy/detect.ts';
import type { BugContent } from '../format.ts';
import { cookieIn } from '../har.ts';
import { type Body, bodiesOf, contextOf, isBinary, isMedia, textOf } from './bodies.ts';
import { rewriteDatabases } from './databases.ts';
import type { Placeholders } from './placeholders.ts';

export const AUTHORIZATION = /^(?:proxy-)?authorization$/;
/** These headers mention credentials but never hold one. */
const PROTOCOL_HEADER = /^(?:access-control-|sec-(?!websocket-protocol)|www-authenticate$|proxy-authenticate$|vary$)/;

/** The object or list that a cookie holds, if it holds one. */
export function jsonInCookie(value: string): object | undefined {
  const plain = percentDecoded(value);
  return /^[[{]/.test(plain) ? (tryParseJson(plain) as object | undefined) : undefined;
}

/** Finds every private value in a bug, and gives it a placeholder. */
export class Learner {
  readonly detector: Detector;
  /** The names of the cookies that are masked however short their values are. */
  readonly privateCookies = new Set<string>();
  readonly inheritedCookies = new Set<string>();

  constructor(private readonly placeholders: Placeholders) {
    this.detector = new Detector((value, kind, name) => placeholders.add(value, kind, name));
  }

  #cookie({ name, value }: Header, isHttpOnly: boolean): void {
    const isLong = value.length >= MIN_PRIVATE_COOKIE_CHARS;
    const isCredential = isHttpOnly || isCredentialName(name);
    if (isPrivateCookie({ name, value, httpOnly: isHttpOnly })) this.privateCookies.add(name);
    // A value as short as "1" is masked only in its own cookie.
    if (!isLong && !(isCredential && value.length > 5)) return;
    const plain = percentDecoded(value).replace(/^"(.*)"$/, '$1');
    // A page may parse its cookie, so JSON keeps its shape.
    const json = jsonInCookie(value);
    const texts = json ? stringsIn(json).filter(({ length }) => length >= MIN_PRIVATE_COOKIE_CHARS) : [plain];
    for (const text of texts) this.placeholders.add(text, 'cookie', name);
    this.detector.pair(name, plain);
  }

  #header({ name, value }: Header): void {
    if (name === 'cookie') for (const part of value.split(';')) this.#cookie(cookieIn(part), false);
    else if (name === 'set-cookie') this.#cookie(cookieIn(value), /;\s*httponly/i.test(value));
    else if (AUTHORIZATION.test(name)) {
      const [, scheme = '', credentials = ''] = /^(?:(\w+) +)?(.*)$/s.exec(value) ?? [];
      if (!/^(?:null|undefined)$/.test(credentials)) this.placeholders.add(credentials, 'authorization', name);
      const basic = /^basic$/i.test(scheme) ? Buffer.from(credentials, 'base64').toString() : '';
      this.placeholders.add(basic.slice(basic.indexOf(':') + 1), 'password', name);
    } else if (!PROTOCOL_HEADER.test(name)) this.detector.pair(name, value);
  }

  #body(body: Body): void {
    if (!isMedia(body)) this.detector.text(textOf(body), /script|css|wasm/.test(body.type));
  }

  #storage({ storage }: BrowserState, learnItem: (name: string, value: string) => void): void {
    const text = (value: string, name = '') => {
      learnItem(name, value);
      return value;
    };
    const bytes = (body: Body) => {
      if (isBinary(body)) this.#body(body);
      else text(textOf(body));
      return body.content;
    };
    for (const { localStorage, sessionStorage, indexedDB = [] } of storage) {
      for (const [name, value] of [localStorage, sessionStorage].flatMap(Object.entries)) learnItem(name, value);
      rewriteDatabases(indexedDB, {
        text,
        bytes,
        name: (name) => {
          learnItem(name, '');
          return name;
        },
      });
    }
  }

  /** What a setup left is private whatever it is called. */
  inherited(state: BrowserState): void {
    for (const cookie of state.cookies) {
      this.inheritedCookies.add(cookie.name);
      this.#cookie(cookie, true);
    }
    this.#storage(state, (name, value) => {
      for (const token of possibleTokensIn(name, value)) this.placeholders.add(token, 'token', 'storage of the setup');
    });
  }

  async learn(content: BugContent): Promise<void> {
    const { flow, setups, failure, console: messages, exchanges, state, outline, uploads = [] } = content;
    for (const cookie of state.cookies) this.#cookie(cookie, cookie.httpOnly);
    for (const { requestHeaders, responseHeaders } of exchanges) {
      for (const header of [...requestHeaders, ...responseHeaders]) this.#header(header);
    }
    for (const { url } of exchanges) this.detector.text(url);
    const bodies = exchanges.flatMap(bodiesOf);
    for (const body of [...bodies, ...uploads]) this.#body(body);
    this.#storage(state, (name, value) => this.detector.pair(name, value));
    for (const [name, value] of Object.entries(state.values ?? {})) this.detector.pair(name, value);
    for (const text of stringsIn([flow, setups, failure, messages, outline])) this.detector.text(text);
    await this.detector.lint();
    for (const body of bodies) {
      if (!body.isSent && !isBinary(body)) this.placeholders.survey(textOf(body), contextOf(body));
    }
  }
}
