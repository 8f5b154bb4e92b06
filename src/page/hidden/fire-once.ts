import { eventTopOf, fire, rootOf } from '../dom/nodes.ts';

/** For each element, how often it has been sent each event since the tab was last drawn. */
let sent = new WeakMap<EventTarget, Map<string, number>>();
let isWaitingForFrame = false;

function keyOf(event: Event): string {
  const { propertyName, animationName, pseudoElement } = event as TransitionEvent & AnimationEvent;
  return `${event.type} ${propertyName ?? animationName} ${pseudoElement}`;
}

function stopRepeat(event: Event): void {
  const counts = event.isTrusted && event.target ? sent.get(event.target) : undefined;
  const count = counts?.get(keyOf(event));
  if (!counts || !count) return;
  counts.set(keyOf(event), count - 1);
  event.stopImmediatePropagation();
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
export function fireOnce(target: Element, event: Event): void {
  const counts = sent.get(target) ?? new Map<string, number>();
  sent.set(target, counts.set(keyOf(event), (counts.get(keyOf(event)) ?? 0) + 1));
  // The target's own listener is for an element that has been taken out of the document by then.
  for (const listening of [eventTopOf(rootOf(target)), target])
    listening.addEventListener(event.type, stopRepeat, true);
  if (!isWaitingForFrame) addEventListener('visibilitychange', forgetOnceDrawn, true);
  isWaitingForFrame = true;
  fire(target, event);
}
