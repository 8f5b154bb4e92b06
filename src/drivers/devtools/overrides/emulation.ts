import { closest } from 'fastest-levenshtein';
import { ToolError } from '../../../core/errors.ts';
import { abbreviate } from '../../../core/text.ts';
import type { Emulation } from '../../overrides.ts';
import { loadPresets, type Session } from '../puppeteer.ts';

const UNLIMITED = { download: -1, upload: -1, latency: 0 };

const simplified = (name: string) => name.toLowerCase().replace(/[^a-z\d+]/g, '');

async function deviceNamed(name: string) {
  const { devices } = await loadPresets();
  const device = devices.find((each) => simplified(each.name) === simplified(name));
  if (device) return device;
  const given = abbreviate(name, 80);
  const names = devices.map((each) => each.name);
  throw new ToolError(
    'invalid_arguments',
    `device: No device is called "${given}". The nearest is "${closest(given, names)}". Other names are "Pixel 5" ` +
      'and "iPad Pro". For a device that has no name here, give width and height.',
  );
}

/** An emulation with its device and network looked up. */
export async function resolveEmulation(given: Emulation) {
  const device = given.device === undefined ? undefined : await deviceNamed(given.device);
  const { networks } = await loadPresets();
  const network = networks.find(([name]) => simplified(name) === simplified(given.network ?? ''))?.[1] ?? UNLIMITED;
  const { width = device?.viewport.width, height = device?.viewport.height } = given;
  return { emulation: { ...given, device: device?.name, width, height }, device, network };
}

export type Resolved = Awaited<ReturnType<typeof resolveEmulation>>;

/** A size of 0 leaves that side as the window has it. */
export function emulateScreen(session: Session, { emulation, device }: Resolved): Promise<unknown> {
  const { width = 0, height = 0 } = emulation;
  const { deviceScaleFactor = 0, isMobile = false, isLandscape, hasTouch = false } = device?.viewport ?? {};
  const upright = { type: 'portraitPrimary', angle: 0 } as const;
  const screenOrientation = device && (isLandscape ? ({ type: 'landscapePrimary', angle: 90 } as const) : upright);
  const metrics = { width, height, deviceScaleFactor, mobile: isMobile, screenOrientation };
  return Promise.all([
    width || height
      ? session.send('Emulation.setDeviceMetricsOverride', metrics)
      : session.send('Emulation.clearDeviceMetricsOverride'),
    session.send('Emulation.setTouchEmulationEnabled', { enabled: hasTouch }),
  ]);
}

/** What every frame of the tab must be told, as each may run in a process of its own. An empty value is the browser's. */
export function emulateEnvironment(session: Session, { emulation, device, network }: Resolved): Promise<unknown> {
  const { colorScheme = '', locale, timezone = '' } = emulation;
  return Promise.all([
    session.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: colorScheme }] }),
    session.send('Emulation.setUserAgentOverride', { userAgent: device?.userAgent ?? '', acceptLanguage: locale }),
    session.send('Emulation.setLocaleOverride', { locale }),
    session.send('Emulation.setTimezoneOverride', { timezoneId: timezone }),
    session.send('Network.emulateNetworkConditions', {
      offline: emulation.network === 'offline',
      latency: network.latency,
      downloadThroughput: network.download,
      uploadThroughput: network.upload,
    }),
  ]);
}
