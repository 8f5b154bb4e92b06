import { rewriteStrings } from '../../core/json.ts';
import type { Exchange, Header } from '../../drivers/log.ts';
import type { Flow } from '../../flows/format.ts';
import { rewriteStep, secretsOf } from '../../flows/variables.ts';
import { isCredentialName } from '../../privacy/credentials.ts';
import { allStepsOf, type BugContent, type State, type UnredactedBug } from '../format.ts';
import { cookieIn } from '../har.ts';
import {
  type Body,
  bodyOfMessage,
  contextOf,
  encodingOf,
  isBinary,
  requestBodyOf,
  responseBodyOf,
  textOf,
} from './bodies.ts';
import { rewriteDatabases } from './databases.ts';
import { withoutStaleHashes } from './hashes.ts';
import { AUTHORIZATION, jsonInCookie, Learner } from './learn.ts';
import { Placeholders } from './placeholders.ts';

const ZEROED_NOTE = "Binary values in the setup's IndexedDB, which could be keys. They hold zeros.";

/** Replaces each value that has been learnt, everywhere in a bug. */
class Redactor {
  readonly missing = new Set<string>();
  readonly #replace = (text: string) => this.placeholders.replaceIn(text);
  /** For what the page's code reads. */
  readonly #literal = (text: string, label?: string) => this.placeholders.replaceIn(text, { place: 'literal', label });
  readonly #name = (text: string) => this.placeholders.replaceIn(text, { place: 'name' });

  constructor(
    private readonly placeholders: Placeholders,
    private readonly learner: Learner,
    private readonly hasSetup: boolean,
  ) {}

