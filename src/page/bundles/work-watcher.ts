import { WORK_ASKED, WORK_TOLD } from '../diagnosis/work-channel.ts';
import { resolveAddress } from '../dom/addresses.ts';
import { replace } from '../interception/replacements/replace.ts';

/** A longer timer is a time-out or a schedule, and no part of the page's start. */
const MAX_TIMER_MS = 2_000;
/** A timer that is set again and again for longer than this is a clock or a poll. */
const MAX_SERIES_MS = 1_000;
const MAX_FOLLOWED = 200;

const { signal: forGood } = new AbortController();
const timers = new Map<unknown, { code: string; dueAt: number; isAwaited: boolean }>();
const requests = new Set<{ url: string }>();

function watchTimers(): void {
  const { setTimeout: setOwnTimeout } = window;
  const firstSetAt = new Map<string, number>();
  const follow = (id: unknown, [callback, delay]: unknown[], maxMs: number) => {
    const delayMs = Number(delay) || 0;
    if (typeof callback !== 'function' || delayMs > maxMs || timers.size >= MAX_FOLLOWED) return id;
    const now = performance.now();
    const code = Function.prototype.toString.call(callback).slice(0, 200);
    const codeAndDelay = `${code} ${delayMs}`;
    // A clock sets its next timer from within the last, and not always with the same delay.
    const setsItself = [...timers.values()].some((timer) => timer.code === code && timer.dueAt <= now + 1);
    const seriesStart = firstSetAt.get(setsItself ? code : codeAndDelay);
    for (const key of [code, codeAndDelay]) firstSetAt.set(key, firstSetAt.get(key) ?? now);
    const dueAt = now + delayMs;
    timers.set(id, { code, dueAt, isAwaited: seriesStart === undefined || dueAt - seriesStart <= MAX_SERIES_MS });
    // A second timer tells when the first has run. A wrapper around the callback would show in its stacks.
    setOwnTimeout(() => timers.delete(id), delayMs);
    return id;
  };
  replace(forGood, window, 'setTimeout', (callOriginal, args) => follow(callOriginal(), args, MAX_TIMER_MS));
  replace(forGood, window, 'setInterval', (callOriginal, args) => follow(callOriginal(), args, MAX_SERIES_MS));
  for (const name of ['clearTimeout', 'clearInterval'] as const) {
    replace(forGood, window, name, (callOriginal, [id]) => {
      timers.delete(id);
      return callOriginal();
    });
  }
}

function beginRequest(address: unknown): () => void {
  const written = address instanceof Request ? address.url : String(address);
  const request = { url: (resolveAddress(written, document.baseURI) ?? written).slice(0, 2_000) };
  requests.add(request);
  return () => requests.delete(request);
}

function watchFetch(): void {
  replace(forGood, window, 'fetch', (callOriginal, [input]) =>
    Promise.resolve(callOriginal()).finally(beginRequest(input)),
  );
}

/** A body may come long after its headers, and only the page knows whether it is waiting for that. */
function watchBodies(): void {
  for (const name of ['json', 'text', 'arrayBuffer', 'blob']) {
    replace(forGood, Response.prototype, name, (callOriginal, _, self) =>
      Promise.resolve(callOriginal()).finally(beginRequest((self as Response).url)),
    );
  }
}

function watchXhr(): void {
  const addresses = new WeakMap<object, unknown>();
  replace(forGood, XMLHttpRequest.prototype, 'open', (callOriginal, [, address], self) => {
    addresses.set(self as object, address);
    return callOriginal();
  });
  replace(forGood, XMLHttpRequest.prototype, 'send', (callOriginal, _, self) => {
    const request = self as XMLHttpRequest;
    callOriginal();
    if (request.readyState === XMLHttpRequest.DONE) return;
    request.addEventListener('loadend', beginRequest(addresses.get(request)), { once: true });
  });
}

/** Runs in the page's own world, and tells ours what the page is still waiting for. */
export function watchWork(withFetch: boolean): void {
  watchTimers();
  watchBodies();
  watchXhr();
  if (withFetch) watchFetch();
  addEventListener(WORK_ASKED, () => {
    const hasTimers = [...timers.values()].some(({ isAwaited }) => isAwaited);
    const urls = [...requests].slice(0, MAX_FOLLOWED).map(({ url }) => url);
    dispatchEvent(new CustomEvent(WORK_TOLD, { detail: JSON.stringify({ hasTimers, urls }) }));
  });
}
