import { existsSync } from 'node:fs';
import { execa } from 'execa';
import which from 'which';
import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { abbreviate, foldSpace } from '../core/text.ts';
import { source } from '../generated/jxa-system.ts';
import { BROWSER_NAMES, type Browser, browserNamed, KNOWN_APPS, userDataFolderOf } from './browsers.ts';

const ANSWER_MS = 5_000;
const WINDOWS_CHOICE = 'HKCU\\Software\\Microsoft\\Windows\\Shell\\Associations\\UrlAssociations\\https\\UserChoice';

/** Gives nothing if the program is missing or fails. */
async function outputOf(program: string, args: string[]): Promise<string> {
  const { stdout, failed } = await execa(program, args, { timeout: ANSWER_MS, reject: false, stdin: 'ignore' });
  return failed ? '' : stdout.trim();
}

function askMacOS({ osascript }: Settings, call: string): Promise<string> {
  return outputOf(osascript, ['-l', 'JavaScript', '-e', `${source};bundle.${call}`]);
}

/** A bundle id, a ProgId, or the name of a desktop file. */
async function defaultBrowserId(settings: Settings): Promise<string> {
  // osascript can print lines of its own first.
  if (settings.hasAppleEvents) return (await askMacOS(settings, 'defaultBrowser()')).split('\n').at(-1) ?? '';
  if (process.platform !== 'win32') {
    return (await outputOf('xdg-settings', ['get', 'default-web-browser'])).replace(/\.desktop$/, '');
  }
  // A browser that is installed for one user has a dot and a code after its name.
  return /REG_SZ\s+([^\s.]+)/.exec(await outputOf('reg', ['query', WINDOWS_CHOICE, '/v', 'ProgId']))?.[1] ?? '';
}

/** Throws `browser_unavailable` if the system's default browser is not one that we drive. */
export async function findDefaultBrowser(settings: Settings): Promise<Browser> {
  const id = await defaultBrowserId(settings);
  const hasId = ({ bundleId = '', otherIds = [] }: Browser) =>
    [bundleId, ...otherIds].some((known) => known.toLowerCase() === id.toLowerCase());
  const found = id && KNOWN_APPS.find(hasId);
  if (found) return found;

  const drivable = BROWSER_NAMES.filter((name) => settings.hasAppleEvents || browserNamed(name).dialect === 'chrome');
  const problem = id
    ? `The default browser is ${abbreviate(foldSpace(id), 100)}, which this server cannot drive.`
    : 'The system did not say which browser is the default.';
  const remedy = `Set ARC_MCP_BROWSER to one of ${drivable.join(', ')} or chromium, and start the server again.`;
  throw new ToolError('browser_unavailable', `${problem} ${remedy}`);
}

function isOnThisMachine(browser: Browser): boolean {
  const hasCommand = browser.otherIds?.some((command) => which.sync(command, { nothrow: true }));
  return hasCommand || existsSync(userDataFolderOf(browser) ?? '');
}

/** The browsers of the table that are installed. None is launched or connected to. */
export async function findInstalledBrowsers(settings: Settings): Promise<Browser[]> {
  if (!settings.hasAppleEvents) return KNOWN_APPS.filter(isOnThisMachine);
  const names = JSON.stringify(KNOWN_APPS.map(({ appName }) => appName));
  const installed = (await askMacOS(settings, `installedApps(${names})`)).split('\n');
  return KNOWN_APPS.filter(({ appName }) => installed.includes(appName));
}
