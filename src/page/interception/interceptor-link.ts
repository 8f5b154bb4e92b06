import { Lease } from '../actions/lease.ts';
import type { View } from '../dom/nodes.ts';
import { injectScript, newChannelName } from '../scripts/main-world.ts';
import { type Order, openChannel, type Request, type Send, type Subject } from './channel.ts';

/** How long the timers and requests that an action started are followed after it. */
const MAX_FOLLOW_MS = 5_000;

/** In the page's own world `setTimeout` gets replaced, and our timer would count as the page's. */
const setOwnTimeout = setTimeout.bind(window);

/** Each attempt that a page's policy blocks is reported to its site, so there is only one. */
let isBlocked = false;
let startInterceptor: (channel: string) => void;

/** The interceptor is a bundle of its own, which the host hands over as it installs the library. */
export function provideInterceptor(start: typeof startInterceptor): void {
  startInterceptor = start;
}

/** The library's end of the interceptor. One user has it at a time, and the next takes it over as it is. */
class InterceptorLink {
  readonly channel = newChannelName();
  isRunning = false;
  #views: View[] = [];
  #subjects: Subject[] = [];
  #answer: Send<Request> = () => {};
  #send: Send<Order> = () => {};
  #listening: AbortController | undefined;
  #following: Lease | undefined;

  open(views: View[], subjects: Subject[], answer: Send<Request>): void {
    this.#stopFollowing();
    [this.#views, this.#subjects, this.#answer] = [views, subjects, answer];
    if (!this.#listening) {
      this.#listening = new AbortController();
      const names = { outgoing: `${this.channel}-order`, incoming: `${this.channel}-request` };
      this.#send = openChannel<Order, Request>(names, (...heard) => this.#hear(...heard), this.#listening.signal);
    }
    if (!this.isRunning) return;
    this.#send({ kind: 'newAction' });
    this.cover(views);
  }

  start(isInPageWorld = false): void {
    if (this.isRunning || isBlocked) return;
    if (isInPageWorld) startInterceptor(this.channel);
    else isBlocked = !injectScript(`(${startInterceptor})("${this.channel}")`);
  }

  /** Aborted when the link is closed. */
  get signal(): AbortSignal {
    return this.#listening?.signal ?? AbortSignal.abort();
  }

  #hear(request: Request, element?: Element): unknown {
    if (request.kind !== 'start') return this.#answer(request, element);
    if (this.isRunning) return false;
    this.isRunning = true;
    this.cover(this.#views);
    return true;
  }

  cover(views: View[], subjects = this.#subjects): void {
    for (const { document } of views.filter(isSameOrigin)) {
      for (const subject of subjects) this.#send({ kind: 'cover', subject }, document.documentElement);
    }
  }

  /** How long the page's new timers and requests may yet take, or nothing if there are none. */
  get pendingMs(): number | undefined {
    return this.#send({ kind: 'pendingMs' }) as number | undefined;
  }

  get awaitsResponse(): boolean {
    return this.#send({ kind: 'awaitsResponse' }) === true;
  }

  pickFilesOf(input: HTMLInputElement): void {
    this.#send({ kind: 'pick' }, input);
  }

  /** Closes when the time is up, or as soon as the person uses the page. */
  closeWithin(ms: number): Lease {
    const following = new Lease();
    following.onEnd(() => this.#following === following && this.close());
    following.hold((signal) => {
      const endIfReal = (event: Event) => event.isTrusted && following.end();
      for (const view of this.#views.filter(isSameOrigin)) {
        for (const type of ['pointerdown', 'keydown'])
          view.addEventListener(type, endIfReal, { capture: true, signal });
      }
    });
    this.#following = following;
    following.renew(ms);
    return following;
  }

  closeAfterPendingWork(): void {
    const following = this.closeWithin(MAX_FOLLOW_MS);
    let timer: ReturnType<typeof setTimeout> | undefined;
    following.onEnd(() => clearTimeout(timer));
    const look = () => {
      const { pendingMs } = this;
      if (pendingMs === undefined) following.end();
      else timer = setOwnTimeout(look, pendingMs);
    };
    look();
  }

  #stopFollowing(): void {
    const following = this.#following;
    this.#following = undefined;
    following?.end();
  }

  close(): void {
    this.#stopFollowing();
    this.#send({ kind: 'stop' });
    this.#listening?.abort();
    this.#listening = undefined;
    this.isRunning = false;
  }
}

/** A frame may have gone to another origin since the action began, and its window then shows no prototype. */
function isSameOrigin(view: View): boolean {
  return Object.getPrototypeOf(view) !== null;
}

export const interceptor = new InterceptorLink();
