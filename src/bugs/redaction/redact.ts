import { isUtf8 } from 'node:buffer';
import { unescape as percentDecoded } from 'node:querystring';
import type { Exchange, Header } from '../../drivers/log.ts';
import { rewriteStep, rewriteStrings, secretsOf } from '../../flows/variables.ts';
import { isCredentialName, isPrivateCookie, MIN_PRIVATE_COOKIE_CHARS } from '../../privacy/credentials.ts';
import { Detector } from '../../privacy/detect.ts';
import type { BugContent, UnredactedBug } from '../format.ts';
import { cookieIn, headerOf } from '../har.ts';
import { withoutStaleHashes } from './hashes.ts';
import { Placeholders } from './placeholders.ts';

const AUTHORIZATION = /^(?:proxy-)?authorization$/;
/** These headers mention credentials but never hold one. */
const PROTOCOL_HEADER = /^(?:access-control-|sec-|www-authenticate$|proxy-authenticate$|vary$)/;
const MEDIA = /^(?:image\/(?!svg)|audio\/|video\/|font\/)/;

/** Binary content is searched byte for byte. */
const encodingOf = (body: Buffer) => (isUtf8(body) ? 'utf8' : 'latin1');

/** First finds every private value in a bug, and then replaces each one everywhere. */
class Redactor {
  readonly placeholders = new Placeholders();
  readonly detector = new Detector((value, kind, name) => this.placeholders.add(value, kind, name));
  readonly #privateCookies = new Set<string>();
  readonly #replace = (text: string) => this.placeholders.replaceIn(text);

