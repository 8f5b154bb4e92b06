import type { View } from '../dom/nodes.ts';
import { type Order, openChannel, type Report } from '../hidden/channel.ts';
import { shimAnimationFrames, shimIdleCallbacks } from '../hidden/shims/callbacks.ts';
import { shimFocus } from '../hidden/shims/focus.ts';
import { shimIntersectionObserver } from '../hidden/shims/intersections.ts';
import { shimScrolling } from '../hidden/shims/scrolling.ts';
import type { FrameStep } from '../hidden/shims/shim.ts';
import { shimResizeObserver } from '../hidden/shims/sizes.ts';
import { shimWebAnimations } from '../hidden/shims/web-animations.ts';

/** In the order of a real frame. */
const SHIMS = [
  shimFocus,
  shimScrolling,
  shimWebAnimations,
  shimAnimationFrames,
  shimResizeObserver,
  shimIntersectionObserver,
  shimIdleCallbacks,
];

/** A window and those of its frames that share this one's origin. */
function viewsFrom(view: View): View[] {
  // A page's `var length` replaces the window's count of its frames.
  const views = [view];
  for (let index = 0; index in view; index++) {
    const inner = view[index] as View;
    // The prototype of a window of another origin reads as null.
    if (Object.getPrototypeOf(inner)) views.push(...viewsFrom(inner));
  }
  return views;
}

/**
 * Runs in the page's own world, and wraps the functions whose effects a hidden tab withholds. The shims have no timer
 * and no observer: they act only when the library orders a frame, so they stop when it does.
 */
export function install(channel: string): void {
  let isStarted = false;
  const isActive = () => isStarted && document.hidden;
  const wantFrame = () => void (isStarted && report('wanted'));
  /** By each window's `Object`, which is replaced together with the functions that were wrapped. */
  const stepsByRealm = new WeakMap<object, FrameStep[]>();

  function stepsOf(view: View): FrameStep[] {
    const steps = stepsByRealm.get(view.Object) ?? SHIMS.map((shim) => shim({ view, isActive, wantFrame }));
    stepsByRealm.set(view.Object, steps);
    return steps;
  }

  function runFrame(view: View): void {
    const time = view.performance.now();
    for (const step of stepsOf(view)) if (step(time)) report('ran');
  }

  const report = openChannel<Report, Order>(
    { incoming: `${channel}-order`, outgoing: `${channel}-report` },
    (order) => {
      isStarted = order !== 'stop';
      if (isStarted) viewsFrom(window).forEach(order === 'frame' ? runFrame : stepsOf);
    },
  );
}
