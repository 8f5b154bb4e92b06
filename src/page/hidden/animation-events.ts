import { type View, viewOf } from '../dom/nodes.ts';
import { fireOnce } from './fire-once.ts';

type Moment = 'start' | 'end' | 'cancel';

function cssEventsOf(animation: Animation, effect: KeyframeEffect, moment: Moment, view: View): Event[] {
  const elapsedTime = moment === 'end' ? Number(effect.getComputedTiming().activeDuration) / 1_000 : 0;
  const init = { bubbles: true, elapsedTime, pseudoElement: effect.pseudoElement ?? '' };
  const { transitionProperty: propertyName, animationName } = animation as CSSTransition & CSSAnimation;
  if (animationName) return [new view.AnimationEvent(`animation${moment}`, { ...init, animationName })];
  if (!propertyName) return [];
  const moments = moment === 'start' ? ['run', 'start'] : [moment];
  return moments.map((each) => new view.TransitionEvent(`transition${each}`, { ...init, propertyName }));
}

/** Fires the events that the browser would fire at this moment of a transition, a CSS animation or a Web Animation. */
export function announce(animation: Animation, moment: Moment): void {
  const effect = animation.effect as KeyframeEffect | null;
  if (effect?.target) {
    for (const event of cssEventsOf(animation, effect, moment, viewOf(effect.target))) fireOnce(effect.target, event);
  }
  if (moment === 'start') return;
  const times = { currentTime: animation.currentTime, timelineTime: animation.timeline?.currentTime };
  fireOnce(animation, new AnimationPlaybackEvent(moment === 'end' ? 'finish' : 'cancel', times));
}
