import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hasCode, ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import type { Dialect } from './apple-events/dialect.ts';
import { type Browser, browserNamed } from './browsers.ts';
import { Attachment } from './chromium/attachment.ts';
import type { Driver } from './driver.ts';
import { unavailableDriver } from './unavailable.ts';

/** It is given the browser, for facts that differ among those which share the dialect. */
type LoadDialect = (browser: Browser) => Promise<Dialect>;

/** The scripting dictionaries that Apple Events drive. Each is loaded only if it is chosen. */
const DIALECTS: Record<string, LoadDialect> = {
  arc: async () => (await import('./apple-events/dialects/arc.ts')).arc,
  chrome: async (browser) => (await import('./apple-events/dialects/chrome.ts')).chrome(browser),
  dia: async () => (await import('./apple-events/dialects/dia.ts')).dia,
  safari: async () => (await import('./apple-events/dialects/safari.ts')).safari,
};

function hasArc(): boolean {
  const places = ['/Applications/Arc.app', join(homedir(), 'Applications/Arc.app')];
  return process.platform === 'darwin' && places.some((place) => existsSync(place));
}

export async function dialectOf(browser: Browser): Promise<Dialect> {
  const { name, appName, bundleId } = browser;
  const dialect = await DIALECTS[browser.dialect]?.(browser);
  if (!dialect) throw new ToolError('unsupported', `Apple Events cannot drive ${appName}. Change ARC_MCP_BROWSER.`);
  return { ...dialect, name, appName, bundleId };
}

/** Arc and Dia keep Apple Events for their tabs and spaces, and Safari has no DevTools. */
export function devToolsUse({ dialect }: Browser, settings: Settings): 'alone' | 'on top' | 'none' {
  const { devtools, cdpUrl, hasAppleEvents } = settings;
  if (dialect === 'safari') return 'none';
  if (dialect === 'chrome' && devtools) return 'alone';
  return cdpUrl || (devtools && hasAppleEvents) ? 'on top' : 'none';
}

async function chromiumDriver(settings: Settings, personsBrowser?: Browser): Promise<Driver> {
  return new (await import('./chromium/driver.ts')).ChromiumDriver(settings, { personsBrowser });
}

async function driverOf(browser: Browser, settings: Settings): Promise<Driver> {
  const use = devToolsUse(browser, settings);
  if (use === 'alone') return chromiumDriver(settings, browser);
  const attachment = use === 'on top' ? new Attachment(settings, browser) : undefined;
  const dialect = await dialectOf(browser);
  if (dialect.Driver) return new dialect.Driver(dialect, settings);
  return new (await import('./apple-events/driver.ts')).AppleEventsDriver(dialect, settings, attachment);
}

/** The person's browser that the settings mean, or nothing where they mean a Chromium of the server's own. */
export async function findChosenBrowser(settings: Settings): Promise<Browser | undefined> {
  const { browser, app } = settings;
  if (browser === 'default') return (await import('./system.ts')).findDefaultBrowser(settings);
  if (browser === 'chromium' || (browser === 'auto' && !hasArc())) return undefined;
  return browserNamed(browser === 'auto' ? 'arc' : browser, app);
}

export async function chooseDriver(settings: Settings): Promise<Driver> {
  try {
    const browser = await findChosenBrowser(settings);
    return await (browser ? driverOf(browser, settings) : chromiumDriver(settings));
  } catch (error) {
    if (settings.browser !== 'default' || !hasCode(error, 'browser_unavailable')) throw error;
    return unavailableDriver('default', error);
  }
}
