import { isPageHidden } from '../dom/nodes.ts';
import type { Steps } from './action.ts';
import type { Activity } from './activity.ts';

/** A hidden tab runs its timers once a second. */
const MAX_THROTTLING_MS = 1_500;
const TICK_MS = 50;
const PAUSE_MS = { visible: 8, hidden: 30 };

/** A window numbers the timers of all its worlds in one sequence, so a gap in ours shows that the page set one. */
function nextTimerId(view: Window): number {
  const id = view.setTimeout(() => {});
  view.clearTimeout(id);
  return id;
}

/** Notes whether the page sets timers when it handles some events, and waits by the page's own clock if it does. */
export class PageTimers {
  /** How many events have made the page set one. */
  count = 0;
  #ticks = 0;

  constructor(activity: Activity, types: (keyof WindowEventMap)[]) {
    for (const type of types) activity.on(type, (event) => this.#follow(event));
    activity.lease.hold((signal) => {
      const interval = setInterval(() => this.#ticks++, TICK_MS);
      signal.addEventListener('abort', () => clearInterval(interval));
    });
  }

  /** Looks again after the page's listeners on each node, as any of them may stop the event. */
  #follow(event: Event): void {
    const view = event.currentTarget as Window;
    let lastId = nextTimerId(view);
    const following = new AbortController();
    const look = (heard: Event) => {
      const id = nextTimerId(view);
      const hasSetTimer = heard === event && id > lastId + 1;
      lastId = id;
      if (hasSetTimer) this.count++;
      if (hasSetTimer || heard !== event || event.cancelBubble || event.currentTarget === view) following.abort();
    };
    for (const node of event.composedPath()) {
      EventTarget.prototype.addEventListener.call(node, event.type, look, { once: true, signal: following.signal });
    }
  }

  *#until(isOver: () => boolean, ms: number): Steps<void> {
    const endsAt = Date.now() + ms + (this.count > 0 ? MAX_THROTTLING_MS : 0);
    let polls = 0;
    do {
      yield { kind: 'pause', ms: Math.min(ms + polls++, isPageHidden() ? PAUSE_MS.hidden : PAUSE_MS.visible) };
    } while (!isOver() && Date.now() < endsAt);
  }

  /** Waits for `ms`, and until the timers that the page had set for that long have fired. */
  *wait(ms: number, isOver = () => false): Steps<void> {
    let hasFired = false;
    setTimeout(() => {
      hasFired = true;
    }, ms);
    yield* this.#until(() => hasFired || isOver(), ms);
  }

  /** Also waits for the page's repeating timers, which WebKit slows in a hidden tab although it runs new ones on time. */
  *waitForTick(ms: number): Steps<void> {
    const ticks = this.#ticks;
    yield* this.wait(ms);
    if (this.count > 0 && this.#ticks === ticks) yield* this.#until(() => this.#ticks > ticks, TICK_MS);
  }
}
