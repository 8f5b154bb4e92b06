import { revealingAnimations } from '../dom/animations.ts';
import { centerOf, distanceBetween, elementAt, isInside, topRectOf } from '../dom/geometry.ts';
import { closest, contains, findUp, isAttached, rectOf, tagOf } from '../dom/nodes.ts';
import { runFrame } from '../hidden/supply.ts';
import type { DragGesture, Point } from '../protocol.ts';
import type { Action, Steps } from './action.ts';
import type { Activity } from './activity.ts';
import type { Movement } from './movement.ts';
import { PageTimers } from './page-timers.ts';

/** Past the distance at which libraries take a press for a drag. */
const PICK_UP_PX = 10;
/** Longer than the delay of a list that wants an item held first, and shorter than a long press. */
const PRESS_MS = 450;
/** Libraries look at what is under the pointer this often, or more. */
const REST_MS = 70;
const MAX_RESTS = 4;
const STEP_MS = 8;
/** Where scripts are slow to arrive, the steps that are left after this long are made at once. */
const MAX_TRAVEL_MS = 1_000;
/** How far from an item's middle its edge zone is, as a fraction of its size. */
const EDGE_ZONE = 0.4;

export interface DragEnd {
  element: Element;
  at: Point;
  /** Set if a selector named the element. */
  matched?: number;
}

function pointBetween(from: Point, to: Point, fraction: number): Point {
  return { x: from.x + (to.x - from.x) * fraction, y: from.y + (to.y - from.y) * fraction };
}

/** A list takes the exact middle of an item for neither side of it, so this is the next pixel along the way. */
function justPast(middle: Point, from: Point): Point {
  const past = (end: number, start: number) => (end > start ? Math.floor(end) + 1 : Math.ceil(end) - 1);
  return { x: past(middle.x, from.x), y: past(middle.y, from.y) };
}

/** Moves the pointer through one drag as a hand would: it waits wherever the page takes time to follow. */
export class DragMotion {
  /** Where the button will be released. */
  end: Point;
  readonly #timers: PageTimers;
  readonly #targetBox: DOMRect;
  readonly #earlierAnimations = new Set(revealingAnimations());

  constructor(
    private readonly action: Action,
    private readonly activity: Activity,
    private readonly movement: Movement,
    private readonly source: DragEnd,
    private readonly target: DragEnd,
  ) {
    const events = ['pointerdown', 'mousedown', 'pointermove', 'mousemove', 'pointerup', 'mouseup'] as const;
    this.#timers = new PageTimers(activity, [...events, 'dragstart', 'dragenter', 'dragover', 'drop', 'dragend']);
    this.#targetBox = topRectOf(target.element);
    const isExact = !target.matched || closest(source.element, '[type=range], [role=slider]') !== undefined;
    const past = justPast(target.at, source.at);
    this.end = !isExact && elementAt(past) === elementAt(target.at) ? past : target.at;
  }

