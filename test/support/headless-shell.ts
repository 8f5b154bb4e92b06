/**
 * Chromium's headless shell has the same engine without the browser's interface, and opens a tab for a third
 * less. The test runner names it where it is installed, and the tests then use it as their Chromium.
 */
export const headlessShell = () => process.env.TEST_HEADLESS_SHELL;

/** For a test file that depends on the browser itself: its tab strip, popup blocker, downloads or processes. */
export function useFullChromium() {
  delete process.env.TEST_HEADLESS_SHELL;
}