  #jsonCookie({ name, value }: Header, json: object): string {
    const masked = rewriteStrings(json, (text, key) => {
      const replaced = this.#literal(text, key);
      const isPrivate = this.learner.inheritedCookies.has(name) && replaced === text && text !== '';
      return isPrivate ? this.placeholders.replaceOnlyHere(text, 'cookie', name) : replaced;
    });
    const text = this.#literal(JSON.stringify(masked));
    if (text === JSON.stringify(json)) return value;
    return value.startsWith('%') ? encodeURIComponent(text) : text.replaceAll(';', '\\u003b');
  }

  #cookieValue({ name, value }: Header): string {
    const json = jsonInCookie(value);
    if (json) return this.#jsonCookie({ name, value }, json);
    const replaced = this.#replace(value);
    if (replaced !== value || value === '' || !this.learner.privateCookies.has(name)) return replaced;
    return this.placeholders.replaceOnlyHere(value, 'cookie', name);
  }

  #headerValue({ name, value }: Header): string {
    return isCredentialName(name) ? this.#replace(value) : this.#literal(value);
  }

  #header({ name, value }: Header): Header {
    const cookie = (text: string) => {
      const found = cookieIn(text);
      return `${found.name}=${this.#cookieValue(found)}`;
    };
    if (name === 'cookie') return { name, value: value.split(';').map(cookie).join('; ') };
    if (name === 'set-cookie') return { name, value: value.replace(/^[^;]*/, cookie) };
    const replaced = name === 'content-type' ? value : this.#headerValue({ name, value });
    if (!AUTHORIZATION.test(name) || replaced !== value) return { name, value: replaced };
    const replaceShort = (short: string) => this.placeholders.replaceOnlyHere(short, 'authorization', name);
    return { name, value: value.replace(/\S+$/, replaceShort) };
  }

  #body(body: Body): Buffer {
    if (isBinary(body)) return this.placeholders.replaceInBinary(body.content);
    return Buffer.from(this.placeholders.replaceIn(textOf(body), contextOf(body)), encodingOf(body));
  }

  /** Leaves the origin alone, so that the address stays valid. */
  #address(url: string): string {
    const [, scheme = '', host = '', rest = ''] = /^(\w+:\/\/)(?:[^/?#]*@)?([^/?#]*)(.*)$/s.exec(url) ?? [];
    return scheme ? scheme + host + this.#literal(rest) : this.#replace(url);
  }

  #exchange(exchange: Exchange): Exchange {
    const [requestBody, body] = [requestBodyOf(exchange), responseBodyOf(exchange)].map(
      (each) => each && this.#body(each),
    );
    const { socket } = exchange;
    const messages = socket?.messages.map((message) => ({ ...message, data: this.#body(bodyOfMessage(message)) }));
    return {
      ...exchange,
      url: this.#address(exchange.url),
      statusText: exchange.statusText && this.#replace(exchange.statusText),
      requestHeaders: exchange.requestHeaders.map((header) => this.#header(header)),
      responseHeaders: exchange.responseHeaders.map((header) => this.#header(header)),
      requestBody,
      body,
      socket: messages && { ...socket, messages },
    };
  }

  #items(items: Record<string, string>): Record<string, string> {
    return Object.fromEntries(
      Object.entries(items).map(([key, value]) => [this.#name(key), this.#literal(value, key)]),
    );
  }

  readonly #storedBytes = (body: Body): Buffer => {
    if (!this.hasSetup || !isBinary(body)) return this.#body(body);
    this.missing.add(ZEROED_NOTE);
    return Buffer.alloc(body.content.length);
  };

  #state({ cookies, storage, values }: State): State {
    const rewrites = { text: this.#literal, name: this.#name, bytes: this.#storedBytes };
    return {
      cookies: cookies.map((cookie) => ({ ...cookie, value: this.#cookieValue(cookie) })),
      storage: storage.map(({ origin, localStorage, sessionStorage, indexedDB }) => ({
        origin,
        localStorage: this.#items(localStorage),
        sessionStorage: this.#items(sessionStorage),
        indexedDB: indexedDB && rewriteDatabases(indexedDB, rewrites),
      })),
      values: values && rewriteStrings(values, this.#replace),
    };
  }

  #flow(flow: Flow): Flow {
    const inStep = (text: string, key: string) => {
      if (key === 'url') return this.#address(text);
      if (key === 'code') return this.placeholders.replaceIn(text, { syntax: 'script' });
      const isCss = key.endsWith('selector') && !/^\w+=/.test(text);
      const replace = isCss || key === 'url_contains' ? this.#literal : this.#replace;
      const parts = text.split(/(\{\{\s*(?:secret:[^{}]*|[\w$]+\s*)\}\})/);
      return parts.map((part, index) => (index % 2 === 1 ? part : replace(part))).join('');
    };
    return {
      ...flow,
      description: flow.description && this.#replace(flow.description).slice(0, 2_000),
      steps: flow.steps.map((step) => rewriteStep(step, inStep)),
    };
  }

  apply(content: BugContent): BugContent {
    const { flow, setups, failure, console: messages, exchanges, state, uploads, outline, screenshot } = content;
    const { failedIndex, code, cause, fingerprint, ...details } = failure;
    const maskedCause = cause && { ...rewriteStrings(cause, this.#replace), code: cause.code };
    const maskedExchanges = exchanges.map((exchange) => this.#exchange(exchange));
    return {
      flow: this.#flow(flow),
      setups: setups?.map((setup) => this.#flow(setup)),
      failure: { failedIndex, code, ...rewriteStrings(details, this.#replace), cause: maskedCause, fingerprint },
      console: messages.map(({ level, ...message }) => ({ level, ...rewriteStrings(message, this.#replace) })),
      exchanges: withoutStaleHashes(exchanges, maskedExchanges),
      state: this.#state(state),
      uploads: uploads?.map((upload) => ({ ...upload, content: this.#body({ ...upload, isSent: true }) })),
      outline: outline && this.#replace(outline),
      screenshot,
    };
  }
}

export async function redact({ content, known, about }: UnredactedBug) {
  const placeholders = new Placeholders();
  const learner = new Learner(placeholders);
  for (const [name, value] of known.secrets) placeholders.addTyped(value, 'secret', name);
  for (const [name, value] of known.passwords) placeholders.addTyped(value, 'password', name);
  for (const value of known.otherPasswords) placeholders.addTyped(value, 'password', 'typed earlier');
  for (const state of known.inherited ?? []) learner.inherited(state);
  for (const note of about.missing) learner.detector.text(note);
  await learner.learn(content);
  const redactor = new Redactor(placeholders, learner, known.inherited !== undefined);
  const redacted = redactor.apply(content);
  const missing = [...about.missing.map((note) => placeholders.replaceIn(note)), ...redactor.missing];

  // Each secret that the steps use gets a placeholder for a replay to enter.
  const values = new Map([...known.secrets, ...known.passwords]);
  const pairs = secretsOf(allStepsOf(content)).flatMap((name) => {
    const value = values.get(name);
    return value === undefined ? [] : [[name, placeholders.use(value)] as const];
  });
  const { masked, unmasked } = placeholders;
  const standIns = Object.fromEntries(pairs);
  return { content: redacted, missing, masked, unmasked: unmasked.length > 0 ? unmasked : undefined, standIns };
}