  #send(stage: DragGesture['stage'], path: Point[]): Steps<void> {
    return this.action.perform({ kind: 'drag', stage, at: this.source.at, path }, this.source.element);
  }

  /** Presses, and takes what was grabbed through each point of `via` to the target. */
  *carry(via: Point[], steps: number): Steps<void> {
    yield* this.#press();
    const start = yield* this.#pickUp(via[0] ?? this.end, steps);
    const corners = [start, ...via, this.end];
    const count = Math.max(Math.floor((steps - 1) / (via.length + 1)), 1);
    const leg = (from: Point, to: Point) =>
      Array.from({ length: count }, (_, index) => pointBetween(from, to, (index + 1) / count));
    yield* this.#travel(corners.slice(1).flatMap((to, index) => leg(corners[index] as Point, to)));
    yield* this.#rest();
    if (this.#isIgnoredByList()) yield* this.#tryEdge();
  }

  *#press(): Steps<void> {
    const { activity } = this;
    yield* this.#send('press', []);
    const { mutationCount } = activity;
    const timersOfPress = this.#timers.count;
    if (timersOfPress > 0) yield* this.#timers.wait(PRESS_MS, () => activity.mutationCount > mutationCount);
  }

  *#pickUp(toward: Point, steps: number): Steps<Point> {
    const { source, target } = this;
    const fraction = Math.max(PICK_UP_PX / distanceBetween(source.at, toward), steps > 1 ? 1 / steps / 2 : 0);
    const point = pointBetween(source.at, toward, Math.min(fraction, 0.5));
    yield* this.#send('move', [point]);
    if (this.#timers.count > 0 || !this.action.options.isNative) yield* this.#timers.wait(0);

    // A page may make room for its drop zones once a drag has begun.
    const box = topRectOf(target.element);
    const isStillAhead = target.matched && !isInside(point, this.#targetBox) && !this.movement.movedItem;
    if (isStillAhead && box.width > 0 && !contains(source.element, target.element)) {
      const [before, now] = [centerOf(this.#targetBox), centerOf(box)];
      const shifted = { x: this.end.x + now.x - before.x, y: this.end.y + now.y - before.y };
      if (elementAt(shifted)) this.end = shifted;
    }
    return point;
  }

  *#travel(path: Point[]): Steps<void> {
    // The browser gives each real move a frame of its own.
    const endsAt = this.action.options.isNative ? 0 : Date.now() + MAX_TRAVEL_MS;
    while (path.length > 1 && Date.now() < endsAt) {
      yield* this.#send('move', path.splice(0, 1));
      yield { kind: 'pause', ms: STEP_MS };
    }
    yield* this.#send('move', path);
  }

  #arrangement(): unknown[] {
    const item = this.movement.movedItem;
    return [elementAt(this.end), item?.parentElement, item?.previousElementSibling];
  }

  /** Stays at the end until the page has stopped rearranging itself. A drop zone decides on the move after its entry. */
  *#rest(): Steps<void> {
    const isFollowed = this.activity.mutationCount > 0 || this.#timers.count > 0 || !this.action.options.isNative;
    for (let rests = 1; rests <= MAX_RESTS; rests++) {
      const before = this.#arrangement();
      if (isFollowed) yield* this.#timers.waitForTick(REST_MS);
      runFrame();
      yield* this.#send('move', [this.end]);
      const isAnimating = revealingAnimations().some((animation) => !this.#earlierAnimations.has(animation));
      if (!isAnimating && this.#arrangement().every((part, index) => part === before[index])) return;
    }
  }

  /** The page shows that it is dragging an item, and has made no room for it beside the like one that is the target. */
  #isIgnoredByList(): boolean {
    const { source, target } = this;
    const hit = elementAt(this.end);
    if (!target.matched || !source.matched || !hit || !contains(target.element, hit)) return false;
    const item = findUp(source.element, (each) => tagOf(each) === tagOf(target.element));
    const ratio = item && isAttached(item) ? rectOf(item).height / this.#targetBox.height : 0;
    const hasArrived = item?.parentElement === target.element.parentElement && this.movement.movedItem;
    return ratio > 0.5 && ratio < 2 && !hasArrived && this.activity.mutationCount > 0 && this.#timers.count > 0;
  }

  /** Some lists keep the middle of an item for dropping into it, and make room only at its edges. */
  *#tryEdge(): Steps<void> {
    const middle = this.end;
    const { width, height } = this.#targetBox;
    const { x, y } = this.source.at;
    const [, ...before] = this.#arrangement();
    this.end = {
      x: middle.x + width * EDGE_ZONE * (middle.x > x ? 1 : -1),
      y: middle.y + height * EDGE_ZONE * (middle.y > y ? 1 : -1),
    };
    yield* this.#send('move', [this.end]);
    yield* this.#rest();
    const [, ...after] = this.#arrangement();
    if (after.some((part, index) => part !== before[index])) return;
    this.end = middle;
    yield* this.#send('move', [middle]);
    yield* this.#rest();
  }

  /** Libraries finish a drop in a timer, and swallow clicks until then. */
  *release(): Steps<void> {
    const timersBefore = this.#timers.count;
    yield* this.#send('release', [this.end]);
    if (this.#timers.count > timersBefore) yield* this.#timers.wait(REST_MS);
  }
}
