import type { Root } from './dom/nodes.ts';
import { isLaidOut, isPageHidden, rectOf } from './dom/nodes.ts';
import { focusedElement, scopesIn, selectEverywhere, viewsInPage } from './dom/roots.ts';
import { readyStateOf } from './mark.ts';

/** The page moves again by itself, should the server never come back. */
const MAX_HOLD_MS = 30_000;
const NO_CARET = { caretColor: 'transparent' };

export type Loading = 'page' | 'fonts' | 'images';
type Undo = () => void;

const undos: Undo[] = [];

/** An animation needs no change to the DOM, no Content Security Policy forbids it, and it outranks earlier ones. */
function pin(element: Element, keyframes: Keyframe[], options?: KeyframeAnimationOptions): Undo {
  // It has to be running, or Chromium's compositor goes on drawing the animation below it.
  const pinning = element.animate(keyframes, { ...options, duration: MAX_HOLD_MS });
  return () => pinning.cancel();
}

/** Covers an animation with its last frame, or that of its first round. To finish it would fire the page's handlers. */
function cover({ effect, playState, playbackRate }: Animation): Undo[] {
  const { target, pseudoElement } = (effect ?? {}) as Partial<KeyframeEffect>;
  const { endTime, direction = 'normal', iterations = 1 } = effect?.getComputedTiming() ?? {};
  // The times of one that follows a scroll position are no numbers.
  if (!target || playState !== 'running' || typeof endTime !== 'number') return [];
  const isLastRoundEven = Number.isFinite(iterations) && Math.ceil(iterations) % 2 === 0;
  const runsBack = direction.endsWith('reverse') !== (direction.startsWith('alternate') && isLastRoundEven);
  const easing = runsBack || playbackRate < 0 ? 'step-end' : 'step-start';
  return [pin(target, (effect as KeyframeEffect).getKeyframes(), { pseudoElement, easing })];
}

function rewind(drawing: SVGSVGElement): Undo[] {
  if (drawing.animationsPaused() || !drawing.querySelector('animate, animateTransform, animateMotion')) return [];
  const time = drawing.getCurrentTime();
  drawing.pauseAnimations();
  drawing.setCurrentTime(0);
  return [() => drawing.setCurrentTime(time), () => drawing.unpauseAnimations()];
}

function isOnItsWay(image: HTMLImageElement): boolean {
  if (image.complete || !isLaidOut(image)) return false;
  const { top, bottom } = rectOf(image);
  return image.loading !== 'lazy' || (!isPageHidden() && bottom >= 0 && top <= innerHeight);
}

/** What is still loading, and will change the picture. */
function stillLoading(): Loading | null {
  // Layout is what asks for a font.
  const hasFontsToCome = viewsInPage().some(
    ({ document: each }) => rectOf(each.documentElement) && each.fonts.status === 'loading',
  );
  if (hasFontsToCome) return 'fonts';
  if (selectEverywhere<HTMLImageElement>('img').some(isOnItsWay)) return 'images';
  return readyStateOf() === 'complete' ? null : 'page';
}

export function releaseStill(): null {
  for (const undo of undos.splice(0)) undo();
  return null;
}

/** Keeps animations and the caret out of pictures until `releaseStill`. */
export function holdStill(): Loading | null {
  releaseStill();
  const timer = setTimeout(releaseStill, MAX_HOLD_MS);
  undos.push(() => clearTimeout(timer));
  undos.push(...(scopesIn() as Root[]).flatMap((root) => root.getAnimations()).flatMap(cover));
  undos.push(
    ...selectEverywhere<SVGSVGElement>('svg')
      .filter((each) => 'pauseAnimations' in each)
      .flatMap(rewind),
    pin(focusedElement(), [NO_CARET, NO_CARET]),
  );
  return stillLoading();
}
