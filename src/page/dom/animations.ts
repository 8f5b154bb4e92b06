import { forgetPage } from './memo.ts';

const LONGEST_AWAITED_MS = 1_000;

function reveals(animation: Animation): boolean {
  const effect = animation.effect as KeyframeEffect | null;
  const endsSoon = Number(effect?.getComputedTiming().endTime) < LONGEST_AWAITED_MS;
  if (!effect || animation.playState !== 'running' || !endsSoon) return false;
  const hasContent = !effect.pseudoElement && Boolean(effect.target?.textContent?.trim());
  const properties = effect.getKeyframes().flatMap(Object.keys).join();
  return hasContent && /opacity|transform|translate|eight|width|visibility|left|right|top/.test(properties);
}

/** The short animations now running that show, hide or move something with text in it. */
export function revealingAnimations(): Animation[] {
  return document.getAnimations().filter(reveals);
}

/** A hidden tab never plays them, so a menu that fades in would stay invisible for good. */
export function skipUnplayedAnimations(): void {
  if (!document.hidden) return;
  for (const animation of revealingAnimations()) animation.finish();
  forgetPage();
}
