import { isLaidOut, textContentOf } from './nodes.ts';
import { selectEverywhere } from './roots.ts';

const MAX_AWAITED_MS = 1_000;
const POPUPS = 'dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=alert], [role=status]';

function reveals(animation: Animation): boolean {
  const effect = animation.effect as KeyframeEffect | null;
  const endsSoon = Number(effect?.getComputedTiming().endTime) < MAX_AWAITED_MS;
  if (!effect || animation.playState !== 'running' || !endsSoon) return false;
  const hasContent = !effect.pseudoElement && Boolean(effect.target?.textContent?.trim());
  const properties = effect.getKeyframes().flatMap(Object.keys).join();
  return (
    hasContent &&
    /opacity|transform|translate|eight|width|visibility|left|right|top|bottom|margin|inset/.test(properties)
  );
}

/** The short animations now running that show, hide or move something with text in it. */
export function revealingAnimations(): Animation[] {
  return document.getAnimations().filter(reveals);
}

/** The pop-ups that are laid out, whether or not they can be seen. */
export function laidOutPopups(): Element[] {
  return selectEverywhere(POPUPS).filter(isLaidOut);
}

/** Libraries insert a pop-up fully transparent, and start to fade it in some frames later. */
export function awaitsFade(popup: Element): boolean {
  const hasText = textContentOf(popup).trim() !== '';
  return hasText && !Element.prototype.checkVisibility.call(popup, { opacityProperty: true });
}
