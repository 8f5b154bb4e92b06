import { excerpt } from '../../core/excerpt.ts';
import { resolveAddress } from '../dom/addresses.ts';

const LEVELS = { error: 'error', warn: 'warning', info: 'info', log: 'log', debug: 'debug' } as const;
const MAX_TEXT_CHARS = 2_000;

type Send = (entry: Record<string, unknown>) => void;

function textOf(value: unknown): string {
  try {
    return typeof value === 'object' && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function stackOf(value: unknown): string | undefined {
  return value instanceof Error && value.stack ? excerpt(value.stack, MAX_TEXT_CHARS, '') : undefined;
}

function recordConsole(send: Send): void {
  const log = (level: string, text: string, stack?: string) =>
    send({ level, text: excerpt(text, MAX_TEXT_CHARS, ''), stack });
  for (const [method, level] of Object.entries(LEVELS) as [keyof typeof LEVELS, string][]) {
    const original = console[method];
    console[method] = (...values: unknown[]) => {
      log(level, values.map(textOf).join(' '), values.map(stackOf).find(Boolean));
      original.apply(console, values);
    };
  }
  addEventListener('error', ({ message, error }) => {
    // WebKit leaves out the word by which an exception is told from a logged error.
    log('error', String(message).replace(/^(?:Uncaught )?/, 'Uncaught '), stackOf(error));
  });
  addEventListener('unhandledrejection', ({ reason }) => {
    log('error', `Uncaught (in promise) ${textOf(reason)}`, stackOf(reason));
  });
}

function startRequest(send: Send, type: string, method: string, address: string, headers: Headers) {
  const url = resolveAddress(address, document.baseURI) ?? address;
  const start = performance.now();
  return (outcome: { status?: number; error?: string }) => {
    const durationMs = Math.round(performance.now() - start);
    const requestHeaders = Object.fromEntries(
      [...headers].slice(0, 20).map(([name, value]) => [name, excerpt(value, 300, '')]),
    );
    send({
      type,
      method: method.toUpperCase(),
      url: excerpt(url, MAX_TEXT_CHARS, ''),
      durationMs,
      requestHeaders,
      ...outcome,
    });
  };
}

function recordFetch(send: Send): void {
  const original = fetch;
  globalThis.fetch = async (input, options) => {
    const request = input instanceof Request ? input : { url: String(input), method: 'GET', headers: undefined };
    const headers = new Headers(options?.headers ?? request.headers);
    const end = startRequest(send, 'fetch', options?.method ?? request.method, request.url, headers);
    try {
      const response = await original(input, options);
      end({ status: response.status || undefined });
      return response;
    } catch (error) {
      end({ error: excerpt(textOf(error), 200, '') });
      throw error;
    }
  };
}

function recordXhr(send: Send): void {
  const { open, setRequestHeader } = XMLHttpRequest.prototype;
  const headersOf = new WeakMap<XMLHttpRequest, Headers>();
  XMLHttpRequest.prototype.open = function (this: XMLHttpRequest, ...args: unknown[]) {
    const headers = new Headers();
    headersOf.set(this, headers);
    const end = startRequest(send, 'xhr', String(args[0]), String(args[1]), headers);
    const report = () => end(this.status ? { status: this.status } : { error: 'The request failed' });
    this.addEventListener('loadend', report, { once: true });
    Reflect.apply(open, this, args);
  };
  XMLHttpRequest.prototype.setRequestHeader = function (name, value) {
    setRequestHeader.call(this, name, value);
    headersOf.get(this)?.append(name, value);
  };
}

/** Runs in the page's own world, the only one in which its console and its requests can be intercepted. */
export function record(channel: string): void {
  const send: Send = (entry) => dispatchEvent(new CustomEvent(channel, { detail: JSON.stringify(entry) }));
  recordConsole(send);
  recordFetch(send);
  recordXhr(send);
}
