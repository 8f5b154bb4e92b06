import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { ToolError } from '../../core/errors.ts';

const COMMANDS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'microsoft-edge',
  'brave-browser',
];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'];
const WINDOWS_APPS = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'];

/** Where `install-browser` keeps Chrome for Testing. */
export async function downloadFolder(): Promise<string> {
  const { default: envPaths } = await import('env-paths');
  return envPaths('arc-control-mcp', { suffix: '' }).cache;
}

function usualPlaces(): string[] {
  const programFolders = [process.env.PROGRAMFILES, process.env['PROGRAMFILES(X86)']].filter(
    (folder) => folder !== undefined,
  );
  return [
    ...MAC_APPS.map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`),
    ...programFolders.flatMap((folder) => WINDOWS_APPS.map((app) => join(folder, app))),
  ];
}

async function findInstalled(): Promise<string | undefined> {
  for (const command of COMMANDS) {
    const path = await which(command, { nothrow: true });
    if (path) return path;
  }
  return usualPlaces().find((path) => existsSync(path));
}

async function findDownloaded(): Promise<string | undefined> {
  const { getInstalledBrowsers } = await import('@puppeteer/browsers');
  const downloaded = await getInstalledBrowsers({ cacheDir: await downloadFolder() });
  return downloaded.map(({ executablePath }) => executablePath).findLast((path) => existsSync(path));
}

/** macOS can hand the person's Dock clicks and links to any running copy of their app, even one with no window. */
export function isSharedApp(executable: string): boolean {
  return process.platform === 'darwin' && !/for Testing|headless[-_]shell/.test(executable);
}

/** The executable of a Chrome, Chromium, Edge or Brave. On a Mac, Chrome for Testing comes first. */
export async function findChromium(): Promise<string | undefined> {
  const installed = await findInstalled();
  return installed && !isSharedApp(installed) ? installed : ((await findDownloaded()) ?? installed);
}

export async function requireChromium(configured: string | undefined): Promise<string> {
  const executable = configured ? await which(configured, { nothrow: true }) : await findChromium();
  if (executable) return executable;
  const problem = configured
    ? `ARC_MCP_CHROMIUM names ${configured}, which is not an executable. Correct it, or unset it and run`
    : 'No Chrome, Chromium, Edge or Brave was found. Set ARC_MCP_CHROMIUM, or run';
  throw new ToolError('browser_unavailable', `${problem} \`arc-control-mcp install-browser\`.`);
}
