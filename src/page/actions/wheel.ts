import { centerOf, elementAt, topRectOf } from '../dom/geometry.ts';
import { isPageHidden } from '../dom/nodes.ts';
import { isUnreadableFrame } from '../dom/roots.ts';
import type { Point } from '../protocol.ts';
import { dispatchWheel } from '../synthetic/mouse.ts';
import { type Action, pauseWhile, type Steps } from './action.ts';
import type { Activity } from './activity.ts';
import { isOnCanvas, Movement } from './movement.ts';

const MAX_FRAME_WAIT_MS = 150;
const FRAME_POLL_MS = 5;

/** Scroll events and observers fire with the next frame, so the page cannot react before it. */
export function* nextFrame(): Steps<void> {
  if (isPageHidden()) return;
  let isDrawn = false;
  requestAnimationFrame(() =>
    setTimeout(() => {
      isDrawn = true;
    }),
  );
  yield* pauseWhile(() => !isDrawn, Date.now() + MAX_FRAME_WAIT_MS, FRAME_POLL_MS);
}

/** The wheel is for the page's listeners: if none cancels it, the browser must not scroll whatever lies around. */
function watchWheel(activity: Activity): () => boolean {
  let wheel: Event | undefined;
  let isLeftOver = false;
  let isOver = false;
  const cancelIfLeftOver = (event: Event) => {
    if (event !== wheel || event.defaultPrevented || isOver) return;
    isLeftOver = true;
    event.preventDefault();
  };
  activity.on('wheel', (event) => {
    wheel ??= event;
  });
  activity.lease.hold((signal) => {
    for (const view of activity.views) view.addEventListener('wheel', cancelIfLeftOver, { passive: false, signal });
  });
  return () => {
    isOver = true;
    return Boolean(wheel?.defaultPrevented) && !isLeftOver;
  };
}

/**
 * Turns the wheel over a map, a canvas or a scroller of the page's own making. Gives whether that moved anything, or
 * nothing if the page took no notice.
 */
export function* turnWheel(action: Action, activity: Activity, at: Point, deltaY: number): Steps<boolean | undefined> {
  const hit = elementAt(at);
  // Over a frame of another origin, neither the event nor what it does could be seen.
  if (!hit || isUnreadableFrame(hit)) return undefined;
  const movement = new Movement(activity, action.baseline, hit);
  const wasCancelled = watchWheel(activity);
  // The browser learns with a frame that it must wait for a listener before it scrolls.
  if (action.options.isNative) yield* nextFrame();
  action.isTrusted = action.options.isNative;
  yield* action.perform({ kind: 'wheel', at, deltaY }, hit);
  yield* nextFrame();
  const isTaken = wasCancelled();
  yield* action.settle();
  if (isOnCanvas(at)) {
    action.markUnverified('The wheel was turned over a canvas, so only a screenshot can show what it did.');
    return isTaken || movement.hasHappened;
  }
  if (movement.hasHappened) return true;
  if (isTaken) action.markUnverified('The page took the turn of the wheel, but nothing was seen to move.');
  return isTaken ? false : undefined;
}

/**
 * Gives true if a pane has a use of its own for the wheel, such as zooming. The event is imitated on the pane itself,
 * since a real one could go to a map inside it.
 */
export function* paneTakesWheel(action: Action, activity: Activity, pane: Element, deltaY: number): Steps<boolean> {
  const movement = new Movement(activity, action.baseline, pane);
  if (dispatchWheel(pane, centerOf(topRectOf(pane)), deltaY)) return false;
  yield* nextFrame();
  yield* action.settle();
  if (movement.hasHappened) action.isTrusted = false;
  return movement.hasHappened;
}
