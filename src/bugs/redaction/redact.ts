import { isUtf8 } from 'node:buffer';
import { unescape as percentDecoded } from 'node:querystring';
import type { Exchange, Header } from '../../drivers/log.ts';
import { rewriteStep } from '../../flows/variables.ts';
import { isCredentialName } from '../../privacy/credentials.ts';
import { Detector } from '../../privacy/detect.ts';
import type { About, Incident } from '../format.ts';
import { cookieIn, headerOf } from '../har.ts';
import { withoutStaleHashes } from './hashes.ts';
import { StandIns } from './stand-ins.ts';

/** A shorter value, such as `lang=en`, is a setting that the page needs, unless its name or HttpOnly says otherwise. */
const MIN_PRIVATE_COOKIE_CHARS = 8;
const AUTHORIZATION = /^(?:proxy-)?authorization$/;
/** They name credentials and hold none. */
const PROTOCOL_HEADER = /^(?:access-control-|sec-|www-authenticate$|proxy-authenticate$|vary$)/;
const MEDIA = /^(?:image\/(?!svg)|audio\/|video\/|font\/)/;

/** Values that are known to be private, by the name that a step enters them under. */
export interface Known {
  secrets: ReadonlyMap<string, string>;
  passwords: ReadonlyMap<string, string>;
  /** Typed in steps that the file does not hold. */
  otherPasswords: string[];
}

/** Binary content is searched byte for byte. */
const encodingOf = (body: Buffer) => (isUtf8(body) ? 'utf8' : 'latin1');

function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  const text = JSON.stringify(value, (_, inner) => (typeof inner === 'string' ? change(inner) : inner));
  return text === undefined ? value : JSON.parse(text);
}

/** Learns every private value of an incident first, and then replaces each wherever it stands. */
class Redactor {
  readonly standIns = new StandIns();
  readonly detector = new Detector((value, kind, name) => this.standIns.add(value, kind, name));
  readonly #privateCookies = new Set<string>();
  readonly #replace = (text: string) => this.standIns.replaceIn(text);

  #learnCookie({ name, value }: Header, isHttpOnly: boolean): void {
    const isLong = value.length >= MIN_PRIVATE_COOKIE_CHARS;
    const isCredential = isHttpOnly || isCredentialName(name);
    if (isLong || isCredential) this.#privateCookies.add(name);
    // A value as short as "1" is masked in its cookie alone.
    if (!isLong && !(isCredential && value.length > 5)) return;
    const plain = percentDecoded(value).replace(/^"(.*)"$/, '$1');
    this.standIns.add(plain, 'cookie', name);
    this.detector.pair(name, plain);
  }

  #learnHeader({ name, value }: Header): void {
    if (name === 'cookie') for (const part of value.split(';')) this.#learnCookie(cookieIn(part), false);
    else if (name === 'set-cookie') this.#learnCookie(cookieIn(value), /;\s*httponly/i.test(value));
    else if (AUTHORIZATION.test(name)) {
      const [, scheme = '', credentials = ''] = /^(?:(\w+) +)?(.*)$/s.exec(value) ?? [];
      if (!/^(?:null|undefined)$/.test(credentials)) this.standIns.add(credentials, 'authorization', name);
      const basic = /^basic$/i.test(scheme) ? Buffer.from(credentials, 'base64').toString() : '';
      this.standIns.add(basic.slice(basic.indexOf(':') + 1), 'password', name);
    } else if (!PROTOCOL_HEADER.test(name)) this.detector.pair(name, value);
  }

  #learnBody(body: Buffer | undefined, headers: Header[]): void {
    const type = headerOf(headers, 'content-type') ?? '';
    if (body && !MEDIA.test(type)) this.detector.text(body.toString(encodingOf(body)), /script|css|wasm/.test(type));
  }

  async learn({ flow, failure, console: messages, exchanges, state, outline }: Incident): Promise<void> {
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
    mapStrings([flow, failure, messages, outline], (text) => {
      this.detector.text(text);
      return text;
    });
    await this.detector.lint();
  }

  #cookieValue({ name, value }: Header): string {
    const replaced = this.#replace(value);
    if (replaced !== value || value === '' || !this.#privateCookies.has(name)) return replaced;
    return this.standIns.takeHere(value, 'cookie', name);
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
    return { name, value: value.replace(/\S+$/, (short) => this.standIns.takeHere(short, 'authorization', name)) };
  }

  #body(body: Buffer | undefined): Buffer | undefined {
    const encoding = body && encodingOf(body);
    return body && Buffer.from(this.#replace(body.toString(encoding)), encoding);
  }

  /** The origin stays, so that the address is still one whatever was masked. */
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

  apply({ flow, failure, console: messages, exchanges, state, outline, screenshot }: Incident): Incident {
    const inStep = (text: string, key: string) => {
      if (key === 'url') return this.#address(text);
      const parts = text.split(/(\{\{\s*secret:[^{}]*\}\})/);
      return parts.map((part, index) => (index % 2 === 1 ? part : this.#replace(part))).join('');
    };
    const { failedIndex, code, cause, fingerprint, ...told } = failure;
    const maskedCause = cause && { ...mapStrings(cause, this.#replace), code: cause.code };
    return {
      flow: {
        ...flow,
        description: flow.description && this.#replace(flow.description).slice(0, 2_000),
        steps: flow.steps.map((step) => rewriteStep(step, inStep)),
      },
      failure: { failedIndex, code, ...mapStrings(told, this.#replace), cause: maskedCause, fingerprint },
      console: messages.map(({ level, ...message }) => ({ level, ...mapStrings(message, this.#replace) })),
      exchanges: withoutStaleHashes(
        exchanges,
        exchanges.map((exchange) => this.#exchange(exchange)),
      ),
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

/** `entered` names the secrets that the steps use, for each of which a replay needs something to enter. */
export async function redact(incident: Incident, notes: string[], known: Known, entered: string[]) {
  const redactor = new Redactor();
  const { standIns } = redactor;
  for (const [name, value] of known.secrets) standIns.addTyped(value, 'secret', name);
  for (const [name, value] of known.passwords) standIns.addTyped(value, 'password', name);
  for (const value of known.otherPasswords) standIns.addTyped(value, 'password', 'typed earlier');
  for (const note of notes) redactor.detector.text(note);
  await redactor.learn(incident);
  const missing = notes.map((note) => standIns.replaceIn(note));
  const redacted = redactor.apply(incident);

  const values = new Map([...known.secrets, ...known.passwords]);
  const pairs = entered.flatMap((name) => {
    const value = values.get(name);
    return value === undefined ? [] : [[name, standIns.use(value)] as const];
  });
  const about: Pick<About, 'masked' | 'standIns'> = { masked: standIns.masked, standIns: Object.fromEntries(pairs) };
  return { incident: redacted, missing, ...about };
}