  #learnCookie({ name, value }: Header, isHttpOnly: boolean): void {
    const isLong = value.length >= MIN_PRIVATE_COOKIE_CHARS;
    const isCredential = isHttpOnly || isCredentialName(name);
    if (isPrivateCookie({ name, value, httpOnly: isHttpOnly })) this.#privateCookies.add(name);
    // A value as short as "1" is masked only in its own cookie.
    if (!isLong && !(isCredential && value.length > 5)) return;
    const plain = percentDecoded(value).replace(/^"(.*)"$/, '$1');
    this.placeholders.add(plain, 'cookie', name);
    this.detector.pair(name, plain);
  }

  #learnHeader({ name, value }: Header): void {
    if (name === 'cookie') for (const part of value.split(';')) this.#learnCookie(cookieIn(part), false);
    else if (name === 'set-cookie') this.#learnCookie(cookieIn(value), /;\s*httponly/i.test(value));
    else if (AUTHORIZATION.test(name)) {
      const [, scheme = '', credentials = ''] = /^(?:(\w+) +)?(.*)$/s.exec(value) ?? [];
      if (!/^(?:null|undefined)$/.test(credentials)) this.placeholders.add(credentials, 'authorization', name);
      const basic = /^basic$/i.test(scheme) ? Buffer.from(credentials, 'base64').toString() : '';
      this.placeholders.add(basic.slice(basic.indexOf(':') + 1), 'password', name);
    } else if (!PROTOCOL_HEADER.test(name)) this.detector.pair(name, value);
  }

  #learnBody(body: Buffer | undefined, headers: Header[]): void {
    const type = headerOf(headers, 'content-type') ?? '';
    if (body && !MEDIA.test(type)) this.detector.text(body.toString(encodingOf(body)), /script|css|wasm/.test(type));
  }

  async learn({ flow, failure, console: messages, exchanges, state, outline }: BugContent): Promise<void> {
    for (const cookie of state.cookies) this.#learnCookie(cookie, cookie.httpOnly);
    for (const { requestHeaders, responseHeaders } of exchanges) {
      for (const header of [...requestHeaders, ...responseHeaders]) this.#learnHeader(header);
    }
    for (const exchange of exchanges) {
      this.detector.text(exchange.url);
      this.#learnBody(exchange.requestBody, exchange.requestHeaders);
      this.#learnBody(exchange.body, exchange.responseHeaders);
    }
    for (const { localStorage, sessionStorage } of state.storage) {
      for (const [key, value] of [localStorage, sessionStorage].flatMap(Object.entries)) this.detector.pair(key, value);
    }
    rewriteStrings([flow, failure, messages, outline], (text) => {
      this.detector.text(text);
      return text;
    });
    await this.detector.lint();
  }

  #cookieValue({ name, value }: Header): string {
    const replaced = this.#replace(value);
    if (replaced !== value || value === '' || !this.#privateCookies.has(name)) return replaced;
    return this.placeholders.replaceOnlyHere(value, 'cookie', name);
  }

  #header({ name, value }: Header): Header {
    const cookie = (text: string) => {
      const found = cookieIn(text);
      return `${found.name}=${this.#cookieValue(found)}`;
    };
    if (name === 'cookie') return { name, value: value.split(';').map(cookie).join('; ') };
    if (name === 'set-cookie') return { name, value: value.replace(/^[^;]*/, cookie) };
    const replaced = name === 'content-type' ? value : this.#replace(value);
    if (!AUTHORIZATION.test(name) || replaced !== value) return { name, value: replaced };
    const replaceShort = (short: string) => this.placeholders.replaceOnlyHere(short, 'authorization', name);
    return { name, value: value.replace(/\S+$/, replaceShort) };
  }

  #body(body: Buffer | undefined): Buffer | undefined {
    const encoding = body && encodingOf(body);
    return body && Buffer.from(this.#replace(body.toString(encoding)), encoding);
  }

  /** Leaves the origin alone, so that the address stays valid. */
  #address(url: string): string {
    const [, scheme = '', host = '', rest = ''] = /^(\w+:\/\/)(?:[^/?#]*@)?([^/?#]*)(.*)$/s.exec(url) ?? [];
    return scheme ? scheme + host + this.#replace(rest) : this.#replace(url);
  }

  #exchange(exchange: Exchange): Exchange {
    return {
      ...exchange,
      url: this.#address(exchange.url),
      statusText: exchange.statusText && this.#replace(exchange.statusText),
      requestHeaders: exchange.requestHeaders.map((header) => this.#header(header)),
      responseHeaders: exchange.responseHeaders.map((header) => this.#header(header)),
      requestBody: this.#body(exchange.requestBody),
      body: this.#body(exchange.body),
    };
  }

  #items(items: Record<string, string>): Record<string, string> {
    return Object.fromEntries(Object.entries(items).map((pair) => pair.map(this.#replace)));
  }

  apply({ flow, failure, console: messages, exchanges, state, outline, screenshot }: BugContent): BugContent {
    const inStep = (text: string, key: string) => {
      if (key === 'url') return this.#address(text);
      const parts = text.split(/(\{\{\s*secret:[^{}]*\}\})/);
      return parts.map((part, index) => (index % 2 === 1 ? part : this.#replace(part))).join('');
    };
    const { failedIndex, code, cause, fingerprint, ...details } = failure;
    const maskedCause = cause && { ...rewriteStrings(cause, this.#replace), code: cause.code };
    const maskedExchanges = exchanges.map((exchange) => this.#exchange(exchange));
    return {
      flow: {
        ...flow,
        description: flow.description && this.#replace(flow.description).slice(0, 2_000),
        steps: flow.steps.map((step) => rewriteStep(step, inStep)),
      },
      failure: { failedIndex, code, ...rewriteStrings(details, this.#replace), cause: maskedCause, fingerprint },
      console: messages.map(({ level, ...message }) => ({ level, ...rewriteStrings(message, this.#replace) })),
      exchanges: withoutStaleHashes(exchanges, maskedExchanges),
      state: {
        cookies: state.cookies.map((cookie) => ({ ...cookie, value: this.#cookieValue(cookie) })),
        storage: state.storage.map(({ origin, localStorage, sessionStorage }) => ({
          origin,
          localStorage: this.#items(localStorage),
          sessionStorage: this.#items(sessionStorage),
        })),
      },
      outline: outline && this.#replace(outline),
      screenshot,
    };
  }
}

export async function redact({ content, known, about }: UnredactedBug) {
  const redactor = new Redactor();
  const { placeholders } = redactor;
  for (const [name, value] of known.secrets) placeholders.addTyped(value, 'secret', name);
  for (const [name, value] of known.passwords) placeholders.addTyped(value, 'password', name);
  for (const value of known.otherPasswords) placeholders.addTyped(value, 'password', 'typed earlier');
  for (const note of about.missing) redactor.detector.text(note);
  await redactor.learn(content);
  const missing = about.missing.map((note) => placeholders.replaceIn(note));
  const redacted = redactor.apply(content);

  // Each secret that the steps use gets a placeholder for a replay to enter.
  const values = new Map([...known.secrets, ...known.passwords]);
  const pairs = secretsOf(content.flow.steps).flatMap((name) => {
    const value = values.get(name);
    return value === undefined ? [] : [[name, placeholders.use(value)] as const];
  });
  return { content: redacted, missing, masked: placeholders.masked, standIns: Object.fromEntries(pairs) };
}
