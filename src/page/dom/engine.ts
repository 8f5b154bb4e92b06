/** For the few differences between WebKit and Chromium that cannot be tried out without side effects. */
export const IS_WEBKIT = navigator.vendor.startsWith('Apple');

/** WebKit may lack it, and then the name is free for a page's variable or an element's id. */
export function navigationApi(): Navigation | undefined {
  const found: unknown = window.navigation;
  return found instanceof EventTarget && 'currentEntry' in found ? (found as Navigation) : undefined;
}
