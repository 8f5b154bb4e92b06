import { replace, type Scope } from './replace.ts';

/** A longer timer is a time-out or a schedule, and no longer the page's response to an action. */
const MAX_TIMER_MS = 3_000;
/** A page needs a moment to read a response and act on it. */
const AFTER_RESPONSE_MS = { toShow: 25, toOpenDialog: 200 };

/** The timers and requests that the page starts while it is intercepted. Any of them may end in a dialog. */
export class PendingWork {
  readonly #dueTimes = new Map<unknown, number>();
  /** Those that have had no answer yet. */
  readonly #requests = new Set<{ isOfEarlierAction: boolean }>();
  #respondedAt = Number.NEGATIVE_INFINITY;

  watch({ view, signal }: Scope): void {
    replace(signal, view, 'setTimeout', (callOriginal, args) => {
      const [callback, delay] = args;
      const delayMs = Number(delay) || 0;
      if (typeof callback !== 'function' || delayMs > MAX_TIMER_MS) return callOriginal();
      args[0] = (...values: unknown[]) => {
        this.#dueTimes.delete(timer);
        return callback.apply(view, values);
      };
      const timer = callOriginal();
      this.#dueTimes.set(timer, performance.now() + delayMs);
      return timer;
    });
    replace(signal, view, 'clearTimeout', (callOriginal, [timer]) => {
      this.#dueTimes.delete(timer);
      return callOriginal();
    });
    replace(signal, view, 'fetch', (callOriginal) => Promise.resolve(callOriginal()).finally(this.#beginRequest()));
    replace(signal, view.XMLHttpRequest?.prototype, 'send', (callOriginal, _, self) => {
      const request = self as XMLHttpRequest;
      callOriginal();
      if (request.readyState !== 4) request.addEventListener('loadend', this.#beginRequest(), { once: true });
    });
  }

  #beginRequest(): () => void {
    const request = { isOfEarlierAction: false };
    this.#requests.add(request);
    return () => {
      this.#requests.delete(request);
      this.#respondedAt = performance.now();
    };
  }

  noteNewAction(): void {
    for (const request of this.#requests) request.isOfEarlierAction = true;
  }

  /** Whether a request of this action is unanswered, or one has only just been answered. */
  get awaitsResponse(): boolean {
    const hasJustResponded = performance.now() - this.#respondedAt < AFTER_RESPONSE_MS.toShow;
    return hasJustResponded || [...this.#requests].some(({ isOfEarlierAction }) => !isOfEarlierAction);
  }

  /** How long to wait before asking again, or nothing if no work is left. */
  get remainingMs(): number | undefined {
    const now = performance.now();
    const { toOpenDialog } = AFTER_RESPONSE_MS;
    if (this.#requests.size > 0 || now - this.#respondedAt < toOpenDialog) return toOpenDialog;
    if (this.#dueTimes.size === 0) return undefined;
    return [...this.#dueTimes.values()].reduce((longest, dueAt) => Math.max(longest, dueAt - now), 0);
  }
}
