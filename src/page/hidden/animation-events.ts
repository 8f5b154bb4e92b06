import { fire, type Root, rootOf, type View, viewOf } from '../dom/nodes.ts';

type Moment = 'start' | 'end' | 'cancel';

/** For each element, the events that it has been sent since the tab was last drawn. */
let sent = new WeakMap<EventTarget, Set<string>>();
let isWaitingForFrame = false;

function keyOf(event: Event): string {
  const { propertyName, animationName, pseudoElement } = event as TransitionEvent & AnimationEvent;
  return `${event.type} ${propertyName ?? animationName} ${pseudoElement}`;
}

function stopRepeat(event: Event): void {
  if (event.isTrusted && event.target && sent.get(event.target)?.has(keyOf(event))) event.stopImmediatePropagation();
}

/** The browser sends all that it has withheld before the callbacks of its first frame. */
function forgetOnceDrawn(): void {
  if (document.hidden) return;
  removeEventListener('visibilitychange', forgetOnceDrawn, true);
  isWaitingForFrame = false;
  requestAnimationFrame(() => {
    if (!document.hidden) sent = new WeakMap();
  });
}

/** Fires an event that the browser will fire too when the tab is shown, and keeps that one from the page. */
export function fireOnce(target: EventTarget, event: Event, outermost: EventTarget = target): void {
  sent.set(target, (sent.get(target) ?? new Set()).add(keyOf(event)));
  // The target's own listener is for an element that has been taken out of the document by then.
  for (const listening of [outermost, target]) listening.addEventListener(event.type, stopRepeat, true);
  if (!isWaitingForFrame) addEventListener('visibilitychange', forgetOnceDrawn, true);
  isWaitingForFrame = true;
  fire(target, event);
}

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
    const view = viewOf(effect.target);
    // These events do not leave a shadow tree.
    const root: Root = rootOf(effect.target);
    const outermost = root === view.document ? view : root;
    for (const event of cssEventsOf(animation, effect, moment, view)) fireOnce(effect.target, event, outermost);
  }
  if (moment === 'start') return;
  const times = { currentTime: animation.currentTime, timelineTime: animation.timeline?.currentTime };
  fireOnce(animation, new AnimationPlaybackEvent(moment === 'end' ? 'finish' : 'cancel', times));
}
