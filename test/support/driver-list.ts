import { startArc } from './arc/index.ts';
import { startChrome } from './chrome/index.ts';
import { startChromium } from './chromium.ts';
import { startAllowingChromium, whatConsentLacks } from './consent.ts';
import { startDia } from './dia/index.ts';
import { startSafari } from './safari/index.ts';
import { whyNoWebKit } from './stand-in/webkit/process.ts';

export interface TestedDriver {
  /** Starts a real browser or a stand-in, which has `env`, `person`, `evaluate`, `state` and `stop`. */
  start(options: { spaces?: string[] }): Promise<object>;
  devtools: boolean;
  /** The tests of the shared driver suite that it cannot pass, each with the error that it must fail with. */
  gaps: Record<string, RegExp>;
  /** Says why its tests are skipped, if what it needs is not installed. */
  whyMissing?(): string | undefined;
}

/** Apple Events can only run a script in the page. */
const WITHOUT_DEVTOOLS = {
  'gives real input and true screenshots': /The click was imitated/,
  'answers a prompt, and fails where there is no dialog': /handle_dialog should give not_found.*"unsupported"/,
  'gives the path of a download': /No download was reported/,
  'reads and drives a cross-origin frame, by ref and by selector': /No line has "textbox Card"/,
};

/** WebKit tells a page no status and never completes a stopped load, and Safari has no isolated world. */
const ON_WEBKIT = {
  ...WITHOUT_DEVTOOLS,
  'gives the status of a 404, and fails on a refused connection': /undefined !== 404/,
  "sees the page's globals only in the main world": /'object'/,
  'gives the tab of a page that never finishes, which stop_loading frees': /'interactive'/,
};

/** Dia has no event to stop a load, and its stand-in, like Arc's, runs no script during one. */
const WITHOUT_STOP = {
  ...WITHOUT_DEVTOOLS,
  'gives the tab of a page that never finishes, which stop_loading frees': /"unsupported".*Ask the person to stop it/,
};

/** Every driver listed here runs the main job and the shared driver suite. */
export const DRIVERS: Record<string, TestedDriver> = {
  chromium: { start: startChromium, devtools: true, gaps: {} },
  consent: { start: startAllowingChromium, devtools: true, gaps: {}, whyMissing: whatConsentLacks },
  arc: { start: startArc, devtools: false, gaps: WITHOUT_DEVTOOLS },
  'arc with DevTools': { start: (options) => startArc({ ...options, devtools: true }), devtools: true, gaps: {} },
  chrome: { start: startChrome, devtools: false, gaps: WITHOUT_DEVTOOLS },
  // Dia's own tests keep the measured gap between scripts, at which these suites would take many minutes.
  dia: { start: (options) => startDia({ ...options, scriptGapMs: 10 }), devtools: false, gaps: WITHOUT_STOP },
  safari: { start: startSafari, devtools: false, gaps: ON_WEBKIT, whyMissing: whyNoWebKit },
};
