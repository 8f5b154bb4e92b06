import { awaitsFade, laidOutPopups, revealingAnimations, skipUnplayedAnimations } from '../dom/animations.ts';
import { isElement, parentOf, type Root } from '../dom/nodes.ts';
import { scopesIn } from '../dom/roots.ts';
import { Departure } from './departure.ts';

/** A run of changes has ended when this long passes without one. */
const RUN_GAP_MS = 60;
/** A pop-up that is going to fade in has begun to by this time. */
const FADE_START_MS = 300;
/** Browsers slow a chain of timers down only from its fifth link on. */
const TURNS_WATCHED = 3;
const NOISE_MEMORY_MS = 1_500;
const MAX_TRACKED = 200;
const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

function placeOf({ target }: MutationRecord): Element | undefined {
  return isElement(target) ? target : parentOf(target);
}

/** Places that keep changing between actions, such as a clock, are nothing to wait for. */
const restless = new WeakMap<Element, { count: number; at: number }>();
const ambient = new MutationObserver((records) => {
  const at = Date.now();
  for (const place of new Set(records.slice(0, MAX_TRACKED).map(placeOf))) {
    if (!place) continue;
    const known = restless.get(place);
    restless.set(place, { count: known && at - known.at < NOISE_MEMORY_MS ? known.count + 1 : 1, at });
  }
});

export function listenForNoise(): void {
  ambient.observe(document, EVERYTHING);
}

function isNoise(place: Element, since: number): boolean {
  const known = restless.get(place);
  return known !== undefined && known.count > 1 && since - known.at < NOISE_MEMORY_MS;
}

/** What the page does from the moment that an action touches it. */
export class Activity {
  /** The first few places that changed. */
  readonly places = new Set<Element>();
  readonly departure: Departure;
  changeCount = 0;
  readonly #startedAt = Date.now();
  readonly #observer = new MutationObserver((records) => this.#take(records));
  readonly #stopped = new AbortController();
  readonly #earlierAnimations = new Set(document.getAnimations());
  readonly #earlierPopups = new Set(laidOutPopups());
  readonly #views: Set<Window>;
  #turns = 0;
  #lastChangeAt = Date.now();
  #isInRun = false;

  constructor(isNative: boolean) {
    ambient.disconnect();
    const roots = scopesIn() as Root[];
    for (const root of roots) this.#observer.observe(root, EVERYTHING);
    this.#views = new Set(roots.flatMap((root) => (root as Document).defaultView ?? []));
    this.departure = new Departure(this, isNative);
  }

  /** Listens in every same-origin frame, ahead of the page's own listeners, until the action ends. */
  on<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void, capture = true) {
    for (const view of this.#views) view.addEventListener(type, listener, { capture, signal: this.signal });
  }

  get signal(): AbortSignal {
    return this.#stopped.signal;
  }

  #take(records: MutationRecord[]): void {
    for (const record of records.slice(0, MAX_TRACKED)) {
      const place = placeOf(record);
      if (!place || isNoise(place, this.#startedAt)) continue;
      if (this.places.size < MAX_TRACKED) this.places.add(place);
      this.changeCount++;
      this.#lastChangeAt = Date.now();
      // Scripted animations rewrite styles for as long as they like.
      this.#isInRun ||= this.#turns > 0 && record.attributeName !== 'style';
    }
  }

  /** Changes up to the next turn of the event loop answer the input; later ones are a run that may go on. */
  noteInputEnded(): void {
    this.#turns = 0;
    this.#isInRun = false;
    this.#lastChangeAt = Date.now();
    const turn = () => {
      if (++this.#turns < TURNS_WATCHED) setTimeout(turn);
    };
    setTimeout(turn);
  }

  #isAnimating(): boolean {
    const started = revealingAnimations().filter((animation) => !this.#earlierAnimations.has(animation));
    return started.length > 0;
  }

  #awaitsFade(): boolean {
    if (this.changeCount === 0 || document.hidden || Date.now() - this.#lastChangeAt >= FADE_START_MS) return false;
    return laidOutPopups().some((popup) => !this.#earlierPopups.has(popup) && awaitsFade(popup));
  }

  isBusy(quietMs: number): boolean {
    skipUnplayedAnimations();
    this.#take(this.#observer.takeRecords());
    const gapMs = Math.max(quietMs, this.#isInRun ? RUN_GAP_MS : 0);
    const awaitsTurn = this.#turns < TURNS_WATCHED && !document.hidden;
    return this.#isAnimating() || awaitsTurn || Date.now() - this.#lastChangeAt < gapMs || this.#awaitsFade();
  }

  stop(): void {
    this.#observer.disconnect();
    this.#stopped.abort();
    listenForNoise();
  }
}
