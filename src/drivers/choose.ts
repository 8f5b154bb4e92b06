import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import type { Dialect } from './apple-events/dialect.ts';
import { type Browser, browserNamed } from './browsers.ts';
import type { Driver } from './driver.ts';

/** It is given the browser, for facts that differ among those which share the dialect. */
type LoadDialect = (browser: Browser) => Promise<Dialect>;

/** The scripting dictionaries that Apple Events drive. Each is loaded only if it is chosen. */
const DIALECTS: Record<string, LoadDialect> = {
  arc: async () => (await import('./apple-events/dialects/arc.ts')).arc,
};

function hasArc(): boolean {
  const places = ['/Applications/Arc.app', join(homedir(), 'Applications/Arc.app')];
  return process.platform === 'darwin' && places.some((place) => existsSync(place));
}

async function dialectOf(browser: Browser): Promise<Dialect> {
  const { name, appName, bundleId } = browser;
  const dialect = await DIALECTS[browser.dialect]?.(browser);
  if (!dialect) throw new ToolError('unsupported', `Apple Events cannot drive ${appName}. Change ARC_MCP_BROWSER.`);
  return { ...dialect, name, appName, bundleId };
}

export async function chooseDriver(settings: Settings): Promise<Driver> {
  const { browser, app } = settings;
  if (browser === 'chromium' || (browser === 'auto' && !hasArc())) {
    return new (await import('./chromium/driver.ts')).ChromiumDriver(settings);
  }
  const dialect = await dialectOf(browserNamed(browser === 'auto' ? 'arc' : browser, app));
  return new (await import('./apple-events/driver.ts')).AppleEventsDriver(dialect, settings);
}
