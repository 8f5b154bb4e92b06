import { awaitsFade, laidOutPopups, revealingAnimations } from '../dom/animations.ts';
import { IS_WEBKIT } from '../dom/engine.ts';
import { ALL_MUTATIONS, isPageHidden, type Root } from '../dom/nodes.ts';
import { scopesIn, viewsInPage } from '../dom/roots.ts';
import { runFrameIfNeeded } from '../hidden/supply.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import type { ActionOptions } from './action.ts';
import { Burst } from './burst.ts';
import { InputSource } from './input-source.ts';
import { Interception } from './interception.ts';
import { Lease } from './lease.ts';
import {
  changedElementOf,
  isBackgroundChange,
  MAX_RECORDS,
  stopWatchingBackgroundChanges,
  watchBackgroundChanges,
} from './mutations.ts';
import { NavigationWatcher } from './navigation-watcher.ts';
import { RequestedFrames } from './requested-frames.ts';

/** A pop-up that is going to fade in starts to do so within this time. */
const FADE_START_MS = 300;
/** Browsers throttle nested timers from the fifth on, so waiting for this many adds no delay. */
const WATCHED_TASKS = 3;
/** The host waits 3.5 s for an answer, so one that has been silent for longer has given up or gone. */
const ACTION_LEASE_MS = 4_000;
const MAX_CHANGED_ELEMENTS = 200;

/**
 * Watches the page during an action, to tell what the action caused and when the page has settled. Everything that the
 * action puts in the page goes through its `lease`.
 */
export class Activity {
  /** The first few elements that changed. */
  readonly changedElements = new Set<Element>();
  readonly lease = new Lease();
  readonly input: InputSource;
  readonly interception: Interception;
  readonly navigation: NavigationWatcher;
  /** The documents and shadow roots that the page had when the action began. */
  readonly roots = scopesIn() as Root[];
  readonly views = viewsInPage();
  mutationCount = 0;
  readonly #startedAt = Date.now();
  readonly #observer = new MutationObserver((records) => this.#record(records));
  readonly #earlierAnimations = new Set(document.getAnimations());
  readonly #earlierPopups = new Set(laidOutPopups());
  readonly #frames = new RequestedFrames(this.views.map((view) => view.document));
  readonly #burst = new Burst();
  #taskCount = 0;
  #isPastInput = false;
  #pastInputTimer: number | undefined;
  #lastChangeAt = Date.now();

  constructor(private readonly options: ActionOptions) {
    const { isNative } = options;
    this.interception = new Interception(this, options);
    this.lease.hold(() => {
      stopWatchingBackgroundChanges();
      for (const root of this.roots) this.#observer.observe(root, ALL_MUTATIONS);
    });
    this.lease.onEnd(() => {
      this.#observer.disconnect();
      watchBackgroundChanges();
    });
    this.input = new InputSource(this, isNative);
    this.navigation = new NavigationWatcher(this, isNative);
    this.renew();
  }

  /** The host is still there, and may need `busyMs` for its next step. */
  renew(busyMs = 0): void {
    this.lease.renew(ACTION_LEASE_MS + busyMs);
  }

  /** Listens until the action ends. */
  listen<Heard extends Event>(target: EventTarget, type: string, listener: (event: Heard) => void, capture = true) {
    this.lease.hold((signal) => {
      try {
        target.addEventListener(type, listener as EventListener, { capture, signal });
      } catch {
        // The target is a frame that has gone to another origin since the action began.
      }
    });
  }

  /** Listens in every same-origin frame, ahead of the page's own listeners, until the action ends. */
  on<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void, capture = true) {
    for (const view of this.views) this.listen(view, type, listener, capture);
  }

  /** Whether the element was changing by itself before the action, as a clock does. */
  isBackground(element: Element): boolean {
    return isBackgroundChange(element, this.#startedAt);
  }

  #record(records: MutationRecord[]): void {
    for (const record of records.slice(0, MAX_RECORDS)) {
      const element = changedElementOf(record);
      if (!element || this.isBackground(element)) continue;
      if (this.changedElements.size < MAX_CHANGED_ELEMENTS) this.changedElements.add(element);
      this.mutationCount++;
      this.#lastChangeAt = Date.now();
      // Style changes do not start a burst, because a scripted animation may never end.
      this.#burst.noteChange((this.#taskCount > 0 || this.#isPastInput) && record.attributeName !== 'style');
    }
  }

  /** WebKit runs all due timers in a row, so only one that is set before the page's can show that those are later tasks. */
  noteSyntheticInput(): void {
    if (!IS_WEBKIT) return;
    this.#isPastInput = false;
    clearTimeout(this.#pastInputTimer);
    this.#pastInputTimer = window.setTimeout(() => {
      this.#isPastInput = true;
    });
  }

  /** Changes within the input's own task are its direct result. A change in a later task may start a burst. */
  noteInputEnded(): void {
    this.#taskCount = 0;
    this.#burst.reset();
    this.#lastChangeAt = Date.now();
    this.#frames.noteInputEnded();
    this.#countNextTask();
  }

  #countNextTask(): void {
    const queuedAt = Date.now();
    setTimeout(() => {
      // A hidden tab's timers may be late although the page is idle.
      if (!isPageHidden()) this.#burst.noteTaskRan(queuedAt);
      if (++this.#taskCount < WATCHED_TASKS) this.#countNextTask();
    });
  }

  #awaitsFade(): boolean {
    if (this.mutationCount === 0 || isPageHidden() || Date.now() - this.#lastChangeAt >= FADE_START_MS) return false;
    return laidOutPopups().some((popup) => !this.#earlierPopups.has(popup) && awaitsFade(popup));
  }

  /** With DevTools the host watches the network. */
  #awaitsResponse(): boolean {
    return !this.options.isNative && interceptor.awaitsResponse;
  }

  isBusy(quietMs: number): boolean {
    runFrameIfNeeded();
    this.#record(this.#observer.takeRecords());
    const awaitsTasks = this.#taskCount < WATCHED_TASKS && !isPageHidden();
    const isAnimating = revealingAnimations().some((animation) => !this.#earlierAnimations.has(animation));
    const awaitsFrame = this.#frames.isAwaited();
    const isChanging = this.#burst.isRunning() || isAnimating || Date.now() - this.#lastChangeAt < quietMs;
    return isChanging || awaitsFrame || awaitsTasks || this.#awaitsResponse() || this.#awaitsFade();
  }
}
