import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../core/settings.ts';
import type { Driver } from './driver.ts';

/** The browsers that Apple Events drive. Each is loaded only if it is chosen. */
const DIALECTS = {
  arc: async () => (await import('./apple-events/dialects/arc.ts')).arc,
};

function hasArc(): boolean {
  const places = ['/Applications/Arc.app', join(homedir(), 'Applications/Arc.app')];
  return process.platform === 'darwin' && places.some((place) => existsSync(place));
}

export async function chooseDriver(settings: Settings): Promise<Driver> {
  const { browser } = settings;
  if (browser === 'chromium' || (browser === 'auto' && !hasArc())) {
    return new (await import('./chromium/driver.ts')).ChromiumDriver(settings);
  }
  const dialect = await DIALECTS[browser === 'auto' ? 'arc' : browser]();
  return new (await import('./apple-events/driver.ts')).AppleEventsDriver(dialect, settings);
}
