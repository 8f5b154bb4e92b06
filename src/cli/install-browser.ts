import { Browser, detectBrowserPlatform, install, resolveBuildId } from '@puppeteer/browsers';
import { execa } from 'execa';
import { messageOf, ToolError } from '../core/errors.ts';
import { readTextIfPresent } from '../core/files.ts';
import { downloadFolder, findChromium, isSharedApp } from '../drivers/chromium/find.ts';

async function isRootOnDebian(): Promise<boolean> {
  if (process.platform !== 'linux') return false;
  return process.getuid?.() === 0 && /^ID="?debian"?$/m.test((await readTextIfPresent('/etc/os-release')) ?? '');
}

async function installFromDebian(): Promise<void> {
  console.log("Installing Debian's chromium package.");
  const apt = execa({ stdio: 'inherit', env: { DEBIAN_FRONTEND: 'noninteractive' } });
  await apt('apt-get', ['update', '-qq']);
  await apt('apt-get', ['install', '-y', '-qq', '--no-install-recommends', 'chromium', 'fonts-liberation', 'procps']);
}

async function installChromeForTesting(): Promise<void> {
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error('Chrome for Testing is not built for this platform');
  const cacheDir = await downloadFolder();
  console.log(`Downloading Chrome for Testing to ${cacheDir}.`);
  await install({
    browser: Browser.CHROME,
    buildId: await resolveBuildId(Browser.CHROME, platform, 'stable'),
    cacheDir,
  });
}

export async function installBrowser(): Promise<void> {
  try {
    const found = await findChromium();
    if (!found || isSharedApp(found)) {
      await ((await isRootOnDebian()) ? installFromDebian() : installChromeForTesting());
    }
    const executable = await findChromium();
    if (!executable) throw new Error('it is not where it was expected');
    console.log(`Chromium is at ${executable}.`);
  } catch (error) {
    throw new ToolError(
      'browser_unavailable',
      `No browser could be installed: ${messageOf(error)}. Install Chrome, Chromium, Edge or Brave, or set ARC_MCP_CHROMIUM.`,
    );
  }
}
