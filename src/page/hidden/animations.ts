import { type Root, viewOf } from '../dom/nodes.ts';
import { fireOnce } from './fire-once.ts';

/** A longer animation takes its time, since it may be what keeps a message on show. */
const MAX_SKIPPED_MS = 1_000;

/** The animations that have not ended, each with the time at which it will. */
const endTimes = new Map<Animation, number | undefined>();
/** The elements on which the previous frame ended an animation. */
let justEnded = new Set<Element | null | undefined>();

const targetOf = ({ effect }: Animation) => (effect as KeyframeEffect | null)?.target;

/** Fires the events that the browser would fire at this moment of a CSS transition or animation. */
function announce(animation: Animation, moment: 'start' | 'end' | 'cancel'): void {
  const effect = animation.effect as KeyframeEffect | null;
  if (!effect?.target) return;
  const { AnimationEvent, TransitionEvent } = viewOf(effect.target);
  const { transitionProperty: propertyName, animationName } = animation as CSSTransition & CSSAnimation;
  const elapsedTime = moment === 'end' ? Number(effect.getComputedTiming().activeDuration) / 1_000 : 0;
  const init = { bubbles: true, elapsedTime, pseudoElement: effect.pseudoElement ?? '', propertyName, animationName };
  if (animationName) fireOnce(effect.target, new AnimationEvent(`animation${moment}`, init));
  if (propertyName && moment === 'start') fireOnce(effect.target, new TransitionEvent('transitionrun', init));
  if (propertyName) fireOnce(effect.target, new TransitionEvent(`transition${moment}`, init));
}

/** It is not a number for an animation that follows a scroll position, and infinite for one that repeats for ever. */
function remainingMsOf({ effect, currentTime, playbackRate }: Animation): number {
  const endTime = playbackRate < 0 ? 0 : Number(effect?.getComputedTiming().endTime);
  return (endTime - Number(currentTime)) / playbackRate;
}

function endTimeOf(animation: Animation, now: number): number {
  const remainingMs = remainingMsOf(animation);
  // An element that starts again whenever it ends would otherwise do so on every frame.
  const isSkipped = remainingMs < MAX_SKIPPED_MS && !justEnded.has(targetOf(animation));
  return isSkipped ? now : now + remainingMs;
}

/** Gives true if the animation has come to its end. */
function advance(animation: Animation, now: number): boolean {
  const endTime =
    animation.playState === 'running' ? (endTimes.get(animation) ?? endTimeOf(animation, now)) : undefined;
  endTimes.set(animation, endTime);
  if (endTime !== undefined && endTime <= now && Number.isFinite(remainingMsOf(animation))) animation.finish();
  if (animation.playState !== 'finished' && animation.playState !== 'idle') return false;
  endTimes.delete(animation);
  announce(animation, animation.playState === 'finished' ? 'end' : 'cancel');
  return true;
}

/** A hidden tab plays no animations. This ends the short ones at once and the others when they are due. */
export function playAnimations(roots: Root[]): boolean {
  const now = performance.now();
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (endTimes.has(animation) || animation.playState === 'finished') continue;
    endTimes.set(animation, undefined);
    if (animation.pending || animation.currentTime === 0) announce(animation, 'start');
  }
  const ended = [...endTimes.keys()].filter((animation) => advance(animation, now));
  justEnded = new Set(ended.map(targetOf));
  return ended.length > 0;
}

/** The browser has taken over, and fires the events of the animations that are under way. */
export function forgetAnimations(): void {
  endTimes.clear();
}
