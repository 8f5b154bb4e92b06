import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { execa } from 'execa';
import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ignore, ToolError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { DevToolsBrowser } from '../devtools/browser.ts';
import { connect } from '../devtools/puppeteer.ts';
import { requireChromium } from './find.ts';
import { makeThrowAwayProfile, removeAbandonedProfiles, removeProfile, removeSocketFolder } from './profile.ts';
import { SessionCookies } from './session-cookies.ts';

const START_MS = 30_000;
const GRACEFUL_EXIT_MS = 900;

const FLAGS = [
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  '--no-default-browser-check',
  '--window-size=1280,900',
  '--disable-dev-shm-usage',
  // The browser talks to no one but the sites that it is sent to.
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-sync',
  '--disable-breakpad',
  '--disable-domain-reliability',
  '--no-pings',
  // Without it, a picture of a background tab waits for a frame that never comes.
  '--enable-features=CDPScreenshotNewSurface',
];
const DISABLED_FEATURES = [
  'Translate',
  'MediaRouter',
  'OptimizationHints',
  'AutofillServerCommunication',
  'NetworkTimeServiceQuerying',
  // Pages of the browser's own interface, each of which costs a process.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'PreloadTopChromeWebUI',
  // A restored page would replay its console, and skip the load that a caller waits for.
  'BackForwardCache',
  // Each navigation would build its frame anew, which takes a tenth longer.
  'RenderDocument',
  // The first input to a page would be dropped until it has drawn.
  'PaintHolding',
  // After each input, the page's timers would wait for the next frame.
  'DeferRendererTasksAfterInput',
  // On macOS each start would clone the app, and only a clean exit removes the clone.
  'MacAppCodeSignClone',
];
/** A spare renderer serves only the context that it was started for, and each flow has a new one. */
const SPARE_RENDERER = 'SpareRendererForSitePerProcess';
/** It stills the browser's own interface, and not the page. */
const NO_WINDOW_ANIMATIONS = '--animation-duration-scale=0';
const THROW_AWAY_FLAGS = ['--password-store=basic', '--use-mock-keychain', '--disable-extensions'];

export interface LaunchedBrowser {
  browser: DevToolsBrowser;
  sessionCookies: SessionCookies;
  close(): Promise<void>;
}

function startFailure(executable: string, output: string, settings: Settings): ToolError {
  const isProfileTaken = settings.profile && /Singleton|existing browser session/.test(output);
  const remedy = isProfileTaken
    ? 'Another Chromium is using ARC_MCP_PROFILE: close it, or give each server a folder of its own.'
    : 'Check ARC_MCP_CHROMIUM, or run `arc-control-mcp install-browser`.';
  return new ToolError(
    'browser_unavailable',
    `${executable} did not start. ${remedy} ${output.trim().slice(-400)}`.trim(),
  );
}

/** Over a pipe no other program can reach the browser, and it quits when this process ends, even by SIGKILL. */
export async function launchChromium(settings: Settings, extraFlags: string[]): Promise<LaunchedBrowser> {
  const executable = await requireChromium(settings.chromium);
  const profile = settings.profile ?? (await makeThrowAwayProfile());
  const flags = [
    ...FLAGS,
    `--disable-features=${[...DISABLED_FEATURES, ...(settings.runsOnlyFlows ? [SPARE_RENDERER] : [])].join()}`,
    ...extraFlags,
    `--user-data-dir=${profile}`,
    ...(settings.profile ? [] : THROW_AWAY_FLAGS),
    ...(settings.headless ? ['--headless', '--mute-audio', '--hide-scrollbars', NO_WINDOW_ANIMATIONS] : []),
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  const child = execa(executable, flags, {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    // MCP clients pass on no locale, and without one Chromium drops files whose names are not ASCII.
    env: { LANG: process.env.LANG ?? 'C.UTF-8' },
    buffer: false,
    reject: false,
    detached: process.platform !== 'win32',
  });
  let output = '';
  const keepOutput = (chunk: unknown) => {
    output = `${output}${chunk}`.slice(-2_000);
  };
  child.stderr?.on('data', keepOutput);
  child.on('error', keepOutput);
  const exited = once(child, 'exit').catch(ignore);

  const [toBrowser, fromBrowser] = child.stdio.slice(3) as unknown as [Writable, Readable];
  const browser = new DevToolsBrowser(await connect({ toBrowser, fromBrowser }), {
    stateDir: settings.stateDir,
    isOwnBrowser: true,
    isHeadless: settings.headless,
  });
  const close = async () => {
    // Only a kept profile needs a clean exit, in which Chromium saves it.
    if (settings.profile && browser.isConnected) {
      browser.connection.send('Browser.close').catch(ignore);
      await new Deadline(GRACEFUL_EXIT_MS).race(exited);
    }
    browser.close();
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      child.kill('SIGKILL');
    }
    await exited;
    // A kept profile's socket may be that of another Chromium, which has the profile open.
    if (settings.profile) return;
    await removeSocketFolder(profile).catch(ignore);
    await removeProfile(profile).catch(ignore);
  };

  const firstReply = browser.connection.send('Browser.getVersion').catch(ignore);
  const version = await new Deadline(START_MS).race(Promise.race([firstReply, exited.then(ignore)]));
  if (!version || version === TIMED_OUT) {
    await close();
    throw startFailure(executable, output, settings);
  }
  removeAbandonedProfiles().catch(ignore);
  return { browser, sessionCookies: new SessionCookies(browser), close };
}
