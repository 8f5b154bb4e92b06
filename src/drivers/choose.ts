import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../core/settings.ts';
import { arc } from './apple-events/dialects/arc.ts';
import type { Driver } from './driver.ts';

function hasArc(): boolean {
  const places = ['/Applications/Arc.app', join(homedir(), 'Applications/Arc.app')];
  return process.platform === 'darwin' && places.some((place) => existsSync(place));
}

export async function chooseDriver(settings: Settings): Promise<Driver> {
  const isArc = settings.browser === 'arc' || (settings.browser === 'auto' && hasArc());
  if (isArc) return new (await import('./apple-events/driver.ts')).AppleEventsDriver(arc, settings);
  return new (await import('./chromium/driver.ts')).ChromiumDriver(settings);
}
